"""Everything at once on one broker, with every queue marked critical. Nothing may fire."""

import pytest

from tests.lab.watch import Alert


@pytest.mark.heavy
def test_healthy_life_is_quiet(lab, broker):
    exporter = lab.exporter(broker, flags=["--alerts.critical=.*"])
    watch = lab.watch(exporter)
    busy_producer, busy_consumer = broker.producer("busy"), broker.consumer("busy")
    broker.consumer("idle")
    broker.send("batch", 200)
    batch_consumer = broker.consumer("batch")
    broker.send("reconnecting", 200)
    rolling = [broker.consumer("rolling")]
    broker.send("rolling", 200)
    broker.send("purged", 500)

    def half_a_minute():
        busy_producer.send(30)
        busy_consumer.receive(29)
        batch_consumer.receive()
        rolling[0].receive(2)
        broker.send("polled", 2)
        with broker.consumer("polled") as poller:
            poller.receive(2)
        with broker.consumer("reconnecting") as once:
            once.receive()

    watch.minutes(4, half_a_minute)
    broker.purge("purged")
    broker.reset_statistics("busy")
    broker.reset_statistics("batch")
    for _ in range(3):
        rolling.pop().close()
        rolling.append(broker.consumer("rolling"))
        watch.minutes(1, half_a_minute)
    watch.minutes(14, half_a_minute)
    broker.kill()
    watch.minutes(1)
    broker.start()
    watch.minutes(3)
    busy_producer, busy_consumer = broker.producer("busy"), broker.consumer("busy")
    batch_consumer, rolling[0] = broker.consumer("batch"), broker.consumer("rolling")
    watch.minutes(3, half_a_minute)

    assert watch.fired() == set()
    churn = (
        {Alert("ActiveMQPrefetchChurn", "reconnecting")} if broker.flavor == "classic" else set()
    )
    assert watch.fired(info=True) == churn
