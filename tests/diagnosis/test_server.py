"""The findings metric and the status page."""

import shutil
import subprocess

import pytest
from playwright.sync_api import sync_playwright

from amq_exporter.findings.audit.configuration import load
from amq_exporter.history.whole_broker import WholeBroker
from amq_exporter.snapshot import Broker, Snapshot
from amq_exporter.web import status_findings
from tests.lab.exporter import http_get
from tests.lab.processes import ROOT, free_port

HOSTILE = (
    "<img src=x onerror=document.title=1></b><script>document.title=2</script>&amp;" + "w" * 99
)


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
    assert http_get(exporter.url).count(">up</span>") == 2
    exporter.scrape()
    assert http_get(exporter.url).count(">down</span>") == 2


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


@pytest.fixture
def page():
    subprocess.run([ROOT / "scripts/apt-install", "chromium=chromium"], check=True)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser.new_page()
        browser.close()


@pytest.mark.heavy
@pytest.mark.brokers("classic-6.3")
def test_the_page_in_a_browser(lab, page):
    broker = lab.broker()
    broker.send(HOSTILE, 400, size=100_000, persistent=False)
    name = 'a&b "<i>"'
    brokers = [
        {"name": name, "url": broker.address},
        {"name": "gone", "url": f"127.0.0.1:{free_port()}"},
    ]
    exporter = lab.exporter(config={"brokers": brokers})
    exporter.wait_for("activemq_queue_spilling", HOSTILE, value=1)
    requested, complaints = [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(exporter.url)

    assert (requested, complaints) == ([f"{exporter.url}/"], [])
    assert page.title() == "amq-exporter"
    assert page.locator("img, script, i").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert page.locator("h2").all_inner_texts() == ["gone", name]
    assert page.locator(".state").all_inner_texts() == ["down", "up"]
    gone, spilling = page.locator("section").all()
    assert "Fix: Check that the broker runs" in gone.inner_text()
    assert spilling.locator("article", has_text="overflow").locator("b").inner_text() == HOSTILE
    assert "flush_discards" not in spilling.inner_text()
    spilling.locator("summary").click()
    assert "flush_discards" in spilling.inner_text()

    spilling.get_by_role("link", name="Probe").click()
    assert 'broker="gone"' not in page.inner_text("body")
    assert "activemq_queue_spilling" in page.inner_text("body")
    page.go_back()
    page.get_by_role("link", name="Metrics").click()
    assert 'activemq_up{broker="gone"} 0' in page.inner_text("body")
