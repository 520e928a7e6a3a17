"""The age of every queue's oldest message, from counters that have been read anyway."""

from collections import deque
from collections.abc import Callable
from statistics import median_high
from typing import NamedTuple

from msgspec import Struct

from amq_exporter.history.arrivals import Arrivals, is_coarse
from amq_exporter.snapshot import Period, Queue

# A pause between scrapes up to this long, or twice the recent ones, is their ordinary spacing.
_ORDINARY_PAUSE = 60.0
# Attributes are read one after another, so they can disagree by a share of the traffic.
_JITTER = 0.1
# Counters are small while they hold less than so many intervals' traffic.
_YOUNG_INTERVALS = 2
# When scrapes run out of time, a queue that they do not show may or may not be gone.
_UNREAD_KEPT_SECONDS = 3600


class _Counters(Struct, frozen=True, gc=False):
    messages: int
    enqueued: int
    dequeued: int

    @property
    def inherited(self) -> int:
        """Messages that were there before the counters began, at a restart or a reset."""
        return max(self.messages + self.dequeued - self.enqueued, 0)

    def traffic_since(self, earlier: "_Counters") -> int:
        return self.enqueued - earlier.enqueued + self.dequeued - earlier.dequeued


class _Backlog:
    """One queue, for as long as every scrape finds messages in it."""

    __slots__ = (
        "arrivals",
        "counters",
        "doubted",
        "had_selector",
        "out_of_order",
        "queue_id",
        "scrape",
        "spacing",
        "traffic",
    )

    def __init__(self, queue: Queue, counters: _Counters, epoch: float) -> None:
        self.arrivals = Arrivals(epoch)
        self.counters = counters
        self.queue_id = queue.broker_id
        self.scrape: _Scrape | None = None
        self.spacing = 0.0
        self.traffic = 0
        self.out_of_order = self.had_selector = False
        # For one scrape, the backlog that this one ended on what may be a skewed read.
        self.doubted: _Backlog | None = None

    def may_precede(self, queue: Queue, now: _Counters) -> bool:
        before = self.counters
        risen = now.enqueued >= before.enqueued and now.dequeued >= before.dequeued
        return risen and queue.broker_id == self.queue_id

    def continued(self, queue: Queue, now: _Counters) -> "_Backlog | None":
        """The backlog that these counters belong to, if it is a known one."""
        doubted, self.doubted = self.doubted, None
        # A reset changes the inherited number for good, and a skewed read only once.
        agrees = doubted and doubted.counters.inherited == now.inherited
        if doubted and agrees and self.may_precede(queue, now):
            doubted.had_selector |= self.had_selector
            return doubted
        return self if self._continues_in(queue, now) else None

    def _continues_in(self, queue: Queue, now: _Counters) -> bool:
        before = self.counters
        if not self.may_precede(queue, now):
            return False
        # After a reset the counters can pass their old values before we look again.
        traffic = self.traffic + now.traffic_since(before)
        tolerance = 1 + _JITTER * traffic if traffic else 0
        # That is likely only while the counters are small, and then little history is at stake.
        if before.enqueued < _YOUNG_INTERVALS * (now.enqueued - before.enqueued):
            tolerance = 0
        return abs(now.inherited - before.inherited) <= tolerance

    def was_replaced(self, queue: Queue, now: _Counters) -> bool:
        """Whether the counters began anew on an empty queue, so that its messages are all new."""
        anew = queue.broker_id != self.queue_id or now.enqueued < self.counters.enqueued
        return anew and not now.inherited


class _Scrape(NamedTuple):
    attempt: int
    answered_at: float


class AgeHistory:
    """At most `arrivals.MOST_MARKS` marks for each queue that holds messages."""

    def __init__(self) -> None:
        self._backlogs: dict[str, _Backlog] = {}
        self._previous: _Scrape | None = None
        # Whether the previous scrape proves that a queue without a backlog was empty then.
        self._was_empty: Callable[[str, _Counters], bool] = lambda _, __: False
        self._pauses: deque[float] = deque(maxlen=8)

    def record(
        self,
        queues: list[Queue],
        read: Period,
        attempt: int,
        wants: Callable[[str], bool],
        complete: bool = True,
    ) -> None:
        """Gives each queue that holds messages its age."""
        scrape, previous = _Scrape(attempt, read.end), self._previous
        spacing = self._spacing(scrape)
        backlogs, unjudged = {}, set()
        for queue in queues:
            if queue.messages == 0:
                continue
            known = self._backlogs.get(queue.name)
            counters = _counters(queue) if wants(queue.name) else None
            if not counters:
                unjudged.add(queue.name)
                if known:
                    backlogs[queue.name] = known
                continue
            backlog, empty_at = known and known.continued(queue, counters), None
            if not backlog:
                empty_at = self._last_seen_empty(queue, counters, known)
                backlog = _Backlog(queue, counters, empty_at.answered_at if empty_at else read.end)
                if empty_at:
                    backlog.arrivals.mark(empty_at.answered_at, _departed(counters, counters))
                elif known and known.may_precede(queue, counters):
                    backlog.doubted = known
            if (backlog.scrape or empty_at) is previous:
                backlog.spacing = max(backlog.spacing, spacing)
            _advance(backlog, queue, counters, read)
            backlog.scrape = scrape
            backlogs[queue.name] = backlog
        self._keep(backlogs, queues, unjudged if complete else None, read.end)
        self._previous = scrape

    def note_selectors(self, queues: list[Queue]) -> None:
        """What a selector has passed over stays behind after its consumer has gone."""
        for queue in queues:
            if queue.oldest_message_age_seconds is None:
                continue
            if backlog := self._backlogs.get(queue.name):
                backlog.had_selector |= bool(queue.has_selector)
                if backlog.had_selector and queue.dequeued:
                    backlog.out_of_order = queue.oldest_message_age_partial = True

    def _keep(
        self,
        backlogs: dict[str, _Backlog],
        queues: list[Queue],
        unjudged: set[str] | None,
        now: float,
    ) -> None:
        """`unjudged` is None if queues may exist that are not among these."""
        empty = {queue.name for queue in queues if queue.messages == 0}
        if unjudged is None:
            self._was_empty = lambda name, _: name in empty
            self._backlogs = self._unread(empty, now) | backlogs
            return
        # A queue that went missing is new only if it held nothing, and its counters cover it all.
        doubtful = unjudged | (self._backlogs.keys() - backlogs.keys() - empty)
        self._was_empty = lambda name, counters: (
            name in empty or not (name in doubtful or counters.inherited)
        )
        self._backlogs = backlogs

    def _unread(self, empty: set[str], now: float) -> dict[str, _Backlog]:
        return {
            name: backlog
            for name, backlog in self._backlogs.items()
            if name not in empty
            and backlog.scrape
            and backlog.scrape.answered_at > now - _UNREAD_KEPT_SECONDS
        }

    def _last_seen_empty(
        self, queue: Queue, counters: _Counters, known: _Backlog | None
    ) -> _Scrape | None:
        if known:
            return known.scrape if known.was_replaced(queue, counters) else None
        return self._previous if self._was_empty(queue.name, counters) else None

    def _spacing(self, scrape: _Scrape) -> float:
        """The time since the previous scrape, or 0 if scrapes have failed or stayed away."""
        if not self._previous or scrape.attempt != self._previous.attempt + 1:
            return 0
        pause = scrape.answered_at - self._previous.answered_at
        ordinary = pause <= max(_ORDINARY_PAUSE, 2 * median_high(self._pauses or [pause]))
        self._pauses.append(pause)
        return pause if ordinary else 0


def _counters(queue: Queue) -> _Counters | None:
    if queue.messages is None or queue.enqueued is None or queue.dequeued is None:
        return None
    return _Counters(queue.messages, queue.enqueued, queue.dequeued)


def _departed(now: _Counters, before: _Counters) -> int:
    """There are two ways to count departures, and the one that gives the lower age is used."""
    return max(now.enqueued - now.messages, now.dequeued - before.inherited)


def _advance(backlog: _Backlog, queue: Queue, now: _Counters, read: Period) -> None:
    before = backlog.counters
    departed = _departed(now, before)
    backlog.arrivals.mark(read.end, now.enqueued)
    bound = backlog.arrivals.age(departed, read.start)
    # Counters cannot tell a queue that has turned over from one where a few messages stay behind.
    turned_over = backlog.scrape is not None and departed >= before.enqueued
    if now.dequeued > before.dequeued and _may_overtake(queue, turned_over):
        backlog.out_of_order = True
    backlog.counters, backlog.traffic = now, now.traffic_since(before)
    queue.oldest_message_age_seconds = int(bound.seconds * 1000) / 1000
    queue.oldest_message_age_partial = (
        backlog.out_of_order or turned_over or is_coarse(bound, backlog.spacing) or None
    )


def _may_overtake(queue: Queue, turned_over: bool) -> bool:
    """Whether the messages that have just left may have passed older ones."""
    if queue.prioritized or queue.scheduled:
        return True
    if not queue.consumers:
        return turned_over
    # One of several consumers may sit on a message; idle ones do not want what is there.
    return queue.consumers > 1 or not queue.inflight
