import pytest

from amq_exporter.brokers import browse_guard
from amq_exporter.brokers.browse_guard import BrowseGuard, Refusal
from amq_exporter.snapshot import Broker, Period, Queue, Usage

MB = 1 << 20
BUDGET = 4 * MB


def classic(memory=0.0):
    return Broker("classic", "b", memory=Usage(memory, 64 * MB))


def idle(name="q", **fields):
    """100 messages of 10 kB on disk."""
    on_disk = {"messages": 100, "stored_bytes": MB, "memory_bytes": 0, "cache_enabled": False}
    plain = {"consumers": 0, "prioritized": False, "spilling": False}
    return Queue(name, **(on_disk | plain | fields))


def verdicts(queues, broker=None, guard=None):
    guard = guard or BrowseGuard()
    guard.observe(queues)
    return [guard.admit(queue, broker or classic(), BUDGET) for queue in queues]


@pytest.mark.parametrize(
    ("fields", "refusal"),
    [
        ({}, None),
        ({"consumers": 1}, Refusal.DISPATCHING),
        ({"consumers": None}, Refusal.DISPATCHING),
        ({"dispatched": 3}, Refusal.DISPATCHING),
        ({"prioritized": True}, Refusal.PRIORITIES),
        ({"prioritized": None}, Refusal.PRIORITIES),
        ({"spilling": True}, Refusal.SPILLING),
        ({"spilling": None}, Refusal.UNKNOWN_SIZE),
        ({"stored_bytes": None, "average_message_bytes": 1100}, Refusal.UNKNOWN_SIZE),
        ({"cache_enabled": True, "memory_bytes": None}, Refusal.UNKNOWN_SIZE),
        ({"cache_enabled": True, "stored_bytes": None, "memory_bytes": MB}, None),
        ({"stored_bytes": 5 * MB}, Refusal.TOO_HEAVY),
        ({"stored_bytes": 0}, Refusal.TOO_HEAVY),
        ({"memory_limit_bytes": 2 * MB}, Refusal.MEMORY),
        # Light on average, but its first messages could be all of the 10 MB.
        ({"messages": 10_000, "stored_bytes": 10 * MB}, Refusal.TOO_HEAVY),
    ],
    ids=str,
)
def test_one_queue(fields, refusal):
    assert verdicts([idle(**fields)]) == [refusal]


def test_a_queue_is_browsed_once_it_has_been_seen_not_to_dispatch(monkeypatch):
    guard, now = BrowseGuard(), [0.0]
    monkeypatch.setattr(browse_guard.time, "monotonic", lambda: now[0])
    seen = []
    for dispatched in (1, 2, 2):
        now[0] += 30
        seen += verdicts([idle(dispatched=dispatched)], guard=guard)
    assert seen == [Refusal.DISPATCHING, Refusal.DISPATCHING, None]


def test_time_that_passes_after_a_read_is_not_quiet_time(monkeypatch):
    guard, queue, now = BrowseGuard(), idle(dispatched=1), [0.0]
    monkeypatch.setattr(browse_guard.time, "monotonic", lambda: now[0])
    guard.observe([queue], read=Period(0, 0.1))
    now[0] += 5
    assert guard.admit(queue, classic(), BUDGET) == Refusal.DISPATCHING
    guard.observe([queue], read=Period(0.2, 5))
    assert guard.admit(queue, classic(), BUDGET) == Refusal.DISPATCHING


def test_an_artemis_queue_of_unknown_size_is_refused():
    queues = [idle("known"), idle("unknown", stored_bytes=None)]
    assert verdicts(queues, Broker("artemis", "b")) == [None, Refusal.UNKNOWN_SIZE]


CACHED = {"cache_enabled": True, "memory_bytes": MB + 102_400}


@pytest.mark.parametrize(
    "fields",
    [
        {"stored_bytes": MB - 102_400},
        # The broker reads ahead, so more than one page counts.
        {"messages": 800, "stored_bytes": MB - 800 * 1024},
        CACHED | {"stored_bytes": 0},
        # The persistent messages of a deep queue do not offset the others.
        CACHED | {"messages": 4096, "stored_bytes": 8 * MB, "memory_bytes": 13 * MB},
    ],
    ids=str,
)
def test_the_budget_is_cumulative_and_returns_when_a_queue_empties(fields):
    guard, queues = BrowseGuard(), [idle(name, **fields) for name in "abcde"]
    for _ in range(2):
        assert verdicts(queues, guard=guard) == [None] * 4 + [Refusal.TOO_HEAVY]
    assert verdicts(queues[1:], guard=guard) == [None] * 4


def test_nothing_is_paged_into_a_broker_that_is_short_of_memory():
    queues = [idle("a"), idle("b"), idle("cached", cache_enabled=True)]
    assert verdicts(queues, classic(memory=0.28)) == [None, Refusal.MEMORY, None]


def test_a_queue_that_a_scrape_leaves_out_keeps_its_share():
    guard, admitted = BrowseGuard(), []
    for names in ("abcd", "efgh"):
        queues = [idle(name, stored_bytes=MB - 102_400) for name in names]
        guard.observe(queues, complete=False)
        admitted += [queue.name for queue in queues if not guard.admit(queue, classic(), BUDGET)]
    assert admitted == list("abcd")
