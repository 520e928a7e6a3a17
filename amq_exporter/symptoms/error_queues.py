"""Messages that an application has failed on and moved to a queue itself: `dead_letters_to`.

The broker sees only that the source's message was acknowledged, and that the error queue got one.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from amq_exporter.history.broker import History
from amq_exporter.history.past import Past
from amq_exporter.history.readings import KEPT_SECONDS, Reading
from amq_exporter.settings.matcher import Matcher
from amq_exporter.snapshot import Queue, Snapshot

# A source and its error queue may be read a scrape apart, which is 60 s at the most.
_SKEW_SECONDS = 60
_NO_CHANGE = Reading(0)


class ErrorQueues:
    def __init__(self, history: History) -> None:
        self._history = history
        # Each source's error queue, and each error queue's sources.
        self.target: dict[str, str] = {}
        self.sources: dict[str, list[str]] = {}
        # For each error queue, when it last had a source whose messages cannot be counted.
        self._unknown_at: dict[str, float] = {}
        self._by_the_broker: Mapping[str, Sequence[Queue]] = {}
        self._totals: dict[tuple[str, float], tuple[float, float]] = {}

    def update(
        self, snapshot: Snapshot, matcher: Matcher, by_the_broker: Mapping[str, Sequence[Queue]]
    ) -> None:
        """`by_the_broker` has, for each DLQ, the queues that the broker dead-letters to it."""
        history, before = self._history, self.target
        self.target, self.sources, self._totals = {}, defaultdict(list), {}
        self._by_the_broker = by_the_broker
        dlqs = {queue.name for queue in snapshot.queues if queue.dlq}
        for name in sorted({*history.queues, *history.topics}) if matcher.error_queues else ():
            if (target := matcher[name].options.dead_letters_to) in dlqs and name not in dlqs:
                self.target[name] = target
                self.sources[target].append(name)
        gone = {target for name, target in before.items() if name not in self.target}
        self._unknown_at = {
            target: at for target, at in self._unknown_at.items() if at > history.now - KEPT_SECONDS
        } | dict.fromkeys(gone.union(snapshot.error_queues_of_excluded), history.now)

    def moved(self, source: str, seconds: float) -> float:
        """A lower bound on what a source has moved: the arrivals that no other source explains."""
        target = self.target.get(source)
        if target is None or target in self._unknown_at:
            return 0
        arrived, by_all = self._sums(target, seconds)
        own = self._handled(source, seconds)
        # One more message may have passed through another source since it was read.
        by_others = by_all - own + (len(self.sources[target]) > 1)
        return max(min(arrived - by_others, own), 0)

    def most_moved(self, source: str, seconds: float) -> float:
        """An upper bound on what a source has moved to its error queue."""
        if (target := self.target.get(source)) is None:
            return 0
        return max(min(self._sums(target, seconds)[0], self._handled(source, seconds)), 0)

    def _sums(self, target: str, seconds: float) -> tuple[float, float]:
        """What applications have sent to an error queue, and what its sources have handled."""
        if (target, seconds) not in self._totals:
            queues, longer = self._history.queues, seconds + _SKEW_SECONDS
            dead = (_change(queues[q.name], longer) for q in self._by_the_broker.get(target, ()))
            self._totals[target, seconds] = (
                _change(queues[target], seconds).arrived - sum(each.dead_lettered for each in dead),
                sum(self._handled(name, seconds) for name in self.sources[target]),
            )
        return self._totals[target, seconds]

    def _handled(self, source: str, seconds: float) -> float:
        """Includes what is in flight: a consumer sends to the error queue, then acknowledges."""
        queue, topic = self._history.queues.get(source), self._history.topics.get(source)
        seconds += _SKEW_SECONDS
        of_queue = _change(queue, seconds).acknowledged + queue.inflight if queue else 0
        of_topic = _change(topic, seconds).arrived * max(topic.consumers or 0, 1) if topic else 0
        return of_queue + of_topic


def _change(past: Past, seconds: float) -> Reading:
    return past.readings.change(seconds) if past.readings else _NO_CHANGE
