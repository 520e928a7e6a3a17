"""Ages against the times at which the clients sent."""

import signal
import time

import pytest
import yaml

from tests.faults.proxy import Proxy, answer

AGE, PARTIAL = (f"activemq_queue_oldest_message_age_{end}" for end in ("seconds", "partial"))


def older_than(exporter, name, seconds):
    return exporter.wait_for(AGE, name, value=lambda age: age > seconds)


@pytest.mark.lengthy
def test_a_thousand_queues_served_in_order_have_their_true_ages(broker, exporter):
    names = [f"q{number}" for number in range(1000)]
    served, producer, scrapes, batches = names[:3], broker.producer(), [], []

    def scrape():
        began = time.monotonic()
        metrics = exporter.scrape()
        scrapes.append((began, time.monotonic()))
        return metrics

    def send(count):
        began = time.monotonic()
        producer.send(count, each="q%d")
        batches.append((began, time.monotonic()))

    scrape()
    send(len(names))
    for _ in range(4):
        scrape()
        send(len(served))
    for taken, name in enumerate(served, 1):
        broker.consume(name, taken)
    metrics = scrape()

    ages = metrics.by("destination", AGE)
    assert set(ages) == set(names)
    began, ended = scrapes[-1]
    for name in names:
        batch = served.index(name) + 1 if name in served else 0
        first_sent, _ = batches[batch]
        _, first_seen = scrapes[batch + 1]
        assert began - first_seen - 0.01 <= ages[name] <= ended - first_sent, name
    assert not metrics.select(PARTIAL)


@pytest.mark.heavy
def test_heavy_spilling_untimed_and_held_messages_have_an_age(broker, exporter):
    exporter.scrape()
    began = time.monotonic()
    broker.send("heavy", 12, size=400_000)
    broker.send("ticks", 400, size=100_000, persistent=False)
    broker.send("untimed", untimed=True)
    broker.send("held", 500)
    broker.consumer("held", prefetch=1).receive(then="hold")
    older_than(exporter, "held", 1)
    broker.consume("ticks", 150)

    metrics = exporter.scrape()

    assert metrics.get("activemq_queue_spilling", "ticks") == 1
    ages = metrics.by("destination", AGE)
    assert set(ages) == {"heavy", "ticks", "untimed", "held"}
    assert all(1 < age < time.monotonic() - began for age in ages.values())
    assert not metrics.select(PARTIAL)


@pytest.mark.heavy
def test_the_age_lives_through_faults_and_reloads_and_never_overstates(lab, broker):
    proxy = lab.own(Proxy(broker))
    exporter = lab.exporter(config={"brokers": [proxy.address]})
    exporter.scrape()
    for name in ("kept", "reset", "purged"):
        broker.send(name, 5)
    older_than(exporter, "purged", 1)

    proxy.fail(answer(503))
    assert exporter.scrape().get("activemq_up") == 0
    proxy.heal()
    settings = {"brokers": [proxy.address], "thresholds": {"heap_ratio": 0.5}}
    exporter.config_file.write_text(yaml.safe_dump(settings))
    exporter.process.child.send_signal(signal.SIGHUP)
    metrics = exporter.wait_for("activemq_alert_threshold", value=0.5)
    assert (metrics.get(AGE, "kept") > 1, metrics.get(PARTIAL, "kept")) == (True, None)

    began = time.monotonic()
    broker.reset_statistics("reset")
    broker.send("reset", 6)
    broker.consume("reset", 5)
    broker.purge("purged")
    broker.send("purged", 5)
    metrics = exporter.scrape()
    assert max(metrics.get(AGE, "reset"), metrics.get(AGE, "purged")) <= time.monotonic() - began

    newcomer = lab.exporter(broker).scrape()
    assert (newcomer.get(AGE, "kept"), newcomer.get(PARTIAL, "kept")) == (0, 1)
    broker.process.terminate()
    broker.start()
    restarted = exporter.scrape()
    assert (restarted.get(AGE, "kept"), restarted.get(PARTIAL, "kept")) == (0, 1)


def test_messages_that_others_overtake_are_marked_partial(broker, exporter):
    exporter.scrape()
    broker.send("stuck")
    broker.consumer("stuck", prefetch=1).receive(then="hold")
    broker.send("unwanted", 20)
    worker = broker.consumer("stuck", prefetch=1)
    choosy = broker.consumer("unwanted", selector="JMSPriority = 5")
    assert not exporter.scrape().select(PARTIAL)

    broker.send("stuck", 3)
    broker.send("unwanted", priority=5)
    assert [worker.receive()["completed"], choosy.receive()["completed"]] == [1, 1]

    assert exporter.scrape().by("destination", PARTIAL) == {"stuck": 1, "unwanted": 1}


@pytest.mark.brokers("artemis")
def test_a_queue_that_is_made_again_with_the_same_counts_is_young(broker, exporter):
    broker.send("orders", 5)
    older_than(exporter, "orders", 1)

    began = time.monotonic()
    broker.execute(broker.mbean, "destroyQueue(java.lang.String)", "orders")
    broker.send("orders", 5)

    assert exporter.scrape().get(AGE, "orders") <= time.monotonic() - began


@pytest.mark.heavy
@pytest.mark.brokers("classic")
def test_a_classic_queue_that_is_made_again_keeps_its_age_as_the_limits_say(broker, exporter):
    broker.send("orders", 5)
    before = older_than(exporter, "orders", 1).get(AGE, "orders")

    broker.execute(broker.mbean, "removeQueue", "orders")
    broker.send("orders", 5)

    assert exporter.scrape().get(AGE, "orders") > before
