"""Stuck consumers, messages left behind and causes, against the fake."""

import itertools

import pytest

from amq_exporter import clock
from amq_exporter.brokers.dead_letter_routes import DeadLetterRoutes
from amq_exporter.history.left_behind import Retries, Unclaimed
from amq_exporter.history.readings import Reading
from amq_exporter.snapshot import Consumer, Queue

STUCK = "activemq_queue_stuck_consumer_age_seconds"
LEFT = "activemq_queue_left_behind_age_seconds"


@pytest.fixture
def exporter(exporter, monkeypatch):
    """Its scrapes are half a minute apart."""
    scrape, now = exporter.scrape, itertools.count(1000, 30)

    def later():
        moment = next(now)
        monkeypatch.setattr(clock, "at", lambda _: moment)
        return scrape()

    exporter.scrape = later
    return exporter


async def after(exporter, scrapes, change=lambda _: None):
    for number in range(scrapes):
        change(number)
        metrics = await exporter.scrape()
    return metrics


def cause(metrics):
    [found] = metrics.by("cause", "activemq_queue_cause_info")
    return found


async def test_a_consumers_clock_survives_a_failed_read_and_ends_with_a_completion(
    classic, server, exporter
):
    classic.queue("orders", 5, ConsumerCount=1, InFlightCount=5)
    consumer = classic.consumer("orders", DispatchedQueueSize=5)
    first = (await after(exporter, 2)).get(STUCK, "orders")
    server.fail(500, only="DequeueCounter")
    assert (await exporter.scrape()).get(STUCK, "orders") is None
    server.heal()
    assert (await exporter.scrape()).get(STUCK, "orders") > first > 0
    consumer["DequeueCounter"] += 1
    assert (await exporter.scrape()).get(STUCK, "orders") == 0


async def test_an_acknowledgement_that_is_not_committed_is_no_progress(artemis, exporter):
    artemis.queue("orders", 50, ConsumerCount=1, DeliveringCount=50)
    row = artemis.consumer("orders")

    def acknowledge(number):
        row.update(messagesAcknowledged=number + 1, messagesAcknowledgedAwaitingCommit=number + 1)

    assert (await after(exporter, 3, acknowledge)).get(STUCK, "orders") > 0


async def test_a_hung_consumer_whose_buffer_fills_between_two_reads_is_not_retrying(
    artemis, exporter
):
    queue = artemis.queue("orders", 1, ConsumerCount=1)
    row = artemis.consumer("orders")

    def fill(number):
        held = 100 * (number + 1)
        queue.update(MessageCount=held, MessagesAdded=held, DeliveringCount=held)
        later = held + 10 * number
        row.update(messagesDelivered=later, messagesInTransit=later)

    assert cause(await after(exporter, 6, fill)) == "all consumers hung"


def retried(depths, departed, repeats, seconds=30):
    """Both counts are for each read."""
    retries, step = Retries(), Reading(seconds, departed=departed)
    for number, depth in enumerate(depths):
        latest = Reading(seconds * number, redispatched=repeats * number)
        retries.seconds(Queue("orders", messages=depth), None, latest, step)
    return retries


@pytest.mark.parametrize(("depths", "left"), [([1, 1, 2, 1], True), ([3, 1, 4, 2], False)])
def test_a_depth_that_varies_is_no_floor(depths, left):
    assert retried(depths * 3, departed=100, repeats=20).leave_some_behind == left


@pytest.mark.parametrize(("repeats", "left"), [(4, False), (40, True)])
def test_two_glances_show_a_floor_only_if_retries_dwarf_the_traffic(repeats, left):
    assert retried([1, 1], departed=10, repeats=repeats, seconds=10).leave_some_behind == left


@pytest.mark.parametrize(("idle_share", "unclaimed"), [(2, True), (0, False)])
def test_messages_are_unclaimed_once_each_busy_consumer_has_had_room(idle_share, unclaimed):
    spell, queue = Unclaimed(), Queue("orders", messages=7, inflight=2)
    for number in range(9):
        consumers = [
            Consumer(
                f"{n}", "app", 1, number, selective=True, has_room=(n + number) % 3 < idle_share
            )
            for n in range(3)
        ]
        seconds = spell.seconds(queue, consumers, 30 * number)

    assert seconds == (240 if unclaimed else None)


@pytest.mark.parametrize(("depths", "left_behind"), [([1, 1, 2, 1], True), ([50] * 4, False)])
async def test_retries_beside_traffic_count_only_on_a_small_floor(
    artemis, exporter, depths, left_behind
):
    queue = artemis.queue("orders", 1, ConsumerCount=1)
    artemis.consumer("orders")

    def half_a_minute(number):
        done, depth = 100 * number, depths[number % 4]
        queue.update(MessagesAcknowledged=done, AcknowledgeAttempts=done + 20 * number)
        queue.update(MessageCount=depth, MessagesAdded=done + depth)

    metrics = await after(exporter, 12, half_a_minute)
    assert bool(metrics.get(LEFT, "orders")) == left_behind
    assert cause(metrics) == ("retrying" if left_behind else "too slow")


@pytest.mark.parametrize(
    ("held", "expected"), [(0, "nothing that the consumers will take"), (10, "too slow")]
)
async def test_a_selector_is_to_blame_only_if_its_consumer_has_room(
    classic, exporter, held, expected
):
    queue = classic.queue("orders", 30, ConsumerCount=1, InFlightCount=held)
    consumer = classic.consumer(
        "orders", Selector="a = 1", PrefetchSize=10, DispatchedQueueSize=held
    )

    def flow(number):
        queue.update(
            EnqueueCount=30 + 99 * number,
            DequeueCount=99 * number,
            DispatchCount=99 * number + held,
        )
        consumer["DequeueCounter"] = 99 * number

    assert cause(await after(exporter, 5, flow)) == expected


async def test_consumers_that_get_nothing_for_lack_of_memory_have_no_known_cause(classic, exporter):
    classic.queue("orders", 30, ConsumerCount=1, CacheEnabled=False, StoreMessageSize=90_000)
    classic.consumer("orders")
    classic.bean["MemoryPercentUsage"] = 100
    assert cause(await after(exporter, 3)) == "unknown"


async def test_replacements_are_counted_on_ring_and_last_value_queues_alone(artemis, exporter):
    artemis.queue("ring", 20, MessagesAdded=50, RingSize=20)
    artemis.queue("latest", 1, MessagesAdded=5, LastValueKey="k")
    artemis.queue("plain", 1, MessagesAdded=2)
    replaced = (await exporter.scrape()).by("destination", "activemq_queue_replaced_total")
    assert replaced == {"ring": 30, "latest": 4}


@pytest.mark.parametrize(
    ("dlqs", "routes"),
    [
        (["ActiveMQ.DLQ"], ["ActiveMQ.DLQ"] * 2),
        (["ActiveMQ.DLQ", "DLQ.eu.orders"], ["ActiveMQ.DLQ", "DLQ.eu.orders"]),
        (
            ["orders.DLQ", "ActiveMQ.DLQ.Queue.eu.orders"],
            ["orders.DLQ", "ActiveMQ.DLQ.Queue.eu.orders"],
        ),
        (["ActiveMQ.DLQ", "DLQ.shared"], [None, None]),
    ],
)
def test_a_source_gets_its_own_dlq_or_the_one_shared_or_none(dlqs, routes):
    sources = ["orders", "eu.orders"]
    assert list(map(DeadLetterRoutes(list(map(Queue, dlqs)), sources).of, sources)) == routes


@pytest.mark.parametrize(("every", "seconds"), [(1, 3570), (2, 3510), (1000, None)])
def test_retries_with_a_delay_longer_than_a_scrape_are_one_spell(every, seconds):
    retries = Retries()
    for step in range(120):
        latest = Reading(30 * step, redispatched=step // every)
        found = retries.seconds(Queue("q", messages=1), [], latest, Reading(30))
    assert found == seconds


async def test_a_queue_that_the_cap_has_displaced_returns_without_its_old_failures_as_new(
    classic, server, reader
):
    exporter = reader(server.address, max_destinations=1)
    classic.queue("orders", 0, EnqueueCount=50, DequeueCount=50, ExpiredCount=50)
    busier = classic.queue("busier", 9)
    kept = []
    for messages in (9, 9, 0):
        busier.update(QueueSize=messages)
        if not messages:
            classic.queue("orders", 1, EnqueueCount=51, DequeueCount=50, ExpiredCount=50)
        await exporter.scrape()
        kept += [queue.name for queue in exporter.snapshot.queues]

    assert kept == ["busier", "busier", "orders"]
    assert not [verdict for verdict in exporter.snapshot.verdicts if verdict.broken]
