"""Which topics get no series of their own, on a broker that has very many."""

from collections import Counter

from amq_exporter.history.broker import History
from amq_exporter.settings import BrokerSettings
from amq_exporter.snapshot import OtherTopics, Snapshot, Topic


class TopicCap:
    def __init__(self) -> None:
        # The topics with no trouble or settings that have series. They keep them, to avoid churn.
        self._kept: set[str] = set()
        self._enqueued = 0

    def choose(self, snapshot: Snapshot, history: History, settings: BrokerSettings) -> None:
        """Runs after the verdicts, so that every topic in trouble keeps its series."""
        most, matcher, topics = settings.max_topics, settings.matcher, snapshot.topics
        # A pattern that matches more topics than the cap allows does not lift them over it.
        sharing = Counter(matcher[topic.name] for topic in topics)
        troubled = {v.destination for v in snapshot.verdicts if v.broken or v.suspected}

        def is_ordinary(topic: Topic) -> bool:
            matched = matcher[topic.name]
            is_own = matched.entries and sharing[matched] <= most
            return not (is_own or matched.options.critical or topic.name in troubled)

        ordinary = list(filter(is_ordinary, topics)) if most and len(topics) > most else topics
        ranked = sorted(ordinary, key=lambda t: (t.name not in self._kept, not t.consumers, t.name))
        kept, others = (ranked[:most], ranked[most:]) if most else ([], [])
        if history.topics.whole_at == history.now or len(self._kept) < len(kept):
            self._kept = {topic.name for topic in kept}
        names = [topic.name for topic in others]
        self._enqueued += sum(history.topics[name].new_arrivals for name in names)
        if others:
            snapshot.other_topics = OtherTopics(
                names,
                self._enqueued,
                _sum([topic.pending for topic in others]),
                _sum([topic.consumers for topic in others]),
            )


def _sum(numbers: list[int | None]) -> int | None:
    known = [number for number in numbers if number is not None]
    return sum(known) if known else None
