"""Ages from counters, against a simulated queue that knows when each message arrived."""

import random
import tracemalloc
from collections import deque

import pytest

from amq_exporter.history.ages import AgeHistory
from amq_exporter.snapshot import Period, Queue

WEEK = 7 * 86400


class Simulation:
    def __init__(self):
        self.now = 1000.0
        self.held = deque()
        self.enqueued = self.dequeued = self.attempt = 0
        self.history = AgeHistory()

    def send(self, count=1):
        self.held += [self.now] * count
        self.enqueued += count

    def take(self, count=1, newest=False):
        for _ in range(min(count, len(self.held))):
            self.held.pop() if newest else self.held.popleft()
            self.dequeued += 1

    def reset(self):
        self.enqueued = self.dequeued = 0

    def fail(self):
        self.attempt += 1

    def scrape(self, **fields):
        """The age, whether it is partial, and the truth."""
        counts = {"messages": len(self.held), "enqueued": self.enqueued, "dequeued": self.dequeued}
        queue = Queue("q", **{**counts, "consumers": 1, "inflight": 1, **fields})
        self.attempt += 1
        self.history.record([queue], Period(self.now, self.now), self.attempt, bool)
        truth = self.now - self.held[0] if self.held else None
        return queue.oldest_message_age_seconds, queue.oldest_message_age_partial, truth


@pytest.fixture
def queue():
    simulation = Simulation()
    assert simulation.scrape() == (None, None, None)
    return simulation


@pytest.mark.parametrize("pauses", [[30], [1, 29], [15], [300]], ids=str)
def test_a_week_in_order_is_within_an_interval_or_a_tenth(queue, pauses):
    chance = random.Random(1)
    for step in range(min(WEEK // sum(pauses) * len(pauses), 25_000)):
        pause = pauses[step % len(pauses)]
        queue.now += pause / 2
        queue.send(chance.choice([0, 1, 5]) + (step == 0))
        queue.take(chance.random() < 0.3 and len(queue.held) > 20)
        queue.now += pause / 2
        age, partial, truth = queue.scrape()
        assert truth - max(max(pauses), truth / 10) - 0.1 <= age <= truth
        assert not partial


@pytest.mark.parametrize("seed", range(20))
def test_whatever_happens_it_never_overstates_and_owns_up_to_understating(queue, seed):
    chance = random.Random(seed)
    queue.send(500)
    queue.take(500)
    for _ in range(1500):
        for _ in range(3):
            queue.now += 10
            queue.send(chance.choice([0, 0, 1, 4]))
            queue.take(chance.choice([0, 0, 1, 3]))
        event = chance.random()
        if event < 0.003:
            queue.take(len(queue.held))
        elif event < 0.006 and queue.enqueued > 200:
            queue.reset()
        elif event < 0.009:
            queue.history = AgeHistory()
        elif event < 0.02:
            queue.now += 600
        if chance.random() < 0.2:
            queue.fail()
            continue
        age, partial, truth = queue.scrape()
        if truth is None:
            assert age is None
        else:
            assert age <= truth
            assert partial or truth - age <= max(60, truth / 10) + 0.1


def test_a_message_from_a_blind_spell_is_partial_until_that_is_a_tenth_of_its_age(queue):
    queue.now += 1
    queue.send()
    for _ in range(10):
        queue.now += 30
        queue.fail()
    assert queue.scrape() == (0, True, 300)
    for _ in range(100):
        queue.now += 30
        age, partial, _ = queue.scrape()
    assert (round(age), partial) == (3000, None)


def test_a_reset_that_the_counters_have_outrun_is_noticed(queue):
    queue.send(5)
    queue.scrape()
    queue.now += 30
    queue.scrape()
    queue.now += 29
    queue.take(1)
    queue.reset()
    queue.send(9)
    queue.take(4)
    queue.now += 1

    assert queue.scrape() == (0, True, 1)


def test_a_message_that_arrives_between_two_attributes_is_not_old(queue):
    queue.send()
    queue.scrape()
    queue.now += 30
    queue.take()
    queue.send()

    assert queue.scrape(enqueued=1)[0] == 0


def test_counters_that_cannot_be_read_once_lose_no_history(queue):
    queue.send()
    queue.scrape()
    queue.now += 30
    assert queue.scrape(enqueued=None)[0] is None
    queue.now += 30

    assert queue.scrape() == (60, None, 60)


@pytest.mark.parametrize(
    "state", [{"consumers": 2}, {"inflight": 0}, {"prioritized": True}, {"scheduled": 1}], ids=str
)
def test_overtaking_makes_it_partial_until_the_queue_is_empty(queue, state):
    queue.send(10)
    assert not queue.scrape(**state)[1]
    queue.send()
    queue.take(newest=True)
    assert queue.scrape(**state)[1]
    assert queue.scrape()[1]
    queue.take(10)
    queue.scrape()
    queue.send()
    assert not queue.scrape()[1]


def history_bytes(queues, interval):
    """After a week in which every queue grew at every scrape."""
    history = AgeHistory()
    backlogs = [Queue(f"application.orders.{number:06}", dequeued=0) for number in range(queues)]
    tracemalloc.start()
    try:
        for step in range(WEEK // interval):
            for queue in backlogs:
                queue.messages = queue.enqueued = 1000 * (step + 1)
            history.record(backlogs, Period(step * interval, step * interval), step, bool)
        return tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()


def test_a_week_of_history_takes_under_2500_bytes_a_queue():
    assert 1000 < history_bytes(2, 30) - history_bytes(1, 30) < 2500


def test_a_reset_under_heavy_new_traffic_is_noticed(queue):
    queue.send(5)
    queue.scrape()
    queue.now += 3600
    queue.scrape()
    queue.send()
    queue.take(3)
    queue.reset()
    queue.send(50)
    queue.take(2)
    queue.now += 20

    assert queue.scrape() == (0, True, 20)


def scrape_without_it(queue):
    queue.now += 30
    queue.attempt += 1
    queue.history.record([], Period(queue.now, queue.now), queue.attempt, bool)
    queue.now += 30


def test_a_backlog_that_goes_missing_for_a_scrape_does_not_pass_for_new(queue):
    queue.send(5)
    queue.scrape()
    scrape_without_it(queue)
    assert queue.scrape() == (0, True, 60)


@pytest.mark.parametrize("recovered", [False, True])
def test_a_queue_that_appears_is_new_unless_its_messages_predate_its_counters(queue, recovered):
    scrape_without_it(queue)
    queue.send(5)
    if recovered:
        queue.reset()
    assert queue.scrape()[1] == (recovered or None)


def test_a_queue_that_was_seen_empty_is_whole_whatever_it_once_inherited(queue):
    queue.send(5)
    queue.reset()
    queue.take(5)
    queue.scrape()
    queue.send()
    assert queue.scrape() == (0, None, 0)


@pytest.mark.parametrize("skew", [-1, 1])
def test_one_skewed_read_loses_no_history(queue, skew):
    queue.send(5)
    queue.reset()
    queue.scrape()
    queue.now += 3600
    assert queue.scrape(messages=5 + skew)[0] == 0
    queue.now += 30
    assert queue.scrape()[0] == 3630


def test_what_a_reset_has_ended_does_not_come_back(queue):
    queue.send(5)
    queue.scrape()
    queue.now += 3600
    queue.take(4)
    queue.reset()
    queue.send(9)
    queue.take(4)
    for _ in range(3):
        age, _, truth = queue.scrape()
        assert age == truth
        queue.now += 30
