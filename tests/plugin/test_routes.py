"""Other protocols and destinations that stand for several must not blame a healthy queue."""

import pytest

from tests.lab import stomp
from tests.lab.classic import NO_SWEEP, WITH_COUNTERS
from tests.lab.processes import free_port

pytestmark = [pytest.mark.brokers("classic"), pytest.mark.heavy]

REDELIVERED, COMPLETED = "activemq_queue_redelivered_total", "activemq_queue_acknowledged_total"
TINY = """<policyEntry queue="full" memoryLimit="100kb">
  <pendingQueuePolicy><vmQueueCursor/></pendingQueuePolicy>
</policyEntry>"""


def test_stomp_workers_wildcards_and_composites(lab):
    port = free_port()
    broker = lab.broker(
        plugins=WITH_COUNTERS,
        connectors=f'<transportConnector name="stomp" uri="stomp://127.0.0.1:{port}"/>',
        usage_attributes='sendFailIfNoSpace="true"',
        policies=NO_SWEEP + TINY,
    )
    exporter = lab.exporter(broker)
    for name in ("healthy", "poisoned", "wild.a", "wild.b"):
        broker.send(name, 20 if name != "poisoned" else 1)

    for _ in range(20):
        stomp.work(port, "/queue/healthy")
    for _ in range(5):
        stomp.work(port, "/queue/poisoned", acknowledge=False)
    stomp.work(port, "/queue/wild.*", 40)
    with broker.producer("roomy,full", sync=False) as producer:
        producer.send(5, size=200_000, persistent=False)
    metrics = exporter.wait_for("activemq_queue_messages", "roomy", value=5)

    assert (metrics.get(COMPLETED, "healthy"), metrics.get(REDELIVERED, "healthy")) == (20, 0)
    assert metrics.get("activemq_queue_retry_age_seconds", "healthy") is None
    assert metrics.get(REDELIVERED, "poisoned") == 4
    assert metrics.get("activemq_queue_dequeued_total", "wild.a") == 20
    assert metrics.get(COMPLETED, "wild.a") is None
    assert metrics.get("activemq_queue_messages", "full") < 5
    assert metrics.get("activemq_queue_lost_total", "roomy", reason="refused") == 0
    assert metrics.get("activemq_plugin_errors_total") == 0
