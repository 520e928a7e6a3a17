"""What happens to producers when Classic's temp store runs out."""

import pytest

from tests.lab.classic import NO_SWEEP
from tests.lab.watch import Alert

pytestmark = pytest.mark.brokers("classic")

FULL = Alert("ActiveMQTempStoreFull")
HIGH = Alert("ActiveMQTempStoreHigh")
SPILL = Alert("ActiveMQSpillOnset", "ticks")
BLOCKED = Alert("ActiveMQProducersBlocked", "ticks")
FLOOD = {"size": 100_000, "persistent": False}


def wait_until_full(exporter):
    return exporter.wait_for("activemq_broker_temp_usage_ratio", value=lambda ratio: ratio >= 1)


@pytest.mark.xml(temp="64 mb", policies=NO_SWEEP)
def test_a_full_temp_store_pages_and_blocks_the_producer(broker, exporter, watch):
    broker.producer("ticks", sync=False).send(3000, background=True, **FLOOD)
    wait_until_full(exporter)
    metrics = exporter.wait_for("activemq_queue_blocked_producers", "ticks", value=1)
    watch.minutes(8)

    assert metrics.get("activemq_broker_memory_usage_ratio") < 0.7
    assert watch.fired() == {FULL, HIGH, SPILL, BLOCKED}
    assert watch.minutes_until(FULL) <= 5
    assert watch.minutes_until(HIGH) <= 15


@pytest.mark.xml(
    temp="64 mb",
    usage_attributes='sendFailIfNoSpace="true"',
    policies='<policyEntry queue=">" producerFlowControl="false" expireMessagesPeriod="0"/>',
)
def test_asynchronous_sends_are_lost_without_an_error(broker, exporter, watch):
    broker.producer("idle")
    counts = broker.producer("ticks", sync=False).send(1000, **FLOOD)
    wait_until_full(exporter)
    watch.minutes(8)

    assert (counts["sent"], counts["send_errors"]) == (1000, 0)
    assert exporter.scrape().get("activemq_queue_enqueued_total", "ticks") < 700
    assert watch.fired() == {FULL, HIGH, SPILL, Alert("ActiveMQProbableSilentLoss", "ticks")}


@pytest.mark.xml(temp="64 mb", policies=NO_SWEEP)
def test_a_stuck_subscriber_blocks_a_producer_that_the_broker_calls_free(broker, exporter, watch):
    broker.consumer("ticks", "topic", prefetch=10)
    broker.producer("ticks", "topic", sync=False).send(3000, background=True, **FLOOD)
    wait_until_full(exporter)
    watch.minutes(8)

    assert watch.fired() == {FULL, HIGH, SPILL, BLOCKED}


@pytest.mark.xml(temp="40 mb", policies=NO_SWEEP)
@pytest.mark.every_release
def test_messages_that_do_not_fit_during_a_flush(lab, broker):
    """Recent brokers discard them and go on counting them; older ones overrun the limit."""
    exporter = lab.exporter(broker, flags=["--no-collector.age"])
    watch = lab.watch(exporter)
    broker.send("earlier", 240, **FLOOD)
    broker.producer("ticks", sync=False).send(240, background=True, **FLOOD)
    exporter.wait_for("activemq_queue_blocked_producers", "ticks", value=1)
    watch.minutes(2)
    during = exporter.scrape()
    accepted = int(during.get("activemq_queue_enqueued_total", "ticks"))
    delivered = broker.consumer("ticks").receive(accepted, timeout_ms=2000)["completed"]
    watch.minutes(3)

    discards = lab.release != "classic-5.17"
    assert during.get("activemq_queue_messages", "ticks") == accepted
    assert (during.get("activemq_broker_temp_usage_ratio") > 1) != discards
    # The blocked producer's last message is counted before it is written.
    lost = accepted - delivered - 1
    assert (lost > 10) == discards
    assert exporter.scrape().get("activemq_queue_missing_messages", "ticks") == lost
    assert FULL in watch.fired()
    assert (Alert("ActiveMQSpilledMessagesLost", "ticks") in watch.fired()) == discards
