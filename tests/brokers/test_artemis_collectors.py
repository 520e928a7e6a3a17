"""Each Artemis collector, against the fake."""

import json

import pytest

from tests.faults.fixtures import depths, failed_collectors, reason


async def test_queues_and_temporary(artemis, exporter):
    artemis.queue("orders", 3, MessagesAcknowledged=4, MessagesExpired=2, MessagesKilled=1)
    artemis.queue("reply", 2, Temporary=True)
    artemis.queue("$.artemis.internal.sf.a.b")
    artemis.queue("failed", address="DLQ")

    metrics = await exporter.scrape()

    assert metrics.by("destination", "activemq_queue_dlq") == {"orders": 0, "DLQ": 1, "failed": 1}
    assert metrics.get("activemq_queue_dequeued_total", "orders") == 7
    assert metrics.get("activemq_temporary_messages") == 2
    assert failed_collectors(metrics) == set()


@pytest.mark.parametrize(("address", "dead_letters"), [("DLQ", 5), ("nowhere", 0)])
async def test_dead_letters(artemis, exporter, address, dead_letters):
    artemis.queue("DLQ", 5)
    artemis.queue("orders", MessagesKilled=5, DeadLetterAddress=address)
    metrics = await exporter.scrape()
    assert metrics.get("activemq_queue_dead_lettered_total", "orders") == dead_letters


@pytest.mark.parametrize(("pages", "spilled"), [(2, 900), (0, 0)])
async def test_addresses(artemis, exporter, pages, spilled):
    artemis.queue("ticks", 10, PersistentSize=1000)
    artemis.address("ticks", Paging=True, NumberOfPages=pages, AddressSize=100)
    metrics = await exporter.scrape()
    assert metrics.get("activemq_address_pages", "ticks") == pages
    assert metrics.get("activemq_queue_spilled_bytes", "ticks") == spilled


async def test_topics_and_durable(artemis, exporter):
    artemis.queue(r"shop\\.eu.ticker", 4, "prices", "multicast")
    artemis.queue("audit", 1, "prices", "multicast", ConsumerCount=1)
    metrics = await exporter.scrape()
    assert metrics.by("destination", "activemq_topic_pending_messages") == {"prices": 5}
    assert metrics.by("client_id", "activemq_durable_subscription_active") == {"shop.eu": 0, "": 1}


@pytest.mark.parametrize(
    ("settings", "policies"),
    [
        ({"addressFullMessagePolicy": "DROP"}, {"drop": 1}),
        ({"addressFullMessagePolicy": "PAGE"}, {}),
        ({"pageLimitMessages": 10, "pageFullMessagePolicy": "FAIL"}, {"fail": 1}),
    ],
)
async def test_policies(artemis, exporter, settings, policies):
    artemis.queue("ticks", 10)
    artemis.address("ticks", Paging=True, NumberOfPages=1)
    artemis.address_settings = settings
    assert (await exporter.scrape()).by("policy", "activemq_address_full") == policies


async def test_a_lookup_of_policies_that_hangs_costs_only_the_policies(artemis, server, exporter):
    artemis.queue("ticks", 10, ConsumerCount=1)
    artemis.address("ticks", Paging=True, NumberOfPages=1)
    server.fail("hang", only="getAddressSettingsAsJSON")

    metrics = await exporter.scrape(2)

    assert (reason(metrics), failed_collectors(metrics)) == (None, {"policies"})
    assert depths(metrics)["ticks"] == 10
    assert metrics.get("activemq_queue_paused", "ticks") == 0


async def test_paused_is_asked_only_of_a_queue_that_stands_still(artemis, exporter):
    artemis.queue("still", 5, ConsumerCount=1, Paused=True)
    moving = artemis.queue("moving", 5, ConsumerCount=1)
    await exporter.scrape()
    moving["MessagesAcknowledged"] += 1
    assert (await exporter.scrape()).by("destination", "activemq_queue_paused") == {"still": 1}


async def test_network(artemis, exporter):
    artemis.add(f'{artemis.mbean},component=cluster-connections,name="c"', {})
    artemis.queue("$.artemis.internal.sf.c.peer", 6)
    artemis.queue("out", 2, ConsumerCount=1)
    artemis.add(f'{artemis.mbean},component=bridges,name="b"', {"QueueName": "out"})
    metrics = await exporter.scrape()
    assert metrics.by("link", "activemq_link_up") == {"c": 0, "b": 1}
    assert metrics.by("link", "activemq_link_pending_messages") == {"c": 6, "b": 2}


async def test_a_dead_letter_counts_once_its_dlq_shows_it(artemis, exporter):
    orders = artemis.queue("orders")
    await exporter.scrape()
    orders["MessagesKilled"] = 1
    assert (await exporter.scrape()).get("activemq_queue_dead_lettered_total", "orders") == 0
    next(bean for name, bean in artemis.beans.items() if 'queue="DLQ"' in name).update(
        MessageCount=1, MessagesAdded=1
    )
    assert (await exporter.scrape()).get("activemq_queue_dead_lettered_total", "orders") == 1


async def test_a_short_page_of_consumers_is_not_taken_for_the_last(artemis, exporter):
    artemis.queue("orders", 5, ConsumerCount=1)
    row = artemis.consumer("orders", filter="colour = 'red'")
    # The broker counts the consumers of closed sessions, and leaves out their rows.
    artemis.operations["listConsumers"] = lambda _, __, page, size: json.dumps(
        {"data": [row] if page == 2 else [], "count": size + 1}
    )
    await exporter.scrape()
    assert [queue.name for queue in exporter.snapshot.queues if queue.has_selector] == ["orders"]
