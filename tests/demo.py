"""`make demo`: two real brokers in trouble, the exporter, and Prometheus with the shipped rules."""

import contextlib
import signal
import tempfile
import time
from pathlib import Path

from tests.lab.classic import WITH_COUNTERS
from tests.lab.exporter import faster
from tests.lab.lab import Lab
from tests.lab.processes import wait_until
from tests.lab.prometheus import rule_files

LONGEST_RUN_SECONDS = 3600
# The exporter's clock runs so much faster, so that nobody has to wait for a verdict.
SPEED = 10
ROLLBACKS_PER_SECOND = 10
FLOOD = {"size": 100_000, "persistent": False}
WELCOME = """
Open:
  Alerts       {prometheus}/classic/alerts
  As JSON      {prometheus}/api/v1/alerts
  Status page  {exporter}/
  Metrics      {exporter}/metrics

About to fire:
  in 1 min  ActiveMQTempStoreFull         cramped: "telemetry" has filled a 64 MB temp store
  in 1 min  ActiveMQDLQGrowing            shop: "payments" has poison messages
  in 1 min  ActiveMQRedeliveryDivergence  shop: "invoices" rolls back the same message for ever
  in 3 min  ActiveMQSpillOnset            shop: "ticks" is on disk while temp usage reads 0%
Their companions follow. "shop" has the broker plugin, so the rate of rollbacks is exact.
The busy queue "orders" stays quiet. For the exporter, each second counts as {speed}.

Ctrl-C stops everything; so does the end of an hour.
"""


def start_monitoring(lab, **brokers):
    targets = [{"name": name, "url": broker.address} for name, broker in brokers.items()]
    exporter = lab.exporter(config={"brokers": targets}, env=faster(SPEED))
    job = {"job_name": "amq-exporter", "static_configs": [{"targets": [exporter.address]}]}
    prometheus = lab.prometheus(
        {
            "global": {"scrape_interval": "3s", "evaluation_interval": "5s"},
            "rule_files": [str(file) for file in rule_files()],
            "scrape_configs": [job],
        }
    )
    wait_until(lambda: prometheus.query("activemq_up == 1"), "the first scrape", interval=0.5)
    return exporter, prometheus


def report_new_alerts(prometheus, reported):
    for alert in prometheus.api("alerts")["alerts"]:
        key = tuple(alert["labels"].items())
        if alert["state"] == "firing" and key not in reported:
            reported.add(key)
            name, description = alert["labels"]["alertname"], alert["annotations"]["description"]
            print(f"{time.strftime('%X')} FIRING {name}: {description}", flush=True)


def run(lab):
    shop = lab.broker(name="shop", plugins=WITH_COUNTERS)
    cramped = lab.broker(name="cramped", temp="64 mb")
    exporter, prometheus = start_monitoring(lab, shop=shop, cramped=cramped)

    cramped.producer("telemetry", sync=False).send(5000, background=True, **FLOOD)
    shop.send("ticks", 400, **FLOOD)
    shop.send("invoices")
    producer, consumer = shop.producer("orders"), shop.consumer("orders")
    failing = shop.consumer("invoices", retries=-1)
    welcome = WELCOME.format(prometheus=prometheus.url, exporter=exporter.url, speed=SPEED)
    print(welcome, flush=True)

    reported = set()
    began = time.monotonic()
    for second in range(LONGEST_RUN_SECONDS):
        producer.send(20)
        consumer.receive(20)
        failing.receive(ROLLBACKS_PER_SECOND, then="rollback")
        if second % 20 == 0:
            shop.dead_letter("payments")
        report_new_alerts(prometheus, reported)
        time.sleep(max(began + second + 1 - time.monotonic(), 0))


def main():
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    print("Starting two brokers (the first run fetches them from Maven Central)...", flush=True)
    with (
        contextlib.suppress(KeyboardInterrupt),
        tempfile.TemporaryDirectory(prefix="amq-demo-") as folder,
        Lab(Path(folder)) as lab,
    ):
        try:
            run(lab)
        finally:
            # make passes a signal on, so it can come twice; the second must not cut the clean-up.
            for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                signal.signal(stop, signal.SIG_IGN)
    print("Stopped.")


if __name__ == "__main__":
    main()
