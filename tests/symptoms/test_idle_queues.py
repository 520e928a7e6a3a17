"""An idle queue that has not changed is only compared with its last read, to the same effect."""

import random

import pytest
from msgspec import structs

from amq_exporter.history.broker import History
from amq_exporter.history.past import Past
from amq_exporter.snapshot import Broker, Consumer, Period, Queue, Snapshot, Usage

CHANGES = {
    "messages": (0, 0, 0, 2),
    "enqueued": (0, 5, None),
    "dequeued": (0, 5),
    "consumers": (0, 1),
    "producers": (0, 1),
    "blocked_producers": (0, 0, 1, None),
    "dead_lettered": (0, 3, None),
    "dlq": (False, False, True),
    "broker_id": (1, 2),
    "acknowledge_attempts": (0, 5),
}


def recorded(seed):
    """Every queue and its past after each read, with rare changes, restarts and full stores."""
    chance, history, states, restarts = random.Random(seed), History(), [], 0
    queues = [
        Queue(f"q{number}", **{field: values[0] for field, values in CHANGES.items()})
        for number in range(10)
    ]
    for attempt in range(400):
        now = 1000 + 120 * attempt
        for queue in queues:
            if chance.random() < 0.05:
                field = chance.choice(list(CHANGES))
                setattr(queue, field, chance.choice(CHANGES[field]))
        restarts += chance.random() < 0.01
        temp = Usage(1 if chance.random() < 0.02 else 0)
        # This consumer stays for 40 reads at a time, which is long enough for q0 to count as idle.
        consumers = [Consumer("c", "app", 0, 0, False, True, uncommitted=5)]
        snapshot = Snapshot(
            "b",
            now,
            broker=Broker("classic", "b", uptime_seconds=10, temp=temp),
            queues=[structs.replace(queue) for queue in queues if chance.random() > 0.01],
            queues_read=Period(now, now),
            known_consumers={"q0": consumers} if attempt % 80 >= 40 else {},
            collectors={"age": None, "progress": None},
        )
        history.record(snapshot, now, attempt, restarts, lambda _: True, None)
        for queue in snapshot.queues:
            past = history.queues[queue.name]
            latest = past.readings and past.readings.latest
            rest = structs.asdict(past) | {"readings": None, "idle_queue": None}
            states.append((repr(queue), latest, repr(rest)))
    return states


@pytest.mark.parametrize("seed", range(3))
def test_comparing_an_idle_queue_gives_what_recording_it_would(seed, monkeypatch):
    compare, skipped = Past.record_if_still_idle, []

    def counting(*arguments):
        skipped.append(compare(*arguments))
        return skipped[-1]

    monkeypatch.setattr(Past, "record_if_still_idle", counting)
    quickly = recorded(seed)
    monkeypatch.setattr(Past, "record_if_still_idle", lambda *_: False)

    assert quickly == recorded(seed)
    assert sum(skipped) > len(skipped) / 10
