"""Where the messages of a dead-letter queue came from, and why."""

from collections import defaultdict
from collections.abc import Mapping

from amq_exporter.findings.wording import commonest
from amq_exporter.snapshot import Queue, Sample, Snapshot

_FOR_DUPLICATES = (
    "Do not replay those whose dlqDeliveryFailureCause says duplicate: their originals were "
    "delivered. Look for failovers of the producers, and check each before you remove it."
)


class DeadLetters:
    def __init__(self, snapshot: Snapshot, samples: Mapping[str, Sample]) -> None:
        self._samples = samples
        self._sources: dict[str | None, list[Queue]] = defaultdict(list)
        for queue in snapshot.queues:
            self._sources[queue.dead_letter_queue].append(queue)

    def origins(self, dlq: Queue) -> list[str]:
        parts, sample = [], self._samples.get(dlq.name)
        if sample and sample.sources:
            sampled = sum(sample.sources.values())
            parts.append(f"a sample of {sampled:,} came from {commonest(sample.sources)}")
        elif own := {source.name: source.dead_lettered or 0 for source in self._sources[dlq.name]}:
            parts.append(f"its dead letters since the start came from {commonest(own)}")
        if sample and sample.causes:
            parts.append(f"causes: {commonest(sample.causes)}")
        return parts

    def fix(self, dlq: Queue) -> str | None:
        """None where the usual one applies."""
        if (sample := self._samples.get(dlq.name)) and sample.causes:
            has_duplicates = any("duplicate" in cause for cause in sample.causes)
        else:
            has_duplicates = any(source.duplicates for source in self._sources[dlq.name])
        return _FOR_DUPLICATES if has_duplicates else None
