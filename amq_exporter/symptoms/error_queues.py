"""Messages that an application has failed on and moved to a queue itself: `dead_letters_to`.

The broker sees only that the source's message was acknowledged, and that the error queue got one.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from amq_exporter.history.broker import History
from amq_exporter.history.readings import Reading
from amq_exporter.settings.matcher import Matcher
from amq_exporter.snapshot import Queue

# A source and its error queue are read at different moments, at worst a scrape apart.
_SKEW_SECONDS = 60
_NO_CHANGE = Reading(0)


class ErrorQueues:
    """For one scrape."""

    def __init__(
        self,
        queues: Sequence[Queue],
        history: History,
        matcher: Matcher,
        by_the_broker: Mapping[str, Sequence[Queue]],
    ) -> None:
        self._history, self._by_the_broker = history, by_the_broker
        self.target: dict[str, str] = {}
        self.sources: dict[str, list[str]] = defaultdict(list)
        self._totals: dict[tuple[str, float], tuple[float, float]] = {}
        self._in_work: dict[str, int] = {}
        dlqs = {queue.name for queue in queues if queue.dlq} if matcher.error_queues else set()
        # Those that the cap leaves out may fill the error queue too.
        for name in history.queues if dlqs else ():
            if (target := matcher[name].options.dead_letters_to) in dlqs and name not in dlqs:
                self.target[name] = target
                self.sources[target].append(name)
        for queue in queues if self.target else ():
            self._in_work[queue.name] = min(queue.inflight or 0, queue.consumers or 0)

    def moved(self, source: str, seconds: float) -> float:
        """A lower bound: the arrivals at its error queue that no other source can have sent."""
        if (target := self.target.get(source)) is None:
            return 0
        if (target, seconds) not in self._totals:
            dead = self._by_the_broker.get(target, ())
            self._totals[target, seconds] = (
                self._change(target, seconds).arrived
                - sum(self._change(q.name, seconds + _SKEW_SECONDS).dead_lettered for q in dead),
                sum(self.most_moved(name, seconds) for name in self.sources[target]),
            )
        arrived, by_all = self._totals[target, seconds]
        own = self.most_moved(source, seconds)
        # One more may have passed through another source since that was read.
        by_others = by_all - own + (len(self.sources[target]) > 1)
        return max(min(arrived - by_others, own), 0)

    def most_moved(self, source: str, seconds: float) -> float:
        """A consumer sends to the error queue first, and acknowledges afterwards."""
        completed = self._change(source, seconds + _SKEW_SECONDS).acknowledged
        return completed + self._in_work.get(source, 0)

    def _change(self, name: str, seconds: float) -> Reading:
        readings = self._history.queues[name].readings
        return readings.change(seconds) if readings else _NO_CHANGE
