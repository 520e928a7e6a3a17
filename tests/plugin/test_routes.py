"""Other protocols and destinations that stand for several must not blame a healthy queue."""

import pytest

from tests.lab import stomp
from tests.lab.classic import COUNTERS, NO_SWEEP, WITH_COUNTERS
from tests.lab.processes import free_port
from tests.plugin.cases import RETRY_PLUGIN

pytestmark = [pytest.mark.brokers("classic"), pytest.mark.heavy]

REDELIVERED, COMPLETED = "activemq_queue_redelivered_total", "activemq_queue_acknowledged_total"
TINY = """<policyEntry queue="full" memoryLimit="100kb">
  <pendingQueuePolicy><vmQueueCursor/></pendingQueuePolicy>
</policyEntry>"""
LOST = "activemq_queue_lost_total"
FULL = ("full", "full.target", "by_broker.full", "full.composite")
NO_STORE = '<policyEntry queue="full.too" storeUsageHighWaterMark="0"/>'
COMPOSITE = """<destinationInterceptors><virtualDestinationInterceptor><virtualDestinations>
  <compositeQueue name="composite"><forwardTo>
    <queue physicalName="roomy"/><queue physicalName="full.target"/>
  </forwardTo></compositeQueue>
  <compositeQueue name="full.composite" forwardOnly="false"><forwardTo>
    <queue physicalName="roomy"/>
  </forwardTo></compositeQueue>
</virtualDestinations></virtualDestinationInterceptor></destinationInterceptors>"""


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
    assert [metrics.get(COMPLETED, name) for name in ("wild.a", "wild.b")] == [None, None]
    refused = 5 - metrics.get("activemq_queue_messages", "full")
    assert metrics.get("activemq_queue_lost_total", "full", reason="refused") == refused > 0
    assert metrics.get("activemq_queue_lost_total", "roomy", reason="refused") == 0
    assert metrics.get("activemq_plugin_errors_total") == 0


def test_losses_are_counted_where_they_happen_and_only_then(lab):
    broker = lab.broker(
        plugins=f"<plugins>{RETRY_PLUGIN}{COUNTERS}</plugins>",
        attributes='schedulerSupport="true"',
        usage_attributes='sendFailIfNoSpace="true"',
        policies=NO_SWEEP + "".join(TINY.replace("full", name) for name in FULL) + NO_STORE,
        elements=COMPOSITE,
    )
    exporter = lab.exporter(broker)
    broker.send("by_broker.full", 10)
    holder = broker.consumer("by_broker.full", retries=0, selector="JMSPriority = 4")
    for name in FULL:
        broker.send(name, size=200_000, priority=1)

    broker.send("full", 10, delay_ms=1)
    holder.receive(10, then="rollback")
    for name in ("composite", "full.composite"):
        with broker.producer(name, sync=False) as producer:
            producer.send(10, persistent=False)
    with broker.producer("source", sync=False, transacted=True) as producer:
        producer.send(3)
        producer.command("commit")
    move = "moveMatchingMessagesTo(java.lang.String,java.lang.String)"
    with pytest.raises(RuntimeError, match="store is Full"):
        broker.execute(broker.queue_mbean("source"), move, "", "full.too")
    exporter.wait_for(LOST, "by_broker.full", reason="refused", value=10)
    metrics = exporter.wait_for(LOST, "full", reason="refused", value=10)

    lost = metrics.by("destination", LOST, reason="refused")
    assert {name for name, n in lost.items() if n} == set(FULL)
    assert lost["full.target"] == lost["full.composite"] == 10
    assert metrics.get("activemq_queue_refused_total", "full.too") == 1
    assert metrics.get("activemq_queue_messages", "source") == 3

    # The broker hands a backlog over before it says that the consumer has joined.
    for number in range(20):
        broker.send(f"backlog.{number}.a", 2)
        broker.consumer(f"backlog.{number}.*").receive(2)
    metrics = exporter.scrape()
    assert not [name for name in metrics.by("destination", COMPLETED) if "backlog" in name]
    assert metrics.get("activemq_plugin_errors_total") == 0
