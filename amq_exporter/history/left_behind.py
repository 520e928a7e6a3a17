"""Evidence that a few messages stay in a queue while others flow, which its age cannot show."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from amq_exporter.history.readings import Reading
from amq_exporter.history.runs import Run
from amq_exporter.snapshot import Consumer, Queue

# Counters are read one after another, so a busy queue seems to repeat a few deliveries.
_FEWEST_REPEATS = 3
_FEWEST_REPEATS_PER_SECOND = 0.01
# A deeper queue whose depth holds level is more likely a steady backlog than a few stuck messages.
_MOST_LEFT_BEHIND = 10
# In a shorter time, reads can meet the same state by chance.
_LONG_LOOK = 120
# Evidence that holds after so long is about to page. More traffic then does not take it back.
_SETTLED_SECONDS = 720
# A queue's usual depth is known once it has flowed for so long without retries.
_CALM_SECONDS = 300
_ROUNDING = 0.01


@dataclass(slots=True)
class Retries:
    """A time in which deliveries keep being repeated."""

    run: Run | None = None
    # The read before the one that found the first repeat.
    since: float = 0
    departures: float = 0
    # The highest that the estimate of repeats has been, in which jitter cannot add up.
    highest: float | None = None
    delivered: int | None = None
    # By depth, for how long reads have found it. Only small depths are kept.
    seconds_at: defaultdict[int, float] | None = None
    # True if the depth keeps returning to the same small number, which is probably stuck.
    leave_some_behind: bool = False
    # For how long the queue has flowed without retries, and its lowest depth in that time.
    calm_seconds: float = 0
    calm_depth: int = _MOST_LEFT_BEHIND
    # Whether the read before its first found the queue empty.
    from_empty: bool | None = None

    @property
    def outnumber_departures(self) -> bool:
        return self.run is not None and self.run.count > 2 * self.departures

    def seconds(
        self, queue: Queue, consumers: Sequence[Consumer] | None, latest: Reading, step: Reading
    ) -> float | None:
        """From the first repeat to the last, while more are to be expected."""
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
                self.calm_seconds += step.time
                self.calm_depth = min(self.calm_depth, depth)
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
        is_known = self.from_empty or self.calm_seconds >= _CALM_SECONDS
        if self.leave_some_behind and is_new_low and watched > _CALM_SECONDS and not is_known:
            # With nothing known of the time before, a fall from a steady depth counts as the cure.
            self.calm_seconds, self.calm_depth = _CALM_SECONDS, depth
        lowest = min(seconds_at, default=depth)
        usual = self.calm_depth if self.calm_seconds >= _CALM_SECONDS else 0
        at_lowest, just_above = seconds_at.get(lowest, 0), seconds_at.get(lowest + 1, 0)
        if self.outnumber_departures:
            # The retries hold good messages up, so most reads may meet one beside the stuck ones.
            rests = 2 * at_lowest >= watched or at_lowest + just_above > 0.75 * watched
        else:
            rests = 2 * at_lowest >= watched >= _LONG_LOOK
        self.leave_some_behind = rests and usual < lowest <= _MOST_LEFT_BEHIND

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
        # A message that is on its way in or out can take one off for a moment.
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
        in_turn = watched >= _LONG_LOOK and 4 * min(self.room.values()) > watched
        return watched if together or in_turn else None


@dataclass(slots=True)
class BrokerRetries:
    """The plugin's figure for how long the broker has been dispatching one message again."""

    latest: float
    changed_at: float
    # The figure before that. The message was still failing then, since it came once more.
    failed_at: float = 0

    def seconds(self, reported: float, now: float) -> float:
        """The plugin goes on reporting a message for minutes after it has succeeded."""
        if abs(reported - self.latest) > _ROUNDING:
            self.failed_at = self.latest if reported > self.latest else 0
            self.latest, self.changed_at = reported, now
        is_over = now - self.changed_at > _LONG_LOOK / 2 + 2 * (self.latest - self.failed_at)
        return 0 if is_over else self.failed_at
