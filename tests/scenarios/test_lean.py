"""Idle queues meet their very first trouble, watched with and without lean mode."""

from collections import Counter

import pytest

from tests.lab.classic import WITH_COUNTERS
from tests.lab.watch import Alert
from tests.stories.catalogue import PAGE

pytestmark = [pytest.mark.heavy]

QUEUES = ("orders", "stale", "ticks", "quotes", "dropped", "hung", "long-job", "bystander")
SETTINGS = {
    "destinations": [
        {"match": "long-job", "critical": True, "thresholds": {"stall_seconds": "30m"}},
        {"match": "orders", "owner": "shop"},
        # The default limit falls on a scrape, and then latency decides which exporter is first.
        {"match": "hung", "thresholds": {"stall_seconds": 585}},
    ]
}
CLASSIC = {"policies": '<policyEntry queue="stale" expireMessagesPeriod="100"/>'}
ARTEMIS = {
    "address_settings": '<address-setting match="dropped">'
    "<dead-letter-address>nowhere</dead-letter-address></address-setting>"
    '<address-setting match="queueless"><auto-create-queues>false</auto-create-queues>'
    "</address-setting>",
    "addresses": '<address name="queueless"><anycast/></address>',
}


def test_each_alert_fires_at_the_same_scrape(lab):
    if lab.flavor == "classic":
        compare(lab, lab.broker(**CLASSIC), set())
    else:
        dropped = Alert("ActiveMQFailedMessagesDropped", "dropped")
        unrouted = Alert("ActiveMQMessagesUnrouted", "queueless")
        compare(lab, lab.broker(**ARTEMIS), {dropped, unrouted})


@pytest.mark.brokers("classic")
def test_and_with_the_plugin(lab):
    broker = lab.broker(**CLASSIC, plugins=WITH_COUNTERS)
    compare(lab, broker, {Alert("ActiveMQMessagesLost", "quotes")})


def compare(lab, broker, special):
    for name in QUEUES:
        broker.send(name)
        broker.consume(name)
    holders = [broker.consumer(name) for name in ("hung", "long-job")]
    whole = lab.exporter(broker, config=SETTINGS)
    lean = lab.exporter(broker, config=SETTINGS, flags=["--collector.lean"])
    watch = lab.watch(whole, lean)
    measured = (s for s in lean.scrape().samples if not s.name.startswith("activemq_destination_"))
    sizes = Counter(s.labels["destination"] for s in measured if "destination" in s.labels)

    assert sizes.keys() >= set(QUEUES)
    assert max(sizes.values()) == 8

    broker.dead_letter("orders", 3)
    broker.dead_letter("quotes", persistent=False)
    broker.dead_letter("dropped")
    if lab.flavor == "artemis":
        broker.send_to_address("queueless")
    broker.send("stale", 20, ttl_ms=1, persistent=False)
    broker.send("ticks", count=400, size=100_000, persistent=False)
    broker.send("hung", 50)
    broker.send("long-job", 50)
    # A scrape starts an exporter's clocks, so the two that are compared must get the same ones.
    third = lab.exporter(broker)
    third.wait_for("activemq_queue_expired_total", "stale", value=lambda count: count >= 10)
    third.wait_for("activemq_queue_inflight_messages", "long-job", value=50)
    watch.minutes(14)
    for holder in holders:
        holder.close()

    by_default, when_lean = watch.first_firings()
    fired = {Alert(name, destination) for name, destination, _ in when_lean}

    assert when_lean == by_default
    assert Alert(PAGE, "long-job") not in fired
    assert fired >= special | {
        Alert("ActiveMQDLQGrowing", broker.dlq),
        Alert("ActiveMQDeadLetterRatioHigh", "orders"),
        Alert("ActiveMQMessagesExpiring", "stale"),
        Alert("ActiveMQSpillOnset", "ticks"),
        Alert("ActiveMQConsumersStalled", "hung"),
    }
