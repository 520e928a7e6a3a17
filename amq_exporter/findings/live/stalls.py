"""Messages that wait too long and consumers that complete none, by the rules' own thresholds."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from amq_exporter.findings.catalogue import KINDS, finding
from amq_exporter.findings.live.baseline import Baseline
from amq_exporter.findings.live.thresholds import is_overridden, threshold
from amq_exporter.findings.wording import counted, duration
from amq_exporter.snapshot import Cause, Finding, Queue, Snapshot, StuckConsumer

# A checkpoint writes to the journal too.
_CHECKPOINT_WRITES = 3
_BY_CAUSE = {
    Cause.RETRYING: "consumers_retrying",
    Cause.ALL_HUNG: "consumers_hung",
    Cause.ONE_STUCK: "consumer_stuck",
}


def judge_stalls(now: Snapshot, before: Baseline | None) -> Iterator[Finding]:
    stuck = defaultdict(list)
    for consumer in now.stuck_consumers:
        stuck[consumer.queue].append(consumer)
    window = now.taken_at - before.taken_at if before else None
    unclear = [q for q in now.queues if q.cause is Cause.HUNG_OR_RETRYING]
    # Between retries that are spaced out, no transaction is open.
    writes = (before.idle_writes(now) or 0) if before and len(unclear) == 1 else 0
    for queue in now.queues:
        if not queue.progress or not queue.cause:
            continue
        cause, why = queue.cause, _why(queue, stuck[queue.name])
        if cause is Cause.HUNG_OR_RETRYING and writes > _CHECKPOINT_WRITES:
            cause = Cause.RETRYING
            why += f"; {writes:,} journal writes on an otherwise idle broker point to rollbacks"
        held = counted(queue.messages or 0, "message")
        fix = KINDS["transactions_in_doubt"].fix if cause is Cause.IN_DOUBT else None
        if verdict := _stall(now, queue, cause, stuck[queue.name], window):
            yield finding(verdict[0], queue.name, f"{held}, {verdict[1]}; {why}", fix=fix)
        if _too_old(now, queue, before):
            waited = f"one has waited at least {duration(queue.wait_seconds or 0)}"
            yield finding("messages_too_old", queue.name, f"{held}, {waited}; {why}", fix=fix)


def is_suspicion(now: Snapshot, queue: Queue) -> bool:
    """Retries that only transactions or the journal point to page no sooner than any stall."""
    counted_repeats = queue.progress and queue.progress.retrying_seconds
    limit = threshold(now, "stall_seconds", queue.name)
    return not counted_repeats and (queue.stuck_consumer_age_seconds or 0) <= limit


def alerts_on_retries(queue: Queue) -> list[str]:
    """Those that the rules would raise for this queue's retries, by what shows of them."""
    assert queue.progress
    stalled, stuck = queue.progress.stalled_seconds or 0, queue.stuck_consumer_age_seconds or 0
    signs = {
        "ActiveMQRedeliveryDivergence": queue.progress.retrying_seconds or queue.redelivered,
        "ActiveMQMessagesTooOld": queue.left_behind_age_seconds or queue.retry_age_seconds,
        "ActiveMQConsumersStalled": stalled and stalled >= stuck / 2,
        "ActiveMQConsumerStuck": stalled < stuck / 2,
    }
    return [alert for alert, sign in signs.items() if sign] or ["ActiveMQConsumersStalled"]


def _why(queue: Queue, stuck: Sequence[StuckConsumer]) -> str:
    text = f"cause: {queue.cause}"
    clients = (
        " at ".join(filter(None, [c.client_id, c.remote_address])) for c in stuck if c.seconds
    )
    if named := ", ".join(dict.fromkeys(filter(None, clients))):
        text += f" (client {named})"
    if (age := queue.oldest_transaction_age_seconds) is not None:
        if queue.cause is Cause.RETRYING:
            text += f"; transactions keep restarting (the open one is {age:.1f} s old)"
        else:
            text += f"; a transaction has been open for {duration(age)}"
    return text


def _stall(
    now: Snapshot, queue: Queue, cause: Cause, stuck: Sequence[StuckConsumer], window: float | None
) -> tuple[str, str] | None:
    assert queue.progress
    repeating = queue.progress.retrying_seconds or 0
    seconds = max(queue.stuck_consumer_age_seconds or 0, queue.progress.stalled_seconds or 0)
    # Clocks start when a read ends, and the window when it begins.
    throughout = window is not None and max(seconds, repeating) >= window / 2
    if cause is Cause.RETRYING and throughout:
        return "consumers_retrying", f"retried for {duration(max(seconds, repeating))}"
    if any(consumer.retrying is False for consumer in stuck):
        # The broker has seen more of it than we have.
        seconds = max(seconds, queue.oldest_transaction_age_seconds or 0)
    limit = threshold(now, "stall_seconds", queue.name)
    whose = (
        "held by a consumer that has completed none"
        if cause is Cause.ONE_STUCK
        else "none completed"
    )
    if seconds > limit:
        return _BY_CAUSE.get(cause, "consumers_stalled"), f"{whose} for {duration(seconds)}"
    if throughout and seconds:
        return "consumers_busy", f"{whose} for {duration(seconds)} of {duration(limit)} allowed"
    return None


def _too_old(now: Snapshot, queue: Queue, before: Baseline | None) -> bool:
    assert queue.progress
    offline = queue.routing_type == "multicast" and queue.consumers == 0
    overridden = is_overridden(now, "max_age_seconds", queue.name)
    by_design = queue.holds_expired or (queue.replaced is not None and not overridden)
    if by_design or (offline and queue.name not in now.alerts.critical):
        return False
    limit = threshold(now, "max_age_seconds", queue.name)
    if queue.inflight and not overridden:
        limit = max(limit, threshold(now, "stall_seconds", queue.name))
    held = queue.stuck_consumer_age_seconds, queue.left_behind_age_seconds, queue.retry_age_seconds
    if max(seconds or 0 for seconds in held) > limit:
        return True
    earlier = before.counts.get(queue.name) if before else None
    moving = earlier is not None and queue.dequeued != earlier.dequeued
    scheduled_share = (queue.scheduled or 0) / (queue.messages or 1)
    if scheduled_share >= (0.5 if moving else 1) and queue.cause is not Cause.RETRYING:
        return False
    catching_up = earlier is not None and (queue.messages or 0) < earlier.messages
    if catching_up and not overridden:
        return False
    due = queue.progress.due_seconds
    if due is not None and due <= limit and queue.cause is not Cause.RETRYING:
        return False
    return (queue.oldest_message_age_seconds or 0) > limit
