"""The fake against each real broker, with the same things staged on both."""

import asyncio
import json

import pytest

from amq_exporter.jolokia import objectname
from amq_exporter.jolokia.client import Client, Limits
from amq_exporter.jolokia.login import Login
from amq_exporter.jolokia.reads import Bulk, Exec, Read, ReadAll, Search
from tests.fake.agent import canonical
from tests.fake.brokers import FakeArtemis, FakeClassic
from tests.fake.server import FakeServer
from tests.lab.broker import PASSWORD, USER

pytestmark = pytest.mark.every_release

# Their values are made up by the broker or the client.
FREE_KEYS = {"clientId", "consumerId", "producerId", "instanceName", "connectionName", "name"}
AGREEING = (
    "activemq_queue_messages",
    "activemq_queue_enqueued_total",
    "activemq_queue_consumers",
    "activemq_queue_dead_lettered_total",
    "activemq_queue_dlq",
    "activemq_queue_spilling",
    "activemq_topic_consumers",
    "activemq_durable_subscription_active",
)


def stage(broker):
    broker.producer("orders").send(3)
    broker.consumer("idle")
    broker.consumer("prices", "topic", durable="ticker", client_id="shop")
    if broker.flavor == "artemis":
        fake = FakeArtemis()
        fake.queue("ExpiryQueue")
        fake.queue("shop.ticker", address="prices", routing="multicast", ConsumerCount=1)
    else:
        broker.consumer("news", "topic")
        fake = FakeClassic()
        fake.connector("openwire", 4)
        fake.connection("shop")
        fake.producer("orders")
        fake.consumer("idle")
        for name in ("prices", "news"):
            fake.topic(name, ConsumerCount=1)
        fake.durable("prices", "shop", "ticker")
        fake.consumer("news", "Topic")
    fake.queue("orders", 3)
    fake.queue("idle", ConsumerCount=1)
    return fake


def kind(value):
    return "number" if type(value) in (int, float) else type(value).__name__


def pattern_for(name):
    keys = objectname.properties(name)
    values = (f"{key}={'*' if key in FREE_KEYS else value}" for key, value in keys.items())
    return f"{name.partition(':')[0]}:{','.join(values)}"


async def answers(url, broker):
    """To requests that show each rule of the protocol, with names in one spelling."""
    queue, every = broker.queue_mbean("orders"), broker.queue_mbean("*").replace('"*"', "*")
    client = Client(Login(USER, lambda: PASSWORD), Limits(1 << 20, 1, asyncio.Semaphore()))
    client.url, client.origin = url, "http://localhost"
    bulk = Bulk(client)
    try:
        found = await bulk.bulk(
            Search(broker.queue_mbean("i*")),
            Search(broker.queue_mbean("none*")),
            Read(queue, ["ConsumerCount", "NoSuchAttribute"]),
            Read(queue, ["NoSuchAttribute"]),
            Read(broker.queue_mbean("none"), ["ConsumerCount"]),
            ReadAll(broker.queue_mbean("i*"), ["ConsumerCount", "NoSuchAttribute"]),
            ReadAll(broker.queue_mbean("i*") + ",*", ["ConsumerCount"]),
            ReadAll(broker.queue_mbean("none*"), ["ConsumerCount"]),
            ReadAll(every, ["NoSuchAttribute"]),
            Exec(broker.queue_mbean("none"), "cursorSize"),
        )
    finally:
        await client.close()
    found[0] = [canonical(name) for name in found[0]]
    for index in (5, 6):
        found[index] = {canonical(name): bean for name, bean in found[index].items()}
    return found, bulk.problem


async def test_the_fake_answers_as_the_broker_does(lab, reader):
    broker = lab.broker()
    fake = stage(broker)
    server = lab.own(FakeServer(fake))

    for name, bean in fake.beans.items():
        assert broker.jolokia(type="search", mbean=pattern_for(name)), name
        if bean:
            real = broker.read(pattern_for(name), list(bean))
            candidates = real.values() if "*" in pattern_for(name) else [real]
            kinds = [{key: kind(value) for key, value in each.items()} for each in candidates]
            assert {key: kind(value) for key, value in bean.items()} in kinds, name

    if broker.flavor == "artemis":
        options = json.dumps({"field": "", "operation": "", "value": ""})
        [row] = json.loads(broker.execute(broker.mbean, "listConsumers", options, 2, 1))["data"]
        assert fake.consumer("other").keys() <= row.keys()
    assert await answers(f"{server.url}/api/jolokia/", broker) == await answers(broker.url, broker)

    real, faked = [await reader(each.address).scrape() for each in (broker, server)]
    for metric in AGREEING:
        assert faked.by("destination", metric) == real.by("destination", metric) != {}, metric
    success = "activemq_scrape_collector_success"
    assert faked.by("collector", success) == real.by("collector", success)
