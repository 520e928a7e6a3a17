"""Ten thousand queues on a real broker, behind a slow link or in a nearly full heap."""

import subprocess
import threading
import time

import pytest

from tests.faults.fixtures import depths, failed_collectors
from tests.faults.proxy import Proxy
from tests.lab.classic import NO_SWEEP

pytestmark = [pytest.mark.heavy, pytest.mark.brokers("classic")]
FOUR_MEGABITS = 500_000


def with_queues(broker, count):
    names = [f"app.orders.{number}" for number in range(count)]
    broker.create_queues(names)
    return names


@pytest.mark.lengthy
def test_behind_four_megabits_a_broker_is_up_and_soon_whole(lab):
    broker = lab.new_broker(java_options=["-Xmx2g"]).configure(policies=NO_SWEEP).start()
    names, link = with_queues(broker, 10_000), threading.Lock()

    def slowly(exchange):
        status, reply = exchange.upstream()
        exchange.start(status, {"Content-Length": len(reply)})
        for start in range(0, len(reply), 10_000):
            with link:
                time.sleep(len(part := reply[start : start + 10_000]) / FOUR_MEGABITS)
            exchange.wfile.write(part)

    proxy = lab.own(Proxy(broker))
    proxy.fail(slowly)
    exporter, producer, found = lab.exporter(proxy), broker.producer(names[0]), []
    while found[-2:] != [len(names)] * 2 and len(found) < 12:
        sent = producer.send()["sent"]
        metrics = exporter.scrape(timeout=10)
        found.append(len(seen := depths(metrics)))
        assert metrics.get("activemq_up") == 1
        assert seen.get(names[0]) in (sent, None)
        assert metrics.get("activemq_destinations_omitted", reason="deadline") == 10_000 - len(seen)
        assert len(seen) == 10_000 or "queues" in failed_collectors(metrics)
    print("queues in each scrape:", found)
    assert found[0] < found[-1] == len(names)
    assert failed_collectors(metrics) == set()


def test_a_nearly_full_heap_survives_being_watched(lab):
    broker = lab.new_broker(java_options=["-Xmx256m", "-XX:+UseG1GC"])
    broker.configure(policies=NO_SWEEP, memory="1 gb").start()
    names, producer = with_queues(broker, 8000), broker.producer("ballast")

    def fill_to(ratio):
        """With what is live: garbage would leave in the middle of the test."""
        while True:
            subprocess.run(["jcmd", str(broker.process.child.pid), "GC.run"], check=True)
            pool = broker.read("java.lang:type=MemoryPool,name=G1 Old Gen", "Usage")
            missing = int(ratio * pool["max"] - pool["used"])
            if missing <= 0:
                return
            producer.send(missing // 65_000 + 20, size=50_000, persistent=False)

    exporter = lab.exporter(broker)
    fill_to(0.75)
    assert len(depths(exporter.scrape(timeout=60))) == len(names) + 1
    fill_to(0.93)
    for _ in range(10):
        metrics = exporter.scrape(timeout=60)
        assert (metrics.get("activemq_up"), metrics.get("activemq_scrape_heap_pressure")) == (1, 1)
        assert metrics.get("activemq_jvm_heap_used_bytes")

    assert broker.consume("ballast", 10)["completed"] == 10
    assert "OutOfMemoryError" not in broker.process.output()
