"""On a large broker, searches whose answer hardly ever changes are made now and then."""

import time

import pytest

from amq_exporter.brokers import memory
from tests.fake.brokers import FakeArtemis
from tests.fake.fixtures import both_flavors
from tests.faults.fixtures import depths, reason

LINK = {
    "classic": "connector=networkConnectors,networkConnectorName=to-east",
    "artemis": 'component=bridges,name="to-east"',
}


@pytest.fixture(autouse=True)
def two_queues_are_many(monkeypatch, fake):
    monkeypatch.setattr(memory, "LARGE_QUEUES", 2)
    fake.queue("orders", 3)
    fake.queue("invoices")


@both_flavors
async def test_the_broker_is_looked_for_at_every_tenth_scrape(flavor, fake, exporter):
    for _ in range(21):
        assert depths(await exporter.scrape())["orders"] == 3
    assert sum(request["mbean"].endswith(":broker=*") for request in fake.requests) == 3


@both_flavors
async def test_a_first_link_shows_within_ten_scrapes_and_then_at_each(flavor, fake, exporter):
    for _ in range(2):
        await exporter.scrape()
    fake.add(f"{fake.mbean},{LINK[flavor]}", {"Connected": False})

    shown = [(await exporter.scrape()).get("activemq_link_up") == 0 for _ in range(12)]

    assert shown == [False] * 8 + [True] * 4


async def test_another_broker_at_the_address_is_found_after_one_failure(classic, server, exporter):
    for _ in range(2):
        await exporter.scrape()
    server.brokers = {"/console/jolokia/": FakeArtemis()}

    assert [reason(await exporter.scrape()) for _ in range(2)] == ["not_found", None]


async def test_lists_that_the_broker_refuses_are_replaced_by_patterns(
    classic, exporter, monkeypatch
):
    monkeypatch.setattr("amq_exporter.brokers.classic.rare_beans._COST_BY_NAME", 0)
    classic.bean["Topics"] = {".error": True, "error_type": "java.lang.SecurityException"}
    classic.topic("prices")
    classic.durable("prices", "shop", "ticker")
    for _ in range(3):
        metrics = await exporter.scrape()

    assert any("Topics" in request.get("attribute", ()) for request in classic.requests)
    assert metrics.get("activemq_durable_subscription_active", "prices") == 1
    assert metrics.get("activemq_topic_consumers", "prices") == 0
    assert not any(exporter.snapshot.collectors.values())


async def test_a_list_is_asked_for_whole_and_not_again_once_it_was_late(
    classic, server, exporter, monkeypatch
):
    monkeypatch.setattr("amq_exporter.brokers.classic.rare_beans._COST_BY_NAME", 0)
    classic.topic("prices")
    classic.bean["Topics"] = [{"objectName": name} for name in classic.beans if "=Topic" in name]
    for _ in range(2):
        assert (await exporter.scrape()).get("activemq_topic_consumers", "prices") == 0
    [listing] = [r for r in classic.requests if "Topics" in r.get("attribute", ())]
    assert listing["config"]["maxCollectionSize"] == "0"

    server.fail(500, only='"Topics"')
    found = [(await exporter.scrape()).get("activemq_topic_consumers", "prices") for _ in range(2)]
    assert found == [None, 0]


async def test_a_restart_with_another_store_is_noticed_at_once(classic, exporter):
    for _ in range(2):
        assert (await exporter.scrape()).get("activemq_broker_store_usage_ratio") == 0
    classic.remove(classic.store)
    classic.started_at = time.monotonic()

    assert (await exporter.scrape()).get("activemq_broker_store_usage_ratio") is None
