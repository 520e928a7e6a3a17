"""Artemis has no temp store. These are the ways in which it runs out of room or loses messages."""

import pytest

from tests.lab.watch import Alert

pytestmark = pytest.mark.brokers("artemis")


def limited(address, settings):
    return (
        f'<address-setting match="{address}"><max-size-bytes>1M</max-size-bytes>'
        f"<page-size-bytes>200K</page-size-bytes>{settings}</address-setting>"
    )


@pytest.mark.xml(
    address_settings="".join(
        [
            *(
                limited(policy, f"<address-full-policy>{policy.upper()}</address-full-policy>")
                for policy in ("drop", "fail", "block")
            ),
            limited(
                "paged",
                "<page-limit-bytes>1M</page-limit-bytes><page-full-policy>DROP</page-full-policy>",
            ),
        ]
    )
)
def test_a_full_address_pages_and_only_real_pages_are_a_spill(broker, exporter, watch):
    for address in ("drop", "fail", "paged"):
        broker.send(address, 50, size=100_000, tolerate_refusal=True)
    broker.producer("block").send(50, size=100_000, background=True)
    metrics = exporter.wait_for("activemq_address_full", "block", value=1)
    watch.minutes(4)

    assert {
        sample.labels["destination"]: sample.labels["policy"]
        for sample in metrics.select("activemq_address_full")
    } == {"drop": "drop", "fail": "fail", "block": "block", "paged": "drop"}
    assert metrics.get("activemq_queue_messages", "drop") < 50
    assert watch.fired() == {
        *(Alert("ActiveMQAddressFull", name) for name in ("drop", "fail", "block", "paged")),
        Alert("ActiveMQSpillOnset", "paged"),
    }


@pytest.mark.xml(max_disk_usage=1)
def test_a_disk_over_its_limit_pages(exporter, watch):
    exporter.wait_for("activemq_broker_store_usage_ratio", value=lambda ratio: ratio >= 1)
    watch.minutes(2)

    assert watch.fired() == {Alert("ActiveMQStoreFull")}


@pytest.mark.xml(
    address_settings='<address-setting match="orders">'
    "<dead-letter-address>nowhere</dead-letter-address></address-setting>",
    addresses='<address name="picky"><anycast><queue name="picky">'
    """<filter string="colour='red'"/></queue></anycast></address>""",
)
def test_messages_that_have_nowhere_to_go(lab, broker, exporter, watch):
    broker.consumer("orders").close()
    broker.consumer("stale").close()
    watch.minutes(1)
    broker.dead_letter("orders", 2)
    broker.send("stale", 20, ttl_ms=1)
    broker.send("picky", 3)
    broker.send("nobody-listens", 3, "topic")
    exporter.wait_for("activemq_queue_expired_total", "stale", value=20)
    watch.minutes(4)

    metrics = exporter.scrape()
    assert metrics.get("activemq_queue_killed_total", "orders") == 2
    assert metrics.get("activemq_queue_dead_lettered_total", "orders") == 0
    # Before 2.50, a message that no filter matches counts as routed.
    unrouted = (
        set() if lab.release == "artemis-2.40" else {Alert("ActiveMQMessagesUnrouted", "picky")}
    )
    assert watch.fired() == {
        Alert("ActiveMQFailedMessagesDropped", "orders"),
        Alert("ActiveMQMessagesExpiring", "stale"),
        *unrouted,
    }
