"""Broker, exporter, Prometheus, Alertmanager and a webhook, with every duration shortened alike."""

import json
import re
import shutil
import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import yaml

from tests.lab.classic import NO_SWEEP
from tests.lab.exporter import answers, http_get
from tests.lab.processes import ROOT, Process, free_port, wait_until
from tests.lab.prometheus import UNPACKED, rule_files, tool

SPEED = 15
SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
LESSER = {"ActiveMQSpillOnset", "ActiveMQTempStoreHigh", "ActiveMQProducersBlocked"}


def shortened(text):
    return re.sub(
        r"(?<=[\[ ])(\d+)([smhd])(?=[\]\s])",
        lambda found: f"{int(found[1]) * SECONDS[found[2]] // SPEED}s",
        text,
    )


@pytest.fixture
def webhook():
    """A server whose `received` holds the path and JSON body of each POST."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            server.received.append((self.path, json.loads(body)))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"ok")

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.received = []
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def start_alertmanager(lab, webhook):
    folder = shutil.copytree(ROOT / "alerts/alertmanager", lab.folder / "alertmanager")
    file = folder / "alertmanager.yml"
    config = yaml.safe_load(shortened(file.read_text()))
    hook = f"http://127.0.0.1:{webhook.server_port}"
    receivers = {receiver["name"]: receiver for receiver in config["receivers"]}
    [pager] = receivers["activemq-page"]["pagerduty_configs"]
    [tickets] = receivers["activemq-ticket"]["slack_configs"]
    pager.update(url=f"{hook}/page", routing_key="key", routing_key_file=None)
    tickets.update(api_url=f"{hook}/ticket", api_url_file=None)
    file.write_text(yaml.safe_dump(config))
    address = f"127.0.0.1:{free_port()}"
    flags = [f"--config.file={file}", f"--storage.path={folder}", f"--web.listen-address={address}"]
    command = [tool("alertmanager"), *flags, "--cluster.listen-address="]
    process = lab.own(Process(command, folder / "log", cwd=UNPACKED if UNPACKED.exists() else None))
    process.wait_until(lambda: answers(f"http://{address}/-/ready"), "Alertmanager")
    return address


@pytest.mark.heavy
@pytest.mark.brokers("classic-6.3")
def test_a_full_temp_store_is_one_page(lab, webhook):
    broker = lab.broker(temp="64 mb", policies=NO_SWEEP)
    exporter = lab.exporter(broker)
    exporter.scrape()
    alertmanager = start_alertmanager(lab, webhook)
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
            "alerting": {"alertmanagers": [{"static_configs": [{"targets": [alertmanager]}]}]},
            "scrape_configs": [
                {"job_name": "amq-exporter", "static_configs": [{"targets": [exporter.address]}]}
            ],
        },
        "--rules.alert.resend-delay=4s",
    )
    api = f"http://{alertmanager}/api/v2/alerts"

    def inhibited():
        alerts = json.loads(http_get(api))
        return {alert["labels"]["alertname"] for alert in alerts if alert["status"]["inhibitedBy"]}

    wait_until(lambda: inhibited() >= LESSER, "the lesser alerts", timeout=150, interval=0.5)
    # Any ticket for them would be sent before that of an alert which comes later.
    later = [{"labels": {"alertname": "ActiveMQLater", "severity": "warning", "broker": "other"}}]
    headers = {"Content-Type": "application/json"}
    urllib.request.urlopen(urllib.request.Request(api, json.dumps(later).encode(), headers)).close()
    wait_until(lambda: "ActiveMQLater" in str(webhook.received), "the later alert's ticket")

    assert [path for path, _ in webhook.received] == ["/page", "/ticket"]
    page = webhook.received[0][1]["payload"]
    assert page["summary"] == f"[FIRING] {broker.address}: The temp store is full."
    text = page["custom_details"]["firing"]
    assert re.search(rf"The temp store of {broker.address} is at 10\d%", text)
    assert re.search(r"ticks has spilled about \d\d(\.\d+)?MiB", text)
    assert re.search(r"Runbook: https://\S+/docs/runbooks/ActiveMQTempStoreFull.md", text)
