import pytest

from tests.lab.watch import Alert

DIVERGENCE = Alert("ActiveMQRedeliveryDivergence", "orders")
STALLED = Alert("ActiveMQConsumersStalled", "orders")
classic = pytest.mark.brokers("classic")
artemis = pytest.mark.brokers("artemis")
RETRY_FOR_EVER = (
    '<address-setting match="orders"><max-delivery-attempts>-1</max-delivery-attempts>'
    "</address-setting>"
)


@classic
@pytest.mark.heavy
def test_one_message_that_crashes_its_consumer_every_ten_seconds(broker, watch):
    def crash_three_times():
        for _ in range(3):
            with broker.consumer("orders", retries=-1) as consumer:
                consumer.receive(then="hold")

    broker.send("orders")
    watch.minutes(12, crash_three_times)

    assert watch.fired() == {DIVERGENCE}
    assert watch.minutes_until(DIVERGENCE) <= 15


@artemis
@pytest.mark.xml(address_settings=RETRY_FOR_EVER)
def test_one_message_that_is_rolled_back_every_ten_seconds(broker, watch):
    broker.send("orders")
    consumer = broker.consumer("orders", prefetch=1)
    watch.minutes(12, lambda: consumer.receive(3, then="rollback"))

    assert watch.fired() - {STALLED} == {DIVERGENCE}
    assert watch.minutes_until(DIVERGENCE) <= 15


@classic
@pytest.mark.heavy
def test_poison_among_good_messages_diverges_as_dead_letters_rise(broker, watch):
    def one_good_and_one_poison():
        broker.send("orders")
        broker.send("orders", poison=True)
        for _ in range(1 + broker.delivery_attempts):
            broker.consume("orders", timeout_ms=300)

    watch.minutes(9, one_good_and_one_poison)

    assert watch.fired() == {
        DIVERGENCE,
        Alert("ActiveMQDLQGrowing", broker.dlq),
        Alert("ActiveMQDeadLetterRatioHigh", "orders"),
    }


@classic
def test_loops_inside_the_client_move_no_counter_and_raise_the_stall_alert(lab, broker):
    exporter = lab.exporter(broker, flags=["--alerts.critical=rollback"])
    watch = lab.watch(exporter)
    for name in ("rollback", "recover", "hung"):
        broker.send(name)
    rolling = broker.consumer("rollback", retries=-1)
    recovering = broker.consumer("recover", retries=-1, transacted=False)
    broker.consumer("hung").receive(then="hold")

    def retry():
        rolling.receive(30, then="rollback")
        recovering.receive(3, then="recover")

    watch.minutes(14.5, retry)
    rolling.receive(then="hold")
    metrics = exporter.scrape()

    assert rolling.counts()["redelivered"] > 800
    assert set(metrics.by("destination", "activemq_queue_dispatched_total").values()) == {1}
    stalls = {Alert("ActiveMQConsumersStalled", name) for name in ("rollback", "recover", "hung")}
    assert watch.fired() == {
        *stalls,
        Alert("ActiveMQCriticalQueueFailing", "rollback"),
    }
    assert all(watch.minutes_until(stall) <= 11 for stall in stalls)
    ages = metrics.by("destination", "activemq_queue_oldest_transaction_age_seconds")
    assert ages["hung"] > ages["rollback"]
    assert "recover" not in ages
    [[(_, unexplained)]] = watch.query("activemq:store_unexplained_writes:rate5m")
    assert unexplained > 1


@artemis
def test_a_hung_consumer_raises_the_stall_alert(broker, watch):
    broker.send("orders", 5)
    broker.consumer("orders").receive(then="hold")
    watch.minutes(12)

    assert watch.fired() == {STALLED}
