"""Dead-letter queues: how many, from where, and why."""

from collections.abc import Iterator, Mapping

from amq_exporter.findings.catalogue import finding
from amq_exporter.findings.live.baseline import Baseline
from amq_exporter.findings.wording import commonest, counted
from amq_exporter.snapshot import Finding, Sample, Snapshot


def judge_dead_letters(
    now: Snapshot, before: Baseline | None, samples: Mapping[str, Sample]
) -> Iterator[Finding]:
    dlqs = sorted((q for q in now.queues if q.dlq and q.messages), key=lambda q: -(q.messages or 0))
    by_source = {d.name: d.dead_lettered for d in (*now.queues, *now.topics) if d.dead_lettered}
    for queue in dlqs:
        parts = [counted(queue.messages or 0, "message")]
        earlier = before.dead_letters.get(queue.name, 0) if before else None
        if before and earlier is not None and (arrived := (queue.enqueued or 0) - earlier) > 0:
            parts[0] += f", {arrived:,} new in {now.taken_at - before.taken_at:.0f} s"
        sample = samples.get(queue.name)
        if sample and sample.sources:
            sampled = sum(sample.sources.values())
            parts.append(f"a sample of {sampled:,} came from {commonest(sample.sources)}")
        elif by_source and queue is dlqs[0]:
            parts.append(f"all dead letters since the start came from {commonest(by_source)}")
        if sample and sample.causes:
            parts.append(f"causes: {commonest(sample.causes)}")
        yield finding("dead_letters", queue.name, "; ".join(parts))
