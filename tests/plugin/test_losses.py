"""Messages that the broker refuses, discards or drops, and the exact size of a spill."""

import pytest

from tests.lab.classic import NO_SWEEP, WITH_COUNTERS
from tests.lab.watch import Alert
from tests.stories.catalogue import PAGE

pytestmark = pytest.mark.brokers("classic")

LOST = "ActiveMQMessagesLost"
FLOOD = {"size": 100_000, "persistent": False}


def losses(metrics, name, kind="queue"):
    by_reason = metrics.by("reason", f"activemq_{kind}_lost_total", destination=name)
    assert len(by_reason) == (3 if kind == "queue" else 2)
    return {reason: number for reason, number in by_reason.items() if number}


def drain(broker, name):
    return broker.consumer(name).receive(10_000, timeout_ms=2000)["completed"]


@pytest.mark.xml(plugins=WITH_COUNTERS)
def test_failed_messages_without_a_dead_letter_are_lost_and_page(lab, broker):
    exporter = lab.exporter(
        broker, config={"destinations": [{"match": "quotes", "critical": True}]}
    )
    watch = lab.watch(exporter)
    broker.dead_letter("quotes", 20, persistent=False)
    with broker.consumer("news", "topic") as subscriber:
        broker.send("news", 3, "topic", persistent=False)
        subscriber.receive(3 * broker.delivery_attempts, then="rollback")
    metrics = exporter.wait_for("activemq_queue_lost_total", "quotes", reason="failed", value=20)
    watch.minutes(4)

    assert losses(metrics, "quotes") == {"failed": 20}
    assert losses(metrics, "news", "topic") == {"failed": 3}
    assert metrics.get("activemq_queue_redelivered_total", "quotes") == 120
    assert watch.fired() == {Alert(LOST, "quotes"), Alert(PAGE, "quotes"), Alert(LOST, "news")}
    [[(_, counted)]] = watch.query(f'activemq:symptom{{alert="{LOST}", destination="quotes"}}')
    assert counted == 20


@pytest.mark.heavy
@pytest.mark.xml(
    plugins=WITH_COUNTERS,
    temp="64 mb",
    usage_attributes='sendFailIfNoSpace="true"',
    policies='<policyEntry queue=">" producerFlowControl="false" expireMessagesPeriod="0"/>',
)
def test_a_refused_send_is_lost_only_if_nobody_was_told(broker, exporter, watch):
    with broker.producer("ticks", sync=False) as unaware:
        sent = unaware.send(1000, **FLOOD)["sent"]
    told = broker.producer("ticks").send(7, tolerate_refusal=True, **FLOOD)["send_errors"]
    watch.minutes(3)
    metrics = exporter.scrape()
    received = drain(broker, "ticks")

    assert told == 7
    assert 0 < received < sent
    assert losses(metrics, "ticks") == {"refused": sent - received}
    assert metrics.get("activemq_queue_refused_total", "ticks") == sent - received + told
    assert metrics.get("activemq_queue_spilled_messages", "ticks") == received
    assert metrics.get("activemq_queue_spilled_bytes", "ticks") == pytest.approx(
        received * FLOOD["size"], rel=0.02
    )
    assert Alert(LOST, "ticks") in watch.fired()
    assert exporter.scrape().get("activemq_queue_spilled_messages", "ticks") == 0


@pytest.mark.heavy
@pytest.mark.xml(plugins=WITH_COUNTERS, temp="40 mb", policies=NO_SWEEP)
@pytest.mark.every_release
def test_messages_that_do_not_fit_during_a_flush(broker, exporter, release):
    broker.send("earlier", 240, **FLOOD)
    broker.producer("ticks", sync=False).send(240, background=True, **FLOOD)
    during = exporter.wait_for("activemq_queue_blocked_producers", "ticks", value=1)
    received = drain(broker, "ticks")

    # The blocked producer's last message is counted before it is written.
    lost = exporter.scrape().get("activemq_queue_enqueued_total", "ticks") - received - 1
    assert (lost > 10) == (release != "classic-5.17")
    assert losses(during, "ticks") == ({"temp_full": lost} if lost else {})
    assert during.get("activemq_plugin_errors_total") == 0


@pytest.mark.heavy
@pytest.mark.parametrize("plugins", ["", WITH_COUNTERS], ids=["advisories", "plugin"])
def test_messages_that_arrive_expired_are_counted_and_page(lab, plugins):
    sweep = '<policyEntry queue=">" expireMessagesPeriod="100"/>'
    broker = lab.broker(plugins=plugins, policies=sweep)
    broker.create_queues(["quotes", "stale"])
    exporter = lab.exporter(broker, flags=["--alerts.critical=quotes"])
    watch = lab.watch(exporter)
    broker.send("stale", 5, persistent=False, ttl_ms=1000)
    exporter.wait_for("activemq_queue_expired_total", "stale", value=5)

    watch.minutes(5, lambda: broker.send("quotes", 5, persistent=False, expired=True))
    exporter.scrape()
    metrics = exporter.scrape()

    assert metrics.by("destination", "activemq_queue_expired_on_arrival_total") == {"quotes": 50}
    assert metrics.get("activemq_queue_enqueued_total", "quotes") == 0
    assert Alert(PAGE, "quotes") in watch.fired()
