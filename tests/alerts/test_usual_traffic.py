"""Three made-up weeks of traffic, through the rule that compares it with a day and a week ago."""

import itertools
import json
import math
import random
import re

import pytest

from tests.alerts.pack import GROUPS, promtool

STEP, HOUR, DAY = 120, 3600, 86400
END = 21 * DAY


def at(day, hour):
    """Day 0 is a Monday."""
    return int(day * DAY + hour * HOUR)


def office(day, hour):
    return 5 if day % 7 < 5 and 9 <= hour < 17 else 0.005


def round_the_clock(day, hour):
    return (1 if day % 7 < 5 else 0.5) * (4 + 3 * math.sin(2 * math.pi * (hour - 9) / 24))


def nightly(_, hour):
    return 20 * (2 <= hour < 2.75)


def night_shift(_, hour):
    return 2 * (hour >= 22 or hour < 4)


def twice_a_day(_, hour):
    return 3 * (8 <= hour < 10 or 11.5 <= hour < 12.25)


def hourly(_, hour):
    return 3 * (hour % 1 < 0.1)


def little(*_):
    return 0.02


# For each outage: its start, its end, what is left of the traffic, and the minutes to its ticket.
OUTAGES = {
    office: [
        (at(8, 11), at(8, 12), 0, 20),
        (at(10, 15), at(10, 24), 0.1, 20),
        (at(16, 0), at(16, 24), 0, 9 * 60 + 90),
    ],
    round_the_clock: [(at(9, 3), at(9, 3.5), 0, 20), (at(19, 14), at(19, 20), 0.1, 20)],
    nightly: [(at(11, 2), at(11, 3), 0, 90)],
    night_shift: [(at(9, 0), at(9, 4), 0, 20), (at(17, 22), at(18, 4), 0, 90)],
    twice_a_day: [(at(12, 11.5), at(12, 13), 0, 130)],
    hourly: [],
    little: [],
}
# None of these may raise a ticket.
HARMLESS = {
    round_the_clock: [(at(3, 10), at(3, 14), 0), (at(12, 10), at(12, 10.2), 0)],
    office: [(at(17, 11), at(17, 15), 0.4)],
    little: [(at(10, 0), at(10, 24), 0)],
}


def counts(shape, dips, clocks_move):
    """Each step's total, with noise by the day and by the step, and a restart of the broker."""
    chance, total = random.Random(shape.__name__), 0
    days = [chance.uniform(0.8, 1.25) for _ in range(23)]
    for second in range(0, END, STEP):
        # The clocks move on a Sunday, and again on a working day, as no calendar has it.
        local = second + clocks_move * HOUR * ((second > at(13, 0)) - (second > at(16, 19)))
        day, hour = local // DAY, local % DAY / HOUR
        left = min((share for start, end, share, *_ in dips if start <= second < end), default=1)
        mean = STEP * shape(day, hour) * days[day] * chance.uniform(0.7, 1.3) * left
        total += max(round(chance.gauss(mean, math.sqrt(mean))), 0)
        total *= second != at(14, 12)
        yield str(total)


def series(name, values):
    labels = f'{{job="j",instance="i",broker="b",destination="{name}"}}'
    # The rule meets a failed scrape now and then. The counter has others within its 5 minutes.
    known = ["stale" if step % 7 == 3 else "1" for step in range(len(values))]
    kind = "topic" if "shift" in name else "queue"
    yield {"series": f"activemq_{kind}_enqueued_total{labels}", "values": " ".join(values)}
    yield {"series": f"activemq_destination_critical{labels}", "values": " ".join(known)}


def tickets_for(folder, inputs):
    """The labels of each, with the second at which it began to fire."""
    [group] = (each for each in GROUPS if each["name"] == "activemq-traffic")
    alerts = 'ALERTS{alertstate="firing"}'
    began = f'count_values without () ("second", timestamp({alerts}))'
    starts = {"record": "start", "expr": f"{began} unless ignoring (second) {alerts} offset 2m"}
    rules = {"groups": [group | {"rules": [*group["rules"], starts]}]}
    (folder / "rules.yml").write_text(json.dumps(rules))
    check = {"expr": f"last_over_time(start[{END}s])", "eval_time": f"{END}s"}
    test = {"interval": f"{STEP}s", "input_series": inputs, "promql_expr_test": [check]}
    document = {"rule_files": ["rules.yml"], "evaluation_interval": f"{STEP}s", "tests": [test]}
    (folder / "test.yml").write_text(json.dumps(document))
    # promtool prints what it got where a test expects nothing.
    _, output = promtool("test", "rules", folder / "test.yml")
    assert "got:" in output, output
    return [dict(re.findall(r'(\w+)="([^"]*)"', each)) for each in re.findall(r"\{.*?\}", output)]


@pytest.mark.lengthy
def test_every_outage_has_one_ticket_and_nothing_else_has_any(tmp_path):
    inputs = []
    for shape, outages in OUTAGES.items():
        inputs += series(shape.__name__, list(counts(shape, outages + HARMLESS.get(shape, []), 0)))
    for shape, move in itertools.product((office, nightly, night_shift), (-1, 1)):
        inputs += series(f"{shape.__name__} {move}", list(counts(shape, [], move)))
    failing = list(counts(nightly, OUTAGES[nightly], 0))
    for name, metric, labels in (
        ("owned", "destination_owner", 'owner="shop"'),
        ("labelled", "destination_labels", 'owner="shop",tier="gold"'),
        ("exempt", "destination_exempt", 'alert="ActiveMQTrafficLow"'),
        ("limited", "destination_threshold", 'threshold="max_silence_seconds"'),
        ("dlq", "queue_dlq", ""),
    ):
        own = f'activemq_{metric}{{job="j",instance="i",broker="b",destination="{name}",{labels}}}'
        inputs += [*series(name, failing), {"series": own, "values": f"1x{END // STEP}"}]

    tickets = tickets_for(tmp_path, inputs)

    due = {shape.__name__: outages for shape, outages in OUTAGES.items() if outages}
    due["owned"] = due["labelled"] = OUTAGES[nightly]
    found = {}
    for ticket in tickets:
        found.setdefault(ticket["destination"], []).append(int(float(ticket["second"])))
    assert {name: len(each) for name, each in found.items()} == {
        name: len(each) for name, each in due.items()
    }
    for name, outages in due.items():
        for second, (start, *_, minutes) in zip(sorted(found[name]), outages, strict=True):
            assert 14 <= (second - start) / 60 <= minutes, name
    assert {(t["destination"], t["owner"], t.get("tier")) for t in tickets if "owner" in t} == {
        ("owned", "shop", None),
        ("labelled", "shop", "gold"),
    }
