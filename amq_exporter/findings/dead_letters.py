"""Dead-letter queues: how many, from where, and why."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from amq_exporter.findings.baseline import Baseline
from amq_exporter.findings.catalogue import finding
from amq_exporter.findings.wording import commonest, counted
from amq_exporter.snapshot import Finding, Snapshot

_CLASS = r"((?:[a-z_]\w{0,40}\.){1,12}[A-Z][\w$]{0,80}(?:Exception|Error|Throwable))(?::|$)"
# Anchored, because all that follows a class's name is free text that may quote the message.
_EXHAUSTED = re.compile(
    r"java\.lang\.Throwable: (?:[A-Za-z ]+\[\d+\](?: to \S+)? exceeds|Exceeded(?: ra)?)"
    rf" redelivery policy limit:[^}}]*\}}(?:, cause:{_CLASS})?",
    re.ASCII,
)
_OWN_WORDS = {
    "java.lang.Throwable: Message Expired": "expired",
    "java.lang.Throwable: duplicate": "duplicate",
    "java.lang.Throwable: Suppressing duplicate": "duplicate",
}


class Sample(NamedTuple):
    """Counts over the messages at the head of a DLQ."""

    sources: Mapping[str, int]
    causes: Mapping[str, int]


def cause_of(recorded: str) -> str:
    """An exception's class or a fixed phrase, and never the recorded text."""
    if exhausted := _EXHAUSTED.match(recorded):
        return exhausted[1] or "redelivery limit reached"
    for start, phrase in _OWN_WORDS.items():
        if recorded.startswith(start):
            return phrase
    thrown = re.match(_CLASS, recorded, re.ASCII)
    return thrown[1] if thrown else "other"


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
