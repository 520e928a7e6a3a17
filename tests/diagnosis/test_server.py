"""The findings metric and the status page."""

import shutil

import pytest

from amq_exporter.findings.audit.configuration import load
from amq_exporter.history.whole_broker import WholeBroker
from amq_exporter.snapshot import Broker, Snapshot
from amq_exporter.web import status_findings
from tests.lab.exporter import http_get


@pytest.mark.brokers("classic")
def test_findings_are_exported_with_and_without_the_file(lab):
    broker = lab.broker(memory="64 mb", temp="48 mb", usage_attributes='sendFailIfNoSpace="true"')
    file = lab.folder / "mounted.xml"
    shutil.copy(broker.config_file, file)
    brokers = [
        {"name": "bare", "url": broker.address},
        {"name": "given", "url": broker.address, "broker_config_file": str(file)},
    ]
    exporter = lab.exporter(config={"brokers": brokers})
    assert "not scraped yet" in http_get(exporter.url)

    def warnings(metrics, name):
        found = metrics.by("id", "activemq_finding", broker=name, severity="warning")
        # It depends on this machine's disk.
        return found.keys() - {"limit_lowered"}

    metrics = exporter.wait_for("activemq_finding", id="full_fails_or_loses", value=1)
    assert warnings(metrics, "bare") == {"temp_below_memory"}
    assert warnings(metrics, "given") == {"temp_below_memory", "full_fails_or_loses"}
    assert warnings(exporter.scrape("/probe?target=bare"), "bare") == {"temp_below_memory"}

    file.write_text("<broken")
    metrics = exporter.wait_for("activemq_finding", id="config_unreadable", value=1)
    assert warnings(metrics, "given") == {"temp_below_memory", "config_unreadable"}
    assert metrics.get("activemq_up", broker="given") == 1

    # A page that asked the broker would now show it as down.
    broker.kill()
    assert [each["state"] for each in exporter.status()["brokers"]] == ["up", "up"]
    exporter.scrape()
    assert [each["state"] for each in exporter.status()["brokers"]] == ["down", "down"]


async def test_the_file_is_parsed_only_when_it_changes(tmp_path, monkeypatch):
    parsed = []
    monkeypatch.setattr(status_findings, "load", lambda file: parsed.append(file) or load(file))
    path = tmp_path / "activemq.xml"
    file = status_findings.ConfigFile(path)
    for name in ("first", "second one"):
        path.write_text(f'<broker brokerName="{name}"/>')
        await file.refresh()
        await file.refresh()
        assert file.loaded[0].name == name
    assert len(parsed) == 2


def test_a_rise_is_over_a_minute_however_close_the_scrapes():
    history = WholeBroker()

    def compared_over(seconds):
        snapshot = Snapshot("a", 0, broker=Broker("classic", "a", active=True))
        history.record(snapshot, seconds)
        return snapshot.rises and snapshot.rises.seconds

    assert [compared_over(at) for at in (5, 6, 64, 65, 66, 125)] == [None, 1, 59, 60, 61, 60]
