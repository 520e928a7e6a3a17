"""How long each consumer, and each queue that holds messages, has gone without progress."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from amq_exporter.history.left_behind import Retries, Unclaimed
from amq_exporter.history.readings import Reading
from amq_exporter.snapshot import Cause, Consumer, Progress, Queue, StuckConsumer

# Each stuck consumer that is named costs series, so a queue names only its worst.
_MOST_NAMED = 3
# A fall counts once the depth is below this share of its peak. A smaller one may be jitter.
_CLEAR_FALL = 0.9
# Below this share the backlog is gone, although a busy queue is never found empty.
_DRAINED = 0.1
# If this many messages leave for each stuck consumer while it holds one, jobs here are short.
_MANY_DEPARTURES = 5


class _Holder(NamedTuple):
    completed: int
    since: float
    # The queue's count of departures at `since`.
    departed: float


@dataclass(slots=True)
class Falls:
    """The last clear fall in depth that a new peak has undone, however long ago that was."""

    peak: Reading | None = None
    lowest: Reading | None = None
    undone: Reading | None = None

    def note(self, latest: Reading) -> None:
        if self.peak and latest.depth < _DRAINED * self.peak.depth:
            self.peak = self.lowest = self.undone = None
        if not self.peak or not self.lowest or latest.depth > self.peak.depth:
            if self.peak and self.lowest and self.lowest.depth < _CLEAR_FALL * self.peak.depth:
                self.undone = self.lowest.since(self.peak)
            self.peak = self.lowest = latest
        elif latest.depth < self.lowest.depth:
            self.lowest = latest


@dataclass(slots=True)
class Watch:
    """The timers of one queue, kept for as long as every read finds messages in it."""

    moved_at: float
    attended_at: float
    # Since when consumers have held messages at every read.
    holding_since: float | None = None
    failing: bool = False
    falls: Falls = field(default_factory=Falls)
    not_due_at: float | None = None
    holders: dict[str, _Holder] = field(default_factory=dict)
    retries: Retries = field(default_factory=Retries)
    unclaimed: Unclaimed = field(default_factory=Unclaimed)
    # The cause and the consumers that were last found while every collector worked.
    cause: Cause | None = None
    at_fault: Sequence[StuckConsumer] = ()

    def mark(
        self, queue: Queue, consumers: Sequence[Consumer] | None, latest: Reading, step: Reading
    ) -> list[StuckConsumer]:
        """Sets `queue.progress`, and returns the stuck consumers. `step` is the latest change."""
        now = latest.time
        self.falls.note(latest)
        if (left := step.departed - step.expired) > 0:
            self.moved_at = self.attended_at = now
            self.failing = step.dead_lettered - step.expired > left / 2
        if queue.consumers != 0:
            self.attended_at = now
        if (queue.scheduled or 0) >= (queue.messages or 0):
            self.not_due_at = now
        holding = bool(queue.inflight) or any(consumer.held for consumer in consumers or ())
        self.holding_since = (self.holding_since or now) if holding else None
        retrying = self.retries.seconds(queue, consumers, latest, step)
        stuck, unclaimed = [], None
        if consumers is not None:
            stuck = self._stuck(consumers, latest)
            unclaimed = self.unclaimed.seconds(queue, consumers, now)

        still = now - self.moved_at
        left_behind = retrying if self.retries.leave_some_behind else None
        longest = stuck[0][0] if stuck else None
        departed_meanwhile = (
            latest.departed - self.holders[stuck[0][1].key].departed if stuck else 0
        )
        queue.stuck_consumer_age_seconds = None if longest is None else round(longest, 3)
        queue.left_behind_age_seconds = round(max(left_behind or 0, unclaimed or 0), 3) or None
        mostly_retries = self.retries.outnumber_departures
        queue.progress = Progress(
            still_seconds=still,
            stalled_seconds=min(still, now - self.holding_since) if self.holding_since else None,
            all_stuck_seconds=stuck[-1][0]
            if stuck and len(stuck) == len(consumers or ())
            else None,
            retrying_seconds=retrying
            if left_behind or mostly_retries
            else retrying and min(retrying, still),
            unclaimed_seconds=unclaimed,
            dead_lettering=self.failing,
            due_seconds=None if self.not_due_at is None else now - self.not_due_at,
            unattended_seconds=now - self.attended_at,
            peers_flow=departed_meanwhile >= _MANY_DEPARTURES * max(len(stuck), 1),
        )
        named = [(seconds, c) for seconds, c in stuck if seconds >= (longest or 0) / 2]
        if (retry_seconds := queue.progress.retrying_seconds or 0) > 2 * (longest or 0):
            # The broker hands the message to one consumer after another.
            named = [(retry_seconds, c) for c in sorted(consumers or (), key=lambda c: -c.held)]
        return [
            StuckConsumer(queue.name, c.key, c.client_id, seconds, c.address, None, queue.is_queue)
            for seconds, c in named[:_MOST_NAMED]
        ]

    def _stuck(self, consumers: Sequence[Consumer], now: Reading) -> list[tuple[float, Consumer]]:
        """The consumers that hold messages, with how long each has completed none, worst first."""
        before, self.holders, found = self.holders, {}, []
        for consumer in consumers:
            if consumer.held and consumer.completed is not None:
                holder = before.get(consumer.key)
                if not holder or holder.completed != consumer.completed:
                    holder = _Holder(consumer.completed, now.time, now.departed)
                self.holders[consumer.key] = holder
                found.append((now.time - holder.since, consumer))
        return sorted(found, key=lambda pair: (-pair[0], pair[1].key))
