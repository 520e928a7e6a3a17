"""No panel may hand the browser a line or a row for each of 10,000 queues."""

import re

import pytest

from grafana.generator.promql import LINES, ROWS
from grafana.generator.queues import MOST_QUEUES
from tests.dashboards.boards import QUERIES
from tests.dashboards.history import History

QUEUES = 10_000
STEPS = 3


def busy_broker():
    """Made-up samples: each queue has every series in use, and the leaders change at each step."""
    text = " ".join(query.expression for query in QUERIES.values())
    names = set(re.findall(r"activemq[_:](?:queue|durable|address|backlog)[\w:]+(?=\{)", text))
    alert = 'alertname="ActiveMQSpillOnset",alertstate="firing",severity="warning",'
    samples = {}
    for number in range(QUEUES):
        labels = f'instance="pod",broker="busy",destination="queue-{number}"'
        level = {step: (number + step * QUEUES // STEPS) % QUEUES + 1 for step in range(STEPS)}
        samples[f"ALERTS{{{alert}{labels}}}"] = dict.fromkeys(level, 1)
        for name in names:
            is_flag = name.endswith(("_spilling", "_full", "_dlq"))
            samples[f"{name}{{{labels}}}"] = dict.fromkeys(level, number % 2) if is_flag else level
    return samples


@pytest.mark.lengthy
@pytest.mark.timeout(900)
def test_every_answer_is_small(tmp_path):
    history = History(tmp_path, busy_broker())
    try:
        sizes = {name: len(history.run(name)) for name in QUERIES}
        unlisted = history.value("queues/Not in the table/value")
    finally:
        history.kill()
    assert sizes["fleet/Deepest queues/messages"] == LINES
    assert sizes["spill/Who is spilling/consumers"] == ROWS
    assert sizes["queues/All queues/messages"] == MOST_QUEUES == QUEUES - unlisted
    most = {name: MOST_QUEUES if name.startswith("queues/") else ROWS for name in sizes}
    assert {name: size for name, size in sizes.items() if size > most[name]} == {}
