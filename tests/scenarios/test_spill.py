import pytest

from tests.lab import stomp
from tests.lab.processes import free_port, wait_until
from tests.lab.watch import Alert

SPILL = Alert("ActiveMQSpillOnset", "ticks")
classic = pytest.mark.brokers("classic")


def test_a_spill_names_its_queue_and_resolves_after_the_drain(broker, exporter, watch):
    broker.send("bystander", 5, persistent=False)
    broker.send("ticks", count=400, size=100_000, persistent=False)
    watch.minutes(5)

    assert watch.firing() == {SPILL}
    assert watch.minutes_until(SPILL) <= 10
    metrics = exporter.scrape()
    assert 20e6 < metrics.get("activemq_queue_spilled_bytes", "ticks") < 42e6
    if broker.flavor == "classic":
        assert metrics.get("activemq_broker_temp_usage_ratio") == 0

    broker.consume("ticks", 400)
    exporter.wait_for("activemq_queue_spilling", "ticks", value=0)
    watch.minutes(1)

    assert watch.firing() == set()
    if broker.flavor == "classic":
        assert list(broker.data.glob("lab/tmp_storage/*.log"))


@classic
@pytest.mark.heavy
def test_spills_that_hide_among_other_messages(broker, watch):
    broker.send("few-persistent", 10, size=100_000)
    broker.send("few-persistent", 300, size=100_000, persistent=False)
    broker.send("reset", 300, size=100_000, persistent=False)
    broker.reset_statistics("reset")
    broker.send("varied", 500, size=20)
    broker.consume("varied", 500)
    watch.minutes(1)
    broker.send("varied", 10, size=100_000)
    broker.send("varied", 300, size=100_000, persistent=False)
    broker.send("half-persistent", 300, size=100_000, persistent=False)
    broker.send("half-persistent", 300, size=100_000)
    watch.minutes(4)

    assert watch.fired() == {
        Alert("ActiveMQSpillOnset", name)
        for name in ("few-persistent", "reset", "varied", "half-persistent")
    }


@classic
@pytest.mark.xml(memory="8 mb")
@pytest.mark.heavy
def test_persistent_backlogs_are_no_spill(broker, exporter, watch):
    broker.send("once-large", 50, size=100_000)
    broker.consume("once-large", 50)
    with broker.producer("tiny", sync=False) as producer:
        producer.send(12_000, size=24)
    broker.send("large", 300, size=100_000)
    broker.send("once-large", 1000, size=24)
    watch.minutes(5)
    served_from_disk = exporter.scrape().by("destination", "activemq_queue_cache_enabled")
    broker.restart()
    broker.send("tiny", 1, size=100_000)
    watch.minutes(5)

    assert served_from_disk == {"once-large": 0, "tiny": 0, "large": 0}
    assert watch.fired() == set()


@classic
def test_a_slow_subscriber_spills_its_topic(broker, exporter, watch):
    broker.consumer("ticks", "topic", prefetch=10)
    broker.send("ticks", 400, "topic", size=100_000, persistent=False)
    watch.minutes(4)

    assert watch.fired() == {SPILL}
    metrics = exporter.scrape()
    assert metrics.get("activemq_topic_pending_messages", "ticks") == 390
    assert metrics.get("activemq_topic_slow_consumers", "ticks") == 1


@classic
@pytest.mark.xml(policies='<policyEntry queue=">" expireMessagesPeriod="100"/>')
def test_messages_that_the_expiry_sweep_pages_back_in_are_not_lost(broker, watch):
    broker.send("ticks", 1500, size=30_000, persistent=False)
    broker.consumer("ticks", prefetch=0)
    watch.minutes(4)
    broker.consumer("ticks", prefetch=10)
    watch.minutes(4)

    assert watch.fired() == {SPILL}


@pytest.mark.heavy
@classic
def test_small_spills_under_the_default_sweep_by_each_protocol(lab):
    ports = {"stomp": free_port(), "amqp": free_port()}
    broker = lab.broker(
        memory="256 mb",
        policies='<policyEntry queue=">" memoryLimit="2mb"/>',
        connectors="".join(
            f'<transportConnector name="{name}" uri="{name}://127.0.0.1:{port}"/>'
            for name, port in ports.items()
        ),
    )
    broker.send("openwire", 200, size=50_000, persistent=False)
    stomp.send(ports["stomp"], "/queue/stomp", 200, 50_000)
    with broker.producer("amqp", url=f"amqp://127.0.0.1:{ports['amqp']}") as producer:
        producer.send(200, size=50_000, persistent=False)
    broker.send("persistent", 200, size=50_000)
    broker.send("fits", 10, size=50_000, persistent=False)
    exporter, spilled = lab.exporter(broker), ("openwire", "stomp", "amqp")

    assert lab.watch(exporter).firing() == {Alert("ActiveMQSpillOnset", name) for name in spilled}

    # Once the sweep has paged them all in, the next message turns the cache back on.
    queues = [broker.queue_mbean(name) for name in spilled]
    wait_until(lambda: not any(broker.execute(q, "cursorSize") for q in queues), "the sweep", 120)
    for name in spilled:
        broker.send(name, size=50_000, persistent=False)
        exporter.wait_for("activemq_queue_cache_enabled", name, value=1)
    watch = lab.watch(exporter, history=4)

    assert watch.firing() == {Alert("ActiveMQSpillOnset", name) for name in spilled}

    for name in spilled:
        broker.consume(name, 201)
        exporter.wait_for("activemq_queue_spilling", name, value=0)


@pytest.mark.heavy
@pytest.mark.brokers("artemis-2.40")
def test_paging_from_stomp_and_amqp_senders(broker, watch):
    stomp.send(broker.port, "stomp\ndestination-type:ANYCAST", 400, 50_000)
    with broker.producer("amqp", url=f"amqp://127.0.0.1:{broker.port}") as producer:
        producer.send(200, size=50_000, persistent=False)
    watch.minutes(4)

    assert watch.firing() == {Alert("ActiveMQSpillOnset", name) for name in ("stomp", "amqp")}
