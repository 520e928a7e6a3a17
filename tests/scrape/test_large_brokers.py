"""Requests are bounded, and a slow link or a full heap costs freshness and never truth."""

import asyncio

import pytest

from amq_exporter.jolokia import paced_reads
from tests.fake.brokers import MB
from tests.fake.fixtures import both_flavors
from tests.faults.fixtures import failed_collectors, reason
from tests.lab.processes import wait_until

DEPTH = {"classic": "QueueSize", "artemis": "MessageCount"}
ENQUEUED = {"classic": "EnqueueCount", "artemis": "MessagesAdded"}
# Slows a link and lengthens its deadline alike, so that a busy processor decides nothing.
STRETCH = 3


async def scrape(exporter, seconds=30):
    return (await exporter.source.read(seconds))[0]


def many(fake, count, messages=0):
    names = [f"app.orders.{number}" for number in range(count)]
    return {name: fake.queue(name, messages) for name in names}


def ours(snapshot):
    return {queue.name: queue for queue in snapshot.queues if queue.name != "DLQ"}


@both_flavors
@pytest.mark.parametrize(
    "speed",
    [400_000, pytest.param(60_000, marks=pytest.mark.lengthy)],
    ids=["slow", "slower than a listing"],
)
async def test_behind_a_slow_link_every_queue_gets_its_turn(
    flavor, fake, server, reader, speed, monkeypatch
):
    monkeypatch.setattr(paced_reads, "_SLOW_SECONDS", 0.1 * STRETCH)
    queues, seen, flagged = many(fake, 1000 if speed > 100_000 else 400, messages=1), set(), 0
    server.bytes_per_second = speed / STRETCH
    exporter = reader(server.address, critical=r"app\.orders\.399")
    for depth in range(2, 60):
        for queue in queues.values():
            queue[DEPTH[flavor]] = queue[ENQUEUED[flavor]] = depth
        snapshot = await scrape(exporter, 0.8 * STRETCH)

        found = ours(snapshot)
        assert all(q.messages == depth and q.enqueued in (depth, None) for q in found.values())
        whole = {name for name, queue in found.items() if queue.enqueued}
        assert snapshot.up or depth < 5
        if snapshot.up and len(whole) < len(queues):
            assert snapshot.collectors["queues"]
            assert snapshot.omitted["deadline"] == len(fake_queues(fake)) - len(snapshot.queues)
            assert "app.orders.399" in whole
            flagged += 1
        seen |= whole
        if len(seen) == len(queues):
            break
    assert (len(seen), flagged > 0) == (len(queues), True)


@both_flavors
async def test_a_broker_with_time_for_few_requests_is_up_from_the_first_scrape(
    flavor, fake, server, exporter
):
    many(fake, 20)
    server.latency = 0.3
    for _ in range(2):
        assert len(ours(await scrape(exporter, 1.6))) == 20
        await asyncio.to_thread(wait_until, lambda: not exporter.source.traffic.in_flight, "quiet")


async def test_a_small_brokers_listing_is_not_reused_if_it_came_in_time(
    classic, exporter, monkeypatch
):
    monkeypatch.setattr(paced_reads, "_SLOW_SECONDS", 0)
    monkeypatch.setattr(paced_reads, "_SLOW_SHARE", 0)
    monkeypatch.setattr(paced_reads, "_REUSE_FACTOR", 10**6)
    await scrape(exporter)
    classic.topic("new")

    snapshot = await scrape(exporter)

    assert [topic.name for topic in snapshot.topics] == ["new"]
    assert not any(snapshot.collectors.values())


async def test_a_critical_topic_is_read_before_the_others(classic, server, reader):
    for number in range(100):
        classic.topic(f"devices.{number}")

    await scrape(reader(server.address, critical=r"devices\.77"))

    read = [each["mbean"] for each in classic.requests if "Name=devices." in each["mbean"]]
    assert "devices.77" in read[0]


def fake_queues(fake):
    return [bean for bean in fake.beans.values() if "Paused" in bean]


@pytest.mark.heavy
async def test_idle_queues_behind_a_slow_link_end_up_whole_at_every_scrape(
    classic, server, exporter
):
    many(classic, 1500)
    server.bytes_per_second = 600_000 / STRETCH

    counts = []
    while counts[-2:] != [1500, 1500] and len(counts) < 30:
        snapshot = await scrape(exporter, STRETCH)
        counts.append(len(snapshot.queues))

    assert 0 < counts[0] < counts[-1] == 1500
    assert snapshot.collectors["queues"] is None


@both_flavors
async def test_replies_stay_within_the_limit_and_nothing_is_lost(flavor, fake, server, reader):
    exporter = reader(server.address, max_reply_bytes=300_000)
    await scrape(exporter)
    # It has grown since the exporter learnt its size.
    queues = many(fake, 1000, messages=2)
    if flavor == "classic":
        for name, queue in queues.items():
            queue["ConsumerCount"] = 1
            fake.consumer(name)
    await scrape(exporter)
    server.reply_sizes.clear()

    snapshot = await scrape(exporter)

    assert not any(snapshot.collectors.values())
    assert [queue.messages for queue in ours(snapshot).values()] == [2] * 1000
    assert all(q.prefetch_capacity or q.spilling is False for q in snapshot.queues)
    assert max(server.reply_sizes) < 200_000 < sum(server.reply_sizes) / 3


async def test_the_less_heap_is_free_the_smaller_the_replies(classic, server, exporter):
    many(classic, 1500, messages=1)
    largest = []
    for size in (1024 * MB, 128 * MB):
        classic.fill_heap(0.89, size)
        server.reply_sizes.clear()
        assert len((await scrape(exporter)).queues) == 1500
        largest.append(max(server.reply_sizes))
    assert largest[0] > 800_000 > 300_000 > largest[1]


@both_flavors
async def test_a_nearly_full_heap_leaves_the_brokers_and_the_jvms_figures(
    flavor, fake, server, exporter
):
    many(fake, 3)
    fake.fill_heap(0.94)

    metrics = await exporter.scrape()

    assert (reason(metrics), metrics.get("activemq_scrape_heap_pressure")) == (None, 1)
    assert metrics.get("activemq_jvm_heap_after_gc_bytes")
    assert metrics.get("activemq_broker_memory_limit_bytes")
    assert "queues" in failed_collectors(metrics)
    assert "heap is 94% full" in exporter.snapshot.collectors["queues"]
    assert not [request for request in fake.requests if "ConsumerCount" in str(request)]

    server.fail(500, only="MemoryPool")
    assert (await exporter.scrape()).get("activemq_scrape_heap_pressure") == 1
    server.heal()
    fake.fill_heap(0.94, size=8192 * MB)
    metrics = await exporter.scrape()
    assert (metrics.get("activemq_scrape_heap_pressure"), failed_collectors(metrics)) == (0, set())
