"""Names, filters, the cap, and reading many queues cheaply without getting one wrong."""

import random

import pytest

classic = pytest.mark.brokers("classic")
ODD_NAMES = ['say "hi"', "a=b:c", "naïve 注文", "back\\slash", "<b>&amp;</b>", "tab\tvt\x0bend"]


def test_odd_names_come_out_as_they_went_in(broker, exporter):
    for name in ODD_NAMES:
        broker.dead_letter(name)
        broker.send(name, 2)

    metrics = exporter.scrape()

    for name in ODD_NAMES:
        assert metrics.get("activemq_queue_messages", name) == 2
        assert metrics.get("activemq_queue_dead_lettered_total", name) == 1
        assert metrics.get("activemq_queue_oldest_message_age_seconds", name) is not None


@classic
@pytest.mark.every_release
def test_kinds_are_not_guessed_from_names_and_a_hidden_twin_is_counted(lab, broker, exporter):
    queues = {"ActiveMQ.Advisory.Mine": 1, "ID_temp": 2, "a:b": 3}
    for name, count in queues.items():
        broker.send(name, count)
    broker.send("my.ActiveMQ.Advisory.news", kind="topic")
    broker.send("a_b", 4)

    metrics = exporter.scrape()

    assert metrics.by("destination", "activemq_queue_messages") == queues
    assert list(metrics.by("destination", "activemq_topic_consumers")) == [
        "my.ActiveMQ.Advisory.news"
    ]
    hidden = metrics.get("activemq_destinations_omitted", reason="hidden")
    assert hidden == (None if lab.release == "classic-5.17" else 1)


def test_filters_and_the_cap_keep_what_matters_and_stay_put(lab, broker):
    exporter = lab.exporter(
        broker,
        flags=[
            "--collector.exclude=test\\..*",
            "--collector.exclude=ExpiryQueue",
            "--collector.max-destinations=5",
            "--collector.dlq-pattern=.*\\.failed",
        ],
    )
    for name in ("b", "c", "d", "e", "test.1", "test.2"):
        broker.consumer(name)
    broker.consumer("z.failed")
    broker.dead_letter("z.poisoned")
    broker.send("z.stalled")
    broker.consumer("z.stalled").receive(then="hold")

    first = exporter.scrape()
    broker.consumer("a")
    second = exporter.scrape()

    kept = {broker.dlq, "z.failed", "z.stalled", "z.poisoned", "b"}
    assert set(first.by("destination", "activemq_queue_messages")) == kept
    assert set(second.by("destination", "activemq_queue_messages")) == kept
    omitted = second.by("reason", "activemq_destinations_omitted")
    assert (omitted["cap"], omitted["filter"]) == (4, 2 + (broker.flavor == "artemis"))
    assert {s.labels.get("destination") for s in second.samples} == {*kept, None}


def test_a_collector_that_is_switched_off_exports_nothing(lab, broker):
    broker.send("orders")
    off = lab.exporter(broker, flags=["--no-collector.age", "--no-collector.jvm"]).scrape()

    assert off.get("activemq_queue_messages", "orders") == 1
    assert not [s for s in off.samples if "_jvm_" in s.name or "_age_" in s.name]
    assert not {"age", "jvm"} & off.by("collector", "activemq_scrape_collector_success").keys()


@classic
@pytest.mark.heavy
def test_the_narrow_pass_is_exact_and_its_requests_do_not_grow(broker, exporter):
    attributes = {
        "activemq_queue_messages": "QueueSize",
        "activemq_queue_enqueued_total": "EnqueueCount",
        "activemq_queue_dispatched_total": "DispatchCount",
        "activemq_queue_dequeued_total": "DequeueCount",
        "activemq_queue_consumers": "ConsumerCount",
        "activemq_queue_producers": "ProducerCount",
    }
    names = [f"q{number}" for number in range(600)]
    broker.create_queues(names)
    chance = random.Random(1)
    changes = [
        lambda name: broker.send(name, 2),
        lambda name: (broker.send(name), broker.consume(name)),
        broker.producer,
        broker.purge,
        broker.reset_statistics,
        lambda name: broker.consumer(name + ".new"),
        lambda name: [broker.execute(broker.mbean, f"{a}Queue", name) for a in ("remove", "add")],
    ]
    cost = []
    for _ in range(12):
        for _ in range(6):
            chance.choice(changes)(chance.choice(names[:8]))
        metrics = exporter.scrape()
        truth = broker.read(broker.queue_mbean("*"), ["Name", *attributes.values()]).values()
        for metric, attribute in attributes.items():
            assert metrics.by("destination", metric) == {q["Name"]: q[attribute] for q in truth}
        cost.append(
            (
                metrics.get("amq_exporter_broker_requests_total"),
                metrics.get("amq_exporter_broker_reply_bytes_total"),
            )
        )

    assert cost[-1][0] - cost[-2][0] <= 20
    assert cost[-1][1] - cost[-2][1] < cost[0][1] / 2


@classic
def test_an_idle_queues_settings_are_no_older_than_stated(lab, broker):
    broker.create_queues(f"q{number}" for number in range(300))
    exporter = lab.exporter(broker, flags=["--collector.settings-max-age=0"])
    exporter.scrape()
    broker.execute(broker.queue_mbean("q299"), "pause")

    assert exporter.scrape().get("activemq_queue_paused", "q299") == 1
