"""Broker, exporter, Prometheus, Alertmanager and a webhook, with every duration shortened alike."""

import re

import pytest

from tests.lab.alertmanager import Alertmanager
from tests.lab.classic import NO_SWEEP
from tests.lab.exporter import faster
from tests.lab.processes import wait_until
from tests.lab.prometheus import rule_files

SPEED = 15
SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
LESSER = {"ActiveMQSpillOnset", "ActiveMQTempStoreHigh"}


def shortened(text):
    return re.sub(
        r"(?<=[\[ ])(\d+)([smhd])(?=[\]\s])",
        lambda found: f"{1000 * int(found[1]) * SECONDS[found[2]] // SPEED}ms",
        text,
    )


@pytest.mark.heavy
@pytest.mark.brokers("classic-6.3")
def test_a_full_temp_store_pages_for_the_broker_and_for_the_blocked_queue(lab):
    broker = lab.broker(temp="64 mb", policies=NO_SWEEP)
    exporter = lab.exporter(broker, env=faster(SPEED))
    exporter.scrape()
    alertmanager = lab.own(Alertmanager(lab.folder / "alertmanager", shortened))
    rules = lab.folder / "rules"
    rules.mkdir()
    for file in rule_files():
        (rules / file.name).write_text(shortened(file.read_text()))
    interval = f"{30 // SPEED}s"
    broker.producer("ticks", sync=False).send(3000, 100_000, persistent=False, background=True)
    exporter.wait_for("activemq_queue_blocked_producers", "ticks", value=1)
    lab.prometheus(
        {
            "global": {"scrape_interval": interval, "evaluation_interval": interval},
            "rule_files": [f"{rules}/*.yml"],
            "alerting": {
                "alertmanagers": [{"static_configs": [{"targets": [alertmanager.address]}]}]
            },
            "scrape_configs": [
                {"job_name": "amq-exporter", "static_configs": [{"targets": [exporter.address]}]}
            ],
        },
        "--rules.alert.resend-delay=4s",
    )
    expected = {"ActiveMQTempStoreFull", "ActiveMQProducersBlocked"}

    def inhibited():
        return {
            a["labels"]["alertname"] for a in alertmanager.alerts() if a["status"]["inhibitedBy"]
        }

    def paged():
        return {name for name in expected if name in str(alertmanager.received)}

    wait_until(lambda: inhibited() >= LESSER and paged() == expected, "the alerts", 150, 0.5)

    pages = {note.title: note.text for note in alertmanager.received if "page" in note.receiver}
    full = f"[FIRING] {broker.address}: The temp store is full."
    [blocked] = pages.keys() - {full}
    assert re.fullmatch(
        rf"\[FIRING] ticks on {broker.address}: 1 producer blocked, nothing has arrived for \d min",
        blocked,
    )
    text = pages[full]
    assert re.search(rf"The temp store of {broker.address} is at 10\d%", text)
    assert re.search(r"ticks has spilled about \d\d(\.\d+)?MiB", text)
    assert re.search(r"Since: 20\d\d-", text)
    assert re.search(r"Runbook: https://\S+/docs/runbooks/ActiveMQTempStoreFull.md", text)
