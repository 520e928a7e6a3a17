"""Which queues have nothing to tell, so that lean mode can leave most of their series out."""

from operator import attrgetter
from typing import NamedTuple

from amq_exporter.snapshot import Queue, Snapshot

# Longer than any alert looks back from a change.
AWAKE_SECONDS = 20 * 60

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
_signs = attrgetter(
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
    awake_until: float


class Idleness:
    def __init__(self) -> None:
        self._seen: dict[str, _Seen] = {}

    def idle_queues(self, snapshot: Snapshot, now: float) -> list[str]:
        no_room = bool(snapshot.broker and (snapshot.broker.temp.ratio or 0) >= 1)
        seen = {queue.name: self._look(queue, now, no_room) for queue in snapshot.queues}
        self._seen = seen if snapshot.has_every_queue else self._seen | seen
        return [name for name, each in seen.items() if each.awake_until <= now]

    def _look(self, queue: Queue, now: float, no_room: bool) -> _Seen:
        figures, before = _figures(queue), self._seen.get(queue.name)
        if before is None:
            before = _Seen(figures, now + AWAKE_SECONDS if _has_a_past(queue) else now)
        # Where the temp store is full, a queue that stays empty may be losing what it is sent.
        if _needs_every_series(queue) or (no_room and queue.producers):
            return _Seen(figures, now + AWAKE_SECONDS)
        if figures == before.figures:
            return before
        # A collector that fails and recovers must not wake every queue.
        pairs = list(zip(before.figures, figures, strict=True))
        moved = any(old != new and None not in (old, new) for old, new in pairs)
        known = tuple(old if new is None else new for old, new in pairs)
        return _Seen(known, now + AWAKE_SECONDS if moved else before.awake_until)


def _needs_every_series(queue: Queue) -> bool:
    """Replacements and past losses stay, or their return could not be told from a rise."""
    return (
        queue.messages != 0
        or any(_signs(queue))
        or queue.replaced is not None
        or bool(queue.lost and any(queue.lost.values()))
    )


def _has_a_past(queue: Queue) -> bool:
    """An alert may rest on what happened just before the exporter started."""
    return bool(queue.dead_lettered or (queue.enqueued and (queue.dlq or queue.holds_expired)))
