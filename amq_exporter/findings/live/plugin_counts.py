"""Redeliveries and losses, where the broker plugin counts them."""

from collections.abc import Iterator

from amq_exporter.findings.catalogue import finding
from amq_exporter.findings.live.baseline import WINDOW, Baseline
from amq_exporter.findings.live.thresholds import threshold
from amq_exporter.findings.wording import counted, duration
from amq_exporter.snapshot import Finding, Snapshot

# One message that fails twice is no storm, however short the window.
_FEWEST_REDELIVERIES = 5
_SHARE_OF_COMPLETIONS = 0.8
_REASONS = {
    "refused": "refused after an asynchronous send",
    "temp_full": "discarded by a full temp store",
    "failed": "failed in a consumer",
}


def judge_plugin_counts(now: Snapshot, before: Baseline | None) -> Iterator[Finding]:
    if not now.plugin:
        return
    if before and not before.has_plugin:
        before = None
    if before:
        yield from _redeliveries(now, before)
    yield from _losses(now, before)
    for queue in now.queues:
        age = queue.retry_age_seconds
        # While the queue holds messages, their wait is judged with the stalls.
        if age and not queue.messages and age > threshold(now, "max_age_seconds", queue.name):
            evidence = f"the broker has retried a message for {duration(age)}; cause: {queue.cause}"
            yield finding("messages_too_old", queue.name, evidence)


def _redeliveries(now: Snapshot, before: Baseline) -> Iterator[Finding]:
    seconds = now.taken_at - before.taken_at
    for queue in now.queues:
        if not queue.redelivered:
            continue
        change = before.since(queue)
        allowed = threshold(now, "redispatch_per_second", queue.name) * max(seconds, WINDOW)
        allowed = max(allowed, _FEWEST_REDELIVERIES - 1, _SHARE_OF_COMPLETIONS * change.completed)
        if change.redelivered > allowed:
            evidence = (
                f"{change.redelivered:,} redelivered and {change.completed:,} completed "
                f"in {seconds:.0f} s; cause: retrying"
            )
            yield finding("redeliveries_high", queue.name, evidence)


def _losses(now: Snapshot, before: Baseline | None) -> Iterator[Finding]:
    for destination in (*now.queues, *now.topics):
        lost = {reason: number for reason, number in (destination.lost or {}).items() if number}
        if not lost:
            continue
        total = sum(lost.values())
        evidence = ", ".join(f"{counted(n, 'message')} {_REASONS[why]}" for why, n in lost.items())
        earlier = before.lost_by(destination) if before else None
        if before and earlier is not None and total > earlier:
            evidence += f"; {total - earlier:,} in {now.taken_at - before.taken_at:.0f} s"
            yield finding("messages_vanishing", destination.name, evidence)
        else:
            yield finding("messages_vanished_earlier", destination.name, evidence)
