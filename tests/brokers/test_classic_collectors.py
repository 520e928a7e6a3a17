"""Each Classic collector, against the fake."""

import json

import pytest

from tests.faults.fixtures import depths, failed_collectors

SPILLED = {"CacheEnabled": False} | dict.fromkeys(
    ["MinMessageSize", "AverageMessageSize", "MaxMessageSize"], 101_024
)


async def test_queues(classic, exporter):
    classic.queue("orders", 3, TotalBlockedTime=1500)
    classic.queue("a_b", Name="a:b", DLQ=True)
    classic.queue("orders.DLQ")
    classic.bean["TotalQueuesCount"] = 4

    metrics = await exporter.scrape()

    assert depths(metrics) == {"orders": 3, "a:b": 0, "orders.DLQ": 0}
    assert metrics.by("destination", "activemq_queue_dlq") == {
        "orders": 0,
        "a:b": 1,
        "orders.DLQ": 1,
    }
    assert metrics.get("activemq_queue_blocked_seconds_total", "orders") == 1.5
    assert metrics.get("activemq_destinations_omitted", reason="hidden") == 1
    assert failed_collectors(metrics) == set()


@pytest.mark.parametrize(
    ("state", "spilling"),
    [
        ({}, 1),
        ({"CacheEnabled": True}, 1),
        ({"CacheEnabled": True, "InFlightCount": 400}, 0),
        ({"MemoryUsageByteCount": 400 * 101_024}, 0),
        ({"StoreMessageSize": 400 * 100_200}, 0),
        ({"StoreMessageSize": 10 * 100_200, "MemoryUsageByteCount": 10 * 101_024}, 1),
        ({"StoreMessageSize": -1}, None),
    ],
    ids=str,
)
async def test_a_spill_is_what_is_neither_in_memory_nor_stored(classic, exporter, state, spilling):
    classic.queue("ticks", 400, **SPILLED | state)
    assert (await exporter.scrape()).get("activemq_queue_spilling", "ticks") == spilling


async def test_a_spill_of_large_messages_on_a_queue_that_had_many_small_ones(
    classic, server, exporter
):
    """Only what has arrived since an earlier scrape shows it, so that must outlive a failure."""
    sizes = {"MinMessageSize": 1100, "AverageMessageSize": 1100, "MaxMessageSize": 1100}
    queue = classic.queue("ticks", EnqueueCount=10_000, DequeueCount=10_000, **sizes)
    await exporter.scrape()
    server.fail(500, only="QueueSize")
    await exporter.scrape()
    server.heal()
    average = (10_000 * 1100 + 400 * 101_024) // 10_400
    queue.update(QueueSize=400, EnqueueCount=10_400, StoreMessageSize=1_000_000, CacheEnabled=False)
    queue.update(AverageMessageSize=average, MaxMessageSize=101_024)

    assert (await exporter.scrape()).get("activemq_queue_spilling", "ticks") == 1


async def test_topics_leave_out_advisories(classic, exporter):
    classic.topic("prices", EnqueueCount=7)
    metrics = await exporter.scrape()
    assert metrics.by("destination", "activemq_topic_enqueued_total") == {"prices": 7}


async def test_temporary(classic, exporter):
    classic.topic("ID_1", "TempQueue", QueueSize=2)
    classic.consumer("ID_1", "TempQueue")
    classic.topic("ID_2", "TempTopic")
    metrics = await exporter.scrape()
    assert metrics.by("kind", "activemq_temporary_destinations") == {"queue": 1, "topic": 1}
    assert metrics.get("activemq_temporary_messages") == 2


async def test_dead_letters_need_advisories(classic, exporter):
    for name in ("orders", "quiet"):
        classic.queue(name)
    classic.topic("ActiveMQ.Advisory.MessageDLQd.Queue.orders", EnqueueCount=4)
    name = "activemq_queue_dead_lettered_total"
    assert (await exporter.scrape()).by("destination", name) == {"orders": 4, "quiet": 0}
    classic.remove(classic.advisory)
    assert (await exporter.scrape()).by("destination", name) == {}


async def test_consumers(classic, exporter):
    classic.queue("orders", 30, ConsumerCount=2)
    classic.consumer("orders", client="a", PrefetchSize=10, DispatchedQueueSize=10)
    classic.consumer("orders", client="b", PrefetchSize=30, SlowConsumer=True)
    metrics = await exporter.scrape()
    assert metrics.get("activemq_queue_prefetch_saturation_ratio", "orders") == 0.25
    assert metrics.get("activemq_queue_slow_consumers", "orders") == 1


async def test_discards_add_up_over_subscribers_that_come_and_go(classic, exporter):
    async def discarded():
        return (await exporter.scrape()).get("activemq_topic_discarded_total", "prices")

    classic.topic("prices")
    first = classic.consumer("prices", "Topic", "a", DiscardedCount=500)
    assert await discarded() == 500
    classic.remove(first)
    classic.consumer("prices", "Topic", "b", DiscardedCount=20)
    assert [await discarded(), await discarded()] == [520, 520]


async def test_durable(classic, exporter):
    classic.durable("prices", "shop", "on", PendingQueueSize=5, DispatchedQueueSize=2)
    classic.durable("prices", "shop", "off", PendingQueueSize=9, Active=False)
    metrics = await exporter.scrape()
    pending = metrics.by("subscription", "activemq_durable_subscription_pending_messages")
    assert pending == {"on": 7, "off": 9}


async def test_producers(classic, exporter):
    for name in ("full", "free"):
        classic.queue(name)
        classic.producer(name, ProducerBlocked=name == "full")
    metrics = await exporter.scrape()
    assert metrics.by("destination", "activemq_queue_blocked_producers") == {"full": 1, "free": 0}


@pytest.mark.parametrize(("in_cursor", "missing", "spilling"), [(0, 400, 0), (400, None, 1)])
async def test_cursors(classic, exporter, in_cursor, missing, spilling):
    classic.queue("ticks", 400, ConsumerCount=1, **SPILLED)
    classic.consumer("ticks")
    classic.operations["cursorSize"] = lambda _: in_cursor
    metrics = await exporter.scrape()
    assert metrics.get("activemq_queue_missing_messages", "ticks") == missing
    assert metrics.get("activemq_queue_spilling", "ticks") == spilling
    assert len(metrics.select("activemq_queue_oldest_message_age_seconds")) == spilling


@pytest.mark.parametrize(
    ("open_count", "newest", "cause", "age"),
    [
        (1, 90_000, "all consumers hung", 90),
        (2, 90_000, "all consumers hung", 90),
        (1, 0, "retrying", 0),
        # The small value may be another session's.
        (2, 0, "hung or retrying", None),
        (0, None, "hung or retrying", None),
    ],
)
async def test_transactions(classic, exporter, open_count, newest, cause, age):
    classic.queue("orders", 1, ConsumerCount=1, InFlightCount=1)
    classic.consumer("orders", client="app", DispatchedQueueSize=1)
    state = {"ActiveTransactionCount": open_count, "OldestActiveTransactionDuration": newest}
    classic.connection("app", **state)
    await exporter.scrape()

    metrics = await exporter.scrape()

    assert metrics.by("cause", "activemq_queue_cause_info") == {cause: 1}
    assert metrics.get("activemq_queue_oldest_transaction_age_seconds", "orders") == age
    assert exporter.snapshot.stuck_consumers[0].remote_address == "192.0.2.7:50000"


async def test_store(classic, exporter):
    timers = {"writeTime": {"count": 8, "totalTime": 2000}}
    classic.store.update(Data="[1, 2, 5]", Statistics=json.dumps(timers))
    metrics = await exporter.scrape()
    assert metrics.get("activemq_store_journal_files") == 3
    assert metrics.get("activemq_store_write_seconds_total") == 2
    assert metrics.get("activemq_store_reads_total") is None


async def test_connections(classic, exporter):
    classic.connector("openwire", 12)
    metrics = await exporter.scrape()
    assert metrics.by("connector", "activemq_connector_connections") == {"openwire": 12}


async def test_network(classic, exporter):
    for name in ("up", "down"):
        link = f"{classic.mbean},connector=networkConnectors,networkConnectorName={name}"
        classic.add(link, {})
    bridge = {"RemoteBrokerName": "peer", "DequeueCounter": 5, "ReceivedCounter": 0}
    classic.add(link.replace("down", "up") + ",networkBridge=tcp_1", bridge)
    metrics = await exporter.scrape()
    assert metrics.by("link", "activemq_link_up") == {"up": 1, "down": 0}
    assert metrics.by("peer", "activemq_link_forwarded_total") == {"peer": 5}
