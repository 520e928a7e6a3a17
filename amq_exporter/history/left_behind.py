"""Evidence that a few messages stay in a queue while others flow, which its age cannot show."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from amq_exporter.history.readings import Reading
from amq_exporter.history.runs import Run
from amq_exporter.snapshot import Consumer, Queue

# Counters are read one after another, so a busy queue seems to repeat a few deliveries. These
# minimums ignore that, at the cost of missing retries that are over 100 s apart.
_FEWEST_REPEATS = 3
_FEWEST_REPEATS_PER_SECOND = 0.01
# A deeper queue whose depth holds level is more likely a steady backlog than a few stuck messages.
_MOST_LEFT_BEHIND = 10
# Two scrapes at a 60 s interval. In less time, reads can meet the same state by chance.
_SHORTEST_WATCH = 120
# Just under the 770 s at which `symptoms.waiting` pages. More traffic then no longer cancels it.
_SETTLED_SECONDS = 720
# A queue's usual depth is trusted after this long without retries. Less would trust a chance low.
_BASELINE_SECONDS = 300
# The plugin's retry age counts as unchanged within this many seconds.
_ROUNDING = 0.01


@dataclass(slots=True)
class Retries:
    """A time in which deliveries keep being repeated."""

    run: Run | None = None
    # The read before the one that found the first repeat.
    since: float = 0
    departures: float = 0
    # The estimate of repeats jitters, so only a rise above its highest value so far counts.
    highest: float | None = None
    delivered: int | None = None
    # For each small depth, for how long the queue has been at it.
    seconds_at: defaultdict[int, float] | None = None
    # True if the depth keeps returning to the same small number, which is probably stuck.
    leave_some_behind: bool = False
    # For how long the queue has flowed without retries, and its lowest depth in that time.
    baseline_seconds: float = 0
    baseline_depth: int = _MOST_LEFT_BEHIND
    # Whether the queue was empty at the read before this record began.
    from_empty: bool | None = None

    @property
    def outnumber_departures(self) -> bool:
        return self.run is not None and self.run.count > 2 * self.departures

    def seconds(
        self, queue: Queue, consumers: Sequence[Consumer] | None, latest: Reading, step: Reading
    ) -> float | None:
        """The time from the first repeat to the last, or None if the repeats are few or over."""
        now, depth = latest.time, queue.messages or 0
        new = self._new_repeats(queue, consumers, latest, step)
        if self.from_empty is None:
            self.from_empty = step.depth == latest.depth
        if not (self.run and self.run.is_on):
            self.leave_some_behind = False
            if new:
                self.run, self.since = self.run or Run(now, now, now), now - step.time
                self.departures, self.seconds_at = 0, defaultdict(float)
            elif step.departed:
                self.baseline_seconds += step.time
                self.baseline_depth = min(self.baseline_depth, depth)
        if not self.run or self.seconds_at is None:
            return None
        self.run.note(new, now)
        self.departures += step.departed
        self._note_depth(self.seconds_at, depth, step.time, now - self.since)
        seconds = self.run.last_at - self.since
        enough = max(_FEWEST_REPEATS, _FEWEST_REPEATS_PER_SECOND * seconds)
        return seconds if self.run.is_on and self.run.count >= enough else None

    def _note_depth(
        self, seconds_at: defaultdict[int, float], depth: int, step: float, watched: float
    ) -> None:
        is_new_low = depth < min(seconds_at, default=depth)
        if depth <= _MOST_LEFT_BEHIND + 1:
            seconds_at[depth] += step
        if self.leave_some_behind and watched > _SETTLED_SECONDS and not is_new_low:
            return
        is_known = self.from_empty or self.baseline_seconds >= _BASELINE_SECONDS
        if self.leave_some_behind and is_new_low and watched > _BASELINE_SECONDS and not is_known:
            # With no usual depth known, a fall from a steady depth means that it is cured.
            self.baseline_seconds, self.baseline_depth = _BASELINE_SECONDS, depth
        lowest = min(seconds_at, default=depth)
        usual = self.baseline_depth if self.baseline_seconds >= _BASELINE_SECONDS else 0
        at_lowest, just_above = seconds_at.get(lowest, 0), seconds_at.get(lowest + 1, 0)
        if self.outnumber_departures:
            # The retries hold good messages up, so most reads may meet one beside the stuck ones.
            is_level = 2 * at_lowest >= watched or at_lowest + just_above > 0.75 * watched
        else:
            is_level = 2 * at_lowest >= watched >= _SHORTEST_WATCH
        self.leave_some_behind = is_level and usual < lowest <= _MOST_LEFT_BEHIND

    def _new_repeats(
        self, queue: Queue, consumers: Sequence[Consumer] | None, latest: Reading, step: Reading
    ) -> float:
        estimate = latest.redispatched
        highest = estimate if self.highest is None else self.highest
        new, self.highest = max(estimate - highest, 0), max(estimate, highest)
        # An AMQP release is no attempt to acknowledge, and shows only in the consumers' figures.
        counts = [consumer.delivered for consumer in consumers or ()]
        delivered = None
        if counts and None not in counts:
            # Not the queue's own count of open deliveries, which was read at another moment.
            delivered = sum(filter(None, counts)) - sum(each.held for each in consumers or ())
        if delivered is not None and self.delivered is not None and not step.departed:
            new = max(new, delivered - self.delivered)
        self.delivered = delivered
        counted = 0 if step.departed else step.redelivered
        return max(counted, 0 if queue.may_be_browsed else new)


@dataclass(slots=True)
class Unclaimed:
    """A time in which messages wait although the consumers have room for them."""

    since: float | None = None
    seen_at: float = 0
    fewest: int = 0
    # How many waited when every consumer last had room.
    unwanted: int = 0
    seconds_with_room: float = 0
    # By consumer, for busy ones that seldom all have room at once.
    room: dict[str, float] = field(default_factory=dict)

    def seconds(self, queue: Queue, consumers: Sequence[Consumer], now: float) -> float | None:
        waiting = (queue.messages or 0) - (queue.inflight or 0) - (queue.scheduled or 0)
        # Without selectors, message groups can tie messages to a consumer that asks for none.
        if waiting <= 0 or not any(each.selective or each.is_idle for each in consumers):
            # Consumers that connect for each message are not there at every read.
            self.since = self.since if waiting > 0 and not consumers else None
            return None
        # A message that arrives or leaves during the read can lower the count by one.
        have_room = all(consumer.has_room for consumer in consumers)
        are_taken = not have_room and waiting < 0.95 * self.unwanted - 1
        if self.since is None or waiting < self.fewest - 1 or are_taken:
            self.since = self.seen_at = now
            self.fewest, self.unwanted, self.seconds_with_room, self.room = waiting, 0, 0, {}
        self.unwanted = waiting if have_room else self.unwanted
        step, self.seen_at, watched = now - self.seen_at, now, now - self.since
        self.seconds_with_room += step * have_room
        self.room = {c.key: self.room.get(c.key, 0) + step * c.has_room for c in consumers}
        together = 2 * self.seconds_with_room > watched
        in_turn = watched >= _SHORTEST_WATCH and 4 * min(self.room.values()) > watched
        return watched if together or in_turn else None


@dataclass(slots=True)
class BrokerRetries:
    """The plugin's figure for how long the broker has been dispatching one message again."""

    latest: float
    changed_at: float
    # The previous figure. The message was still failing at that age, since it came again.
    failed_age: float = 0

    def seconds(self, reported: float, now: float) -> float:
        """The plugin goes on reporting a message for minutes after it has succeeded."""
        if abs(reported - self.latest) > _ROUNDING:
            self.failed_age = self.latest if reported > self.latest else 0
            self.latest, self.changed_at = reported, now
        is_over = now - self.changed_at > _SHORTEST_WATCH / 2 + 2 * (self.latest - self.failed_age)
        return 0 if is_over else self.failed_age
