"""One destination's past, from counters that can be reset, restarted or unreadable."""

from itertools import compress
from operator import add, itemgetter, ne
from typing import NamedTuple

from msgspec import Struct

from amq_exporter.history.habits import Flow, UsualRetries
from amq_exporter.history.progress import Watch
from amq_exporter.history.readings import KEPT_SECONDS, Reading, Readings, as_reading
from amq_exporter.history.runs import Run
from amq_exporter.snapshot import Queue


class Counts(NamedTuple):
    """The broker's own counters. The first seven are the columns of a Reading."""

    arrived: int | None = None
    departed: int | None = None
    acknowledged: int | None = None
    expired: int | None = None
    dead_lettered: int | None = None
    redelivered: int | None = None
    redispatched: int | None = None
    lost_refused: int | None = None
    lost_temp_full: int | None = None
    lost_failed: int | None = None
    lost_address_full: int | None = None
    refused: int | None = None
    discarded: int | None = None
    # Killed, with no dead-letter queue to go to.
    dropped: int | None = None
    unrouted: int | None = None
    # Arrivals at a DLQ.
    received: int | None = None


# A counter or a collector that could not be read for longer is taken to be off.
LONGEST_UNREAD = 900
# A longer gap between reads means that the whole broker was away, so only this much of it counts.
LONGEST_STEP = 120
UNKNOWN = Counts()
ZERO = Counts._make([0] * len(Counts._fields))
# Artemis counts the messages that it loads at a start as arrivals.
AFTER_A_RESTART = ZERO._replace(arrived=None, received=None, redispatched=None)
_COLUMNS = len(Reading._fields) - 2
_EVENTS = ("expired", "dead_lettered", *Counts._fields[_COLUMNS:])
_EVENT_PLACES = [(name, Counts._fields.index(name)) for name in _EVENTS]
_of_events = itemgetter(*(place for _, place in _EVENT_PLACES))
_REDISPATCHED = Counts._fields.index("redispatched")


class Past(Struct, eq=False, gc=False):
    """An idle destination has no readings, so that ten thousand of them cost little."""

    counts: Counts
    # Nothing is known of the time before this, so a state that is as old may be older.
    began: float
    seen_at: float
    changed_at: float = 0
    learned_at: float = 0
    # When its counters were last read. A scrape that runs out of time may read only its depth.
    counted_at: float = 0
    # These are kept from the last read, since the cap may leave the destination out.
    consumers: int | None = None
    inflight: int = 0
    # The messages that arrived between the last two reads.
    new_arrivals: int = 0
    broker_id: int | None = None
    readings: Readings | None = None
    runs: dict[str, Run] = {}
    flow: Flow | None = None
    usual_retries: UsualRetries | None = None
    # For a queue, while every read finds messages in it.
    watch: Watch | None = None
    # Since when producers have had no room, and nothing has arrived.
    no_room_since: float | None = None
    # An idle queue as it was last read. The last snapshot usually holds it anyway.
    idle_queue: Queue | None = None

    def __post_init__(self) -> None:
        self.changed_at = self.learned_at = self.seen_at

    @property
    def has_failed(self) -> bool:
        return bool(self.runs) or any(_of_events(self.counts))

    def restart(self, counts: Counts, now: float) -> None:
        """After the broker's restart, habits and runs stay, and waits are timed from now."""
        self.counts, self.began = counts, now
        self.watch = self.no_room_since = self.broker_id = self.idle_queue = None
        for run in self.runs.values():
            run.skip_to(now)

    def forget(self, event: str) -> None:
        """Drops a kind of event that can no longer happen."""
        self.counts = self.counts._replace(**{event: None})
        self.runs.pop(event, None)

    def keep_only_counts(self) -> None:
        self.readings = self.flow = self.usual_retries = self.watch = self.idle_queue = None
        self.runs.clear()

    def record_if_still_idle(self, queue: Queue, now: float) -> bool:
        """Most of a large broker's queues are idle, and comparing is quicker than recording."""
        if self.idle_queue is None:
            return False
        # An idle queue's rates are 0, so they are set before comparing. `recent_dead_letters` is
        # not set yet, so a DLQ never compares equal and is always recorded.
        queue.enqueued_per_second = queue.dequeued_per_second = 0
        if queue != self.idle_queue:
            return False
        self.idle_queue, self.seen_at, self.counted_at = queue, now, now
        return True

    def record(self, now: float, depth: int, counts: Counts, notable: bool) -> None:
        """`notable` says that there is something to judge, even if no counter moves."""
        self.new_arrivals = 0
        if not self.counted_at and self.counts == UNKNOWN:
            self.began = self.seen_at = now
        if self.readings or notable or counts != self.counts:
            was_unknown = self.counts == UNKNOWN
            rises = self._rises(counts, now)
            if notable or any(rises) or (was_unknown and self.has_failed):
                self.changed_at = now
                self.readings = self.readings or self._first_readings(depth if was_unknown else 0)
            if now - self.changed_at > KEPT_SECONDS:
                self.readings, self.runs = None, {}
            elif self.readings:
                self._add(self.readings, now, depth, counts, rises)
        self.seen_at = self.counted_at = now

    def _first_readings(self, depth: int) -> Readings:
        start = min(max(self.began, self.seen_at - KEPT_SECONDS), self.seen_at)
        readings = Readings(Reading(start, depth))
        readings.add(Reading(self.seen_at, depth))
        return readings

    def _rises(self, counts: Counts, now: float) -> list[int]:
        """A counter that has fallen has begun again from 0. An unknown one keeps its old value."""
        rises, was_reset, before = [0] * len(counts), False, self.counts
        self.counts = counts
        for place in compress(range(len(counts)), map(ne, before, counts)):
            old, new = before[place], counts[place]
            if new is None:
                self.counts = self.counts._replace(**{Counts._fields[place]: old})
            elif old is not None and place == _REDISPATCHED:
                rises[place] = 0 if was_reset else new - old
            elif old is not None:
                rises[place] = new - old if new >= old else new
                was_reset = was_reset or new < old
        if was_reset:
            # Ages are worked out from the counters, so they have begun again too.
            self.began = now
        return rises

    def _add(
        self, readings: Readings, now: float, depth: int, counts: Counts, rises: list[int]
    ) -> None:
        arrived, departed, _, expired, dead_lettered, *_ = rises
        if counts.acknowledged is None:
            # Classic counts an expired persistent message as a dead letter too.
            rises[2] = max(departed - max(expired, dead_lettered), 0)
        latest = as_reading((now, depth, *map(add, readings.latest[2:], rises)))
        if readings.add(latest) and latest.acknowledged:
            self.usual_retries = self.usual_retries or UsualRetries()
            column = "redispatched" if counts.redelivered is None else "redelivered"
            self.usual_retries.learn(readings, now - self.learned_at, column)
            self.learned_at = now
        for name, place in _EVENT_PLACES if self.runs or any(_of_events(rises)) else ():
            if counts[place] is not None and (rises[place] or name in self.runs):
                self.runs.setdefault(name, Run(now, now, now)).note(rises[place], now)
            elif run := self.runs.get(name):
                run.unread_seconds += min(now - self.seen_at, LONGEST_STEP)
                if run.unread_seconds > LONGEST_UNREAD:
                    del self.runs[name]
        if arrived:
            self.no_room_since, self.new_arrivals = None, arrived
        if departed > expired:
            self.flow = self.flow or Flow()
            pause = self.seen_at - self.watch.moved_at if self.watch else 0
            self.flow.note_departures(now, arrived, departed - expired, pause, not depth)
