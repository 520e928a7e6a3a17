"""Queues that no message has left between two samples, and whether consumers retry or hang."""

from collections.abc import Iterator

from amq_exporter.findings.catalogue import finding
from amq_exporter.findings.live.baseline import Backlog, Baseline
from amq_exporter.findings.wording import counted
from amq_exporter.snapshot import Finding, Queue, Snapshot

# A checkpoint writes to the journal too.
_CHECKPOINT_WRITES = 3


def judge_stalls(now: Snapshot, before: Baseline) -> Iterator[Finding]:
    seconds = now.taken_at - before.taken_at
    verdicts = [
        (queue, *verdict)
        for queue in now.queues
        if (earlier := before.backlogs.get(queue.name))
        and (verdict := _verdict(queue, earlier, seconds))
    ]
    suspects = sum(name != "consumers_hung" for _, name, _ in verdicts)
    writes = before.idle_writes(now) or 0
    for queue, name, reason in verdicts:
        # Between retries that are spaced out, no transaction is open.
        if name == "consumers_stalled" and suspects == 1 and writes > _CHECKPOINT_WRITES:
            name = "consumers_retrying"
            reason = f"{writes:,} journal writes on an otherwise idle broker point to rollbacks"
        held = counted(queue.messages or 0, "message")
        yield finding(name, queue.name, f"{held}, none completed in {seconds:.0f} s; {reason}")


def _verdict(queue: Queue, earlier: Backlog, seconds: float) -> tuple[str, str] | None:
    current = Backlog.of(queue)
    if queue.dequeued is None or queue.dequeued != earlier.dequeued or queue.paused:
        return None
    if current.attempts is not None and earlier.attempts is not None:
        # Deliveries that are still open may be first ones.
        repeats = current.attempts - earlier.attempts - current.inflight
        if repeats > 0:
            return "consumers_retrying", f"at least {counted(repeats, 'attempt')} came to nothing"
    if not (current.holding and earlier.holding):
        return None
    age = queue.oldest_transaction_age_seconds
    if age is not None and age < seconds / 2:
        return "consumers_retrying", f"transactions keep restarting (the oldest is {age:.1f} s old)"
    if age is not None:
        return "consumers_hung", f"a transaction has been open for {age:.0f} s"
    if queue.acknowledge_attempts is not None and current.attempts == earlier.attempts:
        return "consumers_hung", "no acknowledgement was attempted"
    return "consumers_stalled", "the broker cannot tell a hang from retries inside the client"
