import pytest

from tests.lab.watch import Alert

NEVER_SPILLS = """<policyEntry queue="hog">
  <pendingQueuePolicy><vmQueueCursor/></pendingQueuePolicy></policyEntry>"""


@pytest.mark.heavy
def test_backlogs_that_nobody_comes_for(lab, broker):
    config = {"destinations": [{"match": "archive", "thresholds": {"max_age_seconds": "2h"}}]}
    watch = lab.watch(lab.exporter(broker, config=config))
    broker.consumer("prices", "topic", durable="ticker", client_id="shop").close()
    broker.send("prices", 50, "topic")
    broker.send("orders", 50)
    broker.send("archive", 50)
    watch.minutes(62)

    assert watch.fired() == {
        Alert("ActiveMQMessagesTooOld", "orders"),
        Alert("ActiveMQBacklogWithoutConsumers", "orders"),
        Alert("ActiveMQDurableSubscriptionAbandoned", "prices"),
    }


@pytest.mark.brokers("classic")
@pytest.mark.xml(memory="8 mb", policies=NEVER_SPILLS)
@pytest.mark.heavy
def test_a_queue_that_holds_all_memory_starves_anothers_consumers(broker, exporter, watch):
    broker.send("hog", 70, size=100_000, persistent=False)
    broker.send("orders", 50, size=100_000)
    broker.producer("hog").send(50, size=100_000, persistent=False, background=True)
    exporter.wait_for("activemq_queue_blocked_producers", "hog", value=1)
    broker.consumer("orders").receive(50, timeout_ms=1000)
    watch.minutes(12)

    assert watch.fired() == {
        Alert("ActiveMQConsumersStarved", "orders"),
        Alert("ActiveMQMemoryFull"),
        Alert("ActiveMQProducersBlocked", "hog"),
    }


@pytest.mark.brokers("classic")
@pytest.mark.xml(store_limit="64 mb")
@pytest.mark.heavy
def test_a_store_that_fills_is_predicted_and_then_pages(lab, broker):
    exporter = lab.exporter(broker, flags=["--alerts.threshold=store_high_ratio=0.1"])
    watch = lab.watch(exporter)
    producer = broker.producer("orders")
    broker.consumer("orders", prefetch=0)
    watch.minutes(22, lambda: producer.send(10, size=100_000))

    storage = {alert for alert in watch.fired() if "Store" in alert.name}
    assert storage == {Alert("ActiveMQStoreFillingUp"), Alert("ActiveMQStoreHigh")}

    producer.send(500, size=100_000, background=True)
    exporter.wait_for("activemq_queue_blocked_producers", "orders", value=1)
    watch.minutes(2)

    assert Alert("ActiveMQStoreFull") in watch.firing()
