"""Evidence that a few messages stay in a queue while others flow, which its age cannot show."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from amq_exporter.brokers.collector import Consumer
from amq_exporter.snapshot import Queue

# Counters are read one after another, so a busy queue seems to repeat a few deliveries.
_FEWEST_REPEATS = 3
_FEWEST_REPEATS_PER_SECOND = 0.01
_BACK_OFF = 2.5
# A deeper queue whose depth holds level is more likely a steady backlog than a residue.
_LARGEST_RESIDUE = 10
_FEWEST_SCRAPES = 5


@dataclass(slots=True)
class Retries:
    """A spell in which deliveries keep being repeated."""

    since: float | None = None
    last_at: float = 0
    # Between the last two scrapes that found repeats.
    spacing: float = 0
    repeats: int = 0
    departures: int = 0
    # The most that attempts have ever led departures by, which jitter cannot add up in.
    lead: int | None = None
    dequeued: int = 0
    delivered: int | None = None
    lowest_depth: int = 0
    scrapes: int = 0
    scrapes_at_lowest: int = 0

    @property
    def leave_a_residue(self) -> bool:
        """The depth of a healthy queue varies. One that rests on a floor has something under it."""
        rests = self.lowest_depth <= _LARGEST_RESIDUE and 2 * self.scrapes_at_lowest >= self.scrapes
        # A glance or two can meet the same depth by chance.
        return rests and (self.scrapes >= _FEWEST_SCRAPES or self.repeats > 2 * self.departures)

    def seconds(
        self, queue: Queue, consumers: Sequence[Consumer] | None, previous: float, now: float
    ) -> float | None:
        depth, departed = queue.messages or 0, max((queue.dequeued or 0) - self.dequeued, 0)
        # A pause ends it by its share of the spell, or against a redelivery delay that has shown.
        pause = now - self.last_at
        over = self.since is None or pause > max((now - self.since) / 4, _BACK_OFF * self.spacing)
        if new := self._new_repeats(queue, consumers):
            if self.since is None or (over and self.spacing):
                self.since, self.lowest_depth, pause = previous, depth, 0
                self.repeats = self.departures = self.scrapes = self.scrapes_at_lowest = 0
            self.repeats += new
            self.last_at, self.spacing = now, pause
        elif over or self.since is None:
            return None
        if depth < self.lowest_depth:
            self.lowest_depth, self.scrapes_at_lowest = depth, 0
        self.departures += departed
        self.scrapes += 1
        self.scrapes_at_lowest += depth == self.lowest_depth
        enough = max(_FEWEST_REPEATS, _FEWEST_REPEATS_PER_SECOND * (now - self.since))
        return now - self.since if self.repeats >= enough else None

    def _new_repeats(self, queue: Queue, consumers: Sequence[Consumer] | None) -> int:
        attempts = queue.acknowledge_attempts if queue.dispatched is None else queue.dispatched
        dequeued, new = queue.dequeued or 0, 0
        if attempts is not None:
            # An open delivery may be a first one. Artemis counts a replacement as an attempt.
            lead = attempts - dequeued - (queue.inflight or 0) - (queue.replaced or 0)
            if self.lead is None or dequeued < self.dequeued:
                self.lead = lead
            new, self.lead = max(lead - self.lead, 0), max(lead, self.lead)
        # An AMQP release is no attempt to acknowledge, and shows only in the consumers' figures.
        counts = [consumer.delivered for consumer in consumers or ()]
        delivered = None
        if counts and None not in counts:
            # Not the queue's own count of open deliveries, which was read at another moment.
            delivered = sum(filter(None, counts)) - sum(each.held for each in consumers or ())
        if delivered is not None and self.delivered is not None and dequeued == self.dequeued:
            new = max(new, delivered - self.delivered)
        self.dequeued, self.delivered = dequeued, delivered
        return new


@dataclass(slots=True)
class Unclaimed:
    """A spell in which messages wait although consumers with selectors have room for them."""

    since: float | None = None
    fewest: int = 0
    scrapes: int = 0
    scrapes_with_room: int = 0
    # By consumer, for busy ones that seldom all have room at once.
    room: dict[str, int] = field(default_factory=dict)

    def seconds(self, queue: Queue, consumers: Sequence[Consumer], now: float) -> float | None:
        waiting = (queue.messages or 0) - (queue.inflight or 0) - (queue.scheduled or 0)
        if waiting <= 0 or not any(consumer.selective for consumer in consumers):
            # Consumers that connect for each message are not there at every scrape.
            self.since = self.since if waiting > 0 and not consumers else None
            return None
        # A message that is on its way in or out can take one off for a moment.
        if self.since is None or waiting < self.fewest - 1:
            self.since, self.fewest, self.scrapes, self.scrapes_with_room = now, waiting, 0, 0
            self.room = {}
        self.scrapes += 1
        self.scrapes_with_room += all(consumer.has_room for consumer in consumers)
        self.room = {each.key: self.room.get(each.key, 0) + each.has_room for each in consumers}
        together = 2 * self.scrapes_with_room > self.scrapes
        in_turn = self.scrapes >= _FEWEST_SCRAPES and 4 * min(self.room.values()) > self.scrapes
        return now - self.since if together or in_turn else None
