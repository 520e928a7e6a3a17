"""Which queues are idle, so that lean mode can leave most of their series out."""

from operator import attrgetter
from typing import NamedTuple

from amq_exporter.snapshot import Queue, Snapshot

# A queue keeps its series for this long after a change, which is longer than any alert looks back.
ACTIVE_SECONDS = 20 * 60

_figures = attrgetter(
    "consumers",
    "enqueued",
    "dispatched",
    "dequeued",
    "expired",
    "dead_lettered",
    "redelivered",
    "refused",
    "acknowledge_attempts",
)
_trouble = attrgetter(
    "inflight",
    "blocked_producers",
    "paused",
    "spilling",
    "missing_messages",
    "stuck_consumer_age_seconds",
    "left_behind_age_seconds",
    "retry_age_seconds",
)


class _Seen(NamedTuple):
    figures: tuple[int | None, ...]
    active_until: float


class Idleness:
    def __init__(self) -> None:
        self._seen: dict[str, _Seen] = {}

    def idle_queues(self, snapshot: Snapshot, now: float) -> list[str]:
        temp_full = bool(snapshot.broker and (snapshot.broker.temp.ratio or 0) >= 1)
        seen = {queue.name: self._update(queue, now, temp_full) for queue in snapshot.queues}
        self._seen = seen if snapshot.has_every_queue else self._seen | seen
        return [name for name, each in seen.items() if each.active_until <= now]

    def _update(self, queue: Queue, now: float, temp_full: bool) -> _Seen:
        figures, before = _figures(queue), self._seen.get(queue.name)
        if before is None:
            before = _Seen(figures, now + ACTIVE_SECONDS if _has_had_failures(queue) else now)
        # Where the temp store is full, a queue that stays empty may be losing what it is sent.
        if _needs_every_series(queue) or (temp_full and queue.producers):
            return _Seen(figures, now + ACTIVE_SECONDS)
        if figures == before.figures:
            return before
        # A collector that fails and recovers must not wake every queue.
        pairs = list(zip(before.figures, figures, strict=True))
        moved = any(old != new and None not in (old, new) for old, new in pairs)
        known = tuple(old if new is None else new for old, new in pairs)
        return _Seen(known, now + ACTIVE_SECONDS if moved else before.active_until)


def _needs_every_series(queue: Queue) -> bool:
    """Counts of replacements and losses stay exported, or their return would look like a rise."""
    return (
        queue.messages != 0
        or any(_trouble(queue))
        or queue.replaced is not None
        or bool(queue.lost and any(queue.lost.values()))
    )


def _has_had_failures(queue: Queue) -> bool:
    """If so, the queue starts as active: an alert may depend on failures just before a start."""
    return bool(queue.dead_lettered or (queue.enqueued and (queue.dlq or queue.holds_expired)))
