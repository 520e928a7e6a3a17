"""Artemis has no temp store. These are the ways in which it runs out of room or loses messages."""

import pytest

from tests.lab.artemis import anycast_queues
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
    "<dead-letter-address>nowhere</dead-letter-address></address-setting>"
    '<address-setting match="queueless"><auto-create-queues>false</auto-create-queues>'
    "</address-setting>",
    addresses='<address name="picky"><anycast><queue name="picky">'
    """<filter string="colour='red'"/></queue></anycast></address>"""
    '<address name="queueless"><anycast/></address>',
)
@pytest.mark.every_release
def test_messages_that_have_nowhere_to_go(lab, broker, exporter, watch):
    broker.consumer("orders").close()
    broker.consumer("stale").close()
    watch.minutes(1)
    broker.dead_letter("orders", 2)
    broker.send("stale", 20, ttl_ms=1)
    broker.send("picky", 3)
    broker.send_to_address("queueless")
    broker.send("nobody-listens", 3, "topic")
    exporter.wait_for("activemq_queue_expired_total", "stale", value=20)
    watch.minutes(4)

    metrics = exporter.scrape()
    assert metrics.get("activemq_queue_killed_total", "orders") == 2
    assert metrics.get("activemq_queue_dead_lettered_total", "orders") == 0
    assert watch.fired() == {
        Alert("ActiveMQFailedMessagesDropped", "orders"),
        Alert("ActiveMQMessagesExpiring", "stale"),
        Alert("ActiveMQMessagesUnrouted", "queueless"),
    }


def blocking(address, limit):
    policy = "<address-full-policy>BLOCK</address-full-policy>"
    return f'<address-setting match="{address}">{limit}{policy}</address-setting>'


@pytest.mark.heavy
@pytest.mark.xml(address_settings=blocking("few.#", "<max-size-messages>10</max-size-messages>"))
def test_an_address_that_blocks_at_a_number_of_messages(broker, exporter, watch):
    broker.send("few.roomy", 5)
    producer = broker.producer("few.full")
    producer.send(200, size=10_000, background=True)
    exporter.wait_for("activemq_address_full", "few.full", policy="block", value=1)
    watch.minutes(2)

    assert producer.counts()["sent"] < 200
    assert watch.fired() == {Alert("ActiveMQAddressFull", "few.full")}

    broker.consume("few.full", 200)
    exporter.wait_for("activemq_address_full", "few.full", value=None)


@pytest.mark.brokers("artemis-2.18")
@pytest.mark.xml(
    address_settings=blocking("block", "<max-size-bytes>1M</max-size-bytes>")
    + "".join(
        limited(policy, f"<address-full-policy>{policy.upper()}</address-full-policy>")
        for policy in ("drop", "fail")
    )
)
def test_full_addresses_on_a_release_that_gives_no_percentage(broker, exporter, watch):
    for address in ("drop", "fail"):
        broker.send(address, 50, size=100_000, tolerate_refusal=True)
    broker.send("roomy")
    broker.producer("block").send(50, size=100_000, background=True)
    exporter.wait_for("activemq_address_full", "block", value=1)
    watch.minutes(16)

    assert {a for a in watch.fired() if a.name != "ActiveMQMessagesTooOld"} == {
        Alert("ActiveMQAddressFull", name) for name in ("drop", "fail", "block")
    }


@pytest.mark.heavy
@pytest.mark.xml(
    address_settings='<address-setting match="orders">'
    "<dead-letter-address>late</dead-letter-address></address-setting>"
)
def test_dead_letters_stay_a_counter_as_a_dlq_comes_and_goes(broker, exporter):
    def dead_letters(killed):
        metrics = exporter.wait_for("activemq_queue_killed_total", "orders", value=killed)
        return metrics.get("activemq_queue_dead_lettered_total", "orders")

    broker.dead_letter("orders", 9)
    counts = [dead_letters(9)]
    broker.consumer("late").close()
    counts.append(dead_letters(9))
    broker.dead_letter("orders", 2)
    counts.append(dead_letters(11))
    broker.execute(broker.mbean, "destroyQueue(java.lang.String)", "late")
    counts.append(dead_letters(11))

    assert counts == [0, 0, 2, 2]


@pytest.mark.xml(
    memory="2M",
    address_settings="".join(
        f'<address-setting match="{policy}"><address-full-policy>{policy.upper()}'
        "</address-full-policy></address-setting>"
        for policy in ("drop", "fail", "block")
    ),
    addresses=anycast_queues(["drop", "fail", "block", "idle"]),
)
def test_when_the_whole_broker_is_full_so_are_its_empty_addresses(broker, exporter, watch):
    broker.send("paging", 40, size=100_000)
    broker.send("drop", 100)
    metrics = exporter.wait_for("activemq_address_full", "drop", value=1)
    watch.minutes(3)

    assert metrics.get("activemq_queue_messages", "drop") == 0
    assert {a.destination for a in watch.fired() if a.name == "ActiveMQAddressFull"} == {
        *("drop", "fail", "block")
    }


@pytest.mark.xml(
    addresses='<address name="live"><anycast><queue name="live" purge-on-no-consumers="true"/>'
    "</anycast></address>"
)
def test_a_purge_is_no_dead_letter(broker, exporter):
    def dead_letters(queue, killed):
        exporter.wait_for("activemq_queue_killed_total", queue, value=killed)
        counts = exporter.scrape().by("destination", "activemq_queue_dead_lettered_total")
        return {name: count for name, count in counts.items() if count}

    broker.send("purged", 500)
    consumer = broker.consumer("live", prefetch=1)
    broker.send("live", 20)
    exporter.scrape()
    broker.purge("purged")
    consumer.close()
    broker.dead_letter("orders", 2)

    assert dead_letters("live", 20) == {"orders": 2}
    broker.dead_letter("purged")
    assert dead_letters("purged", 501) == {"orders": 2, "purged": 1}
