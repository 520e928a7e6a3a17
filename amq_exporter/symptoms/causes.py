"""Why a queue's messages wait. Notifications, `check` and the status page all quote this."""

import math
from collections.abc import Sequence

from amq_exporter.history.past import Past
from amq_exporter.snapshot import Cause, Consumer, Progress, Queue, Snapshot, StuckConsumer
from amq_exporter.symptoms.case import Scene

# A state explains a wait after half of it, or after this long: just before a stopped queue pages.
_LONG_ENOUGH = 240.0
# Classic's default cursorMemoryHighWaterMark, above which it stops paging messages in.
_STARVING_MEMORY = 0.7
# The plugin reports a retry age for minutes after the retries end, so these causes overrule it.
_CERTAIN = (Cause.NO_CONSUMER, Cause.PAUSED, Cause.IN_DOUBT)
_MAY_BE_RETRYING = (Cause.ONE_STUCK, Cause.HUNG_OR_RETRYING)
_HUNG = (*_MAY_BE_RETRYING, Cause.ALL_HUNG)


def give_causes(scene: Scene, stuck: dict[str, list[StuckConsumer]]) -> None:
    """Sets each backlog's `cause`.

    While consumers or transactions cannot be read, a queue keeps its last cause, and the consumers
    that were last at fault are put into `stuck`.
    """
    snapshot, cannot_read = scene.snapshot, scene.failed_collectors & {"consumers", "transactions"}
    forwarding = {a.name for a in snapshot.addresses if a.unqueued_by == "other brokers"}
    for queue in snapshot.backlogs:
        if not queue.progress and not queue.retry_age_seconds:
            continue
        wait = max(queue.oldest_message_age_seconds or 0, queue.held_back_seconds)
        if queue.progress:
            queue.cause = _cause_of_wait(queue, wait, stuck.get(queue.name, ()), snapshot)
            consumers = (snapshot.known_consumers or {}).get(queue.name, ())
            queue.cause = _with_links(queue, consumers, stuck.get(queue.name, ()), forwarding)
        past = scene.history.of(queue)
        if queue.cause in _MAY_BE_RETRYING and _is_redelivering(past, stuck.get(queue.name, ())):
            queue.cause = Cause.RETRYING
        retried = queue.retry_age_seconds
        if retried and retried >= wait / 2 and queue.cause not in _CERTAIN:
            queue.cause = Cause.RETRYING
        if (watch := past.watch) and cannot_read and watch.cause:
            queue.cause = watch.cause
            stuck[queue.name] = list(watch.at_fault or stuck.get(queue.name, ()))
        elif watch:
            watch.cause, watch.at_fault = queue.cause, stuck.get(queue.name, ())
    # Between retries that are spaced out, no transaction is open, but the journal is written.
    unclear = [queue for queue in snapshot.queues if queue.cause is Cause.HUNG_OR_RETRYING]
    if len(unclear) == 1 and scene.history.whole_broker.shows_rollbacks:
        unclear[0].cause = Cause.RETRYING


def _with_links(
    queue: Queue,
    consumers: Sequence[Consumer],
    stuck: Sequence[StuckConsumer],
    forwarding: set[str],
) -> Cause | None:
    """`forwarding` has the addresses whose new messages go to consumers on other brokers."""
    links = {each.key for each in consumers if each.is_link}
    if queue.cause in _HUNG and (queue.link or (stuck and {c.key for c in stuck} <= links)):
        return Cause.LINK
    if queue.cause in (Cause.NO_CONSUMER, Cause.UNWANTED, Cause.UNKNOWN):
        if queue.link:
            return Cause.LINK
        # Classic does not send a message back over the link by which it came.
        if (links and len(links) == len(consumers)) or (
            queue.address in forwarding and not consumers
        ):
            return Cause.STRANDED
    return queue.cause


def _is_redelivering(past: Past, stuck: Sequence[StuckConsumer]) -> bool:
    """The plugin counts retries inside a client, whose transaction a read meets only by chance."""
    if not past.readings or any(consumer.retrying is False for consumer in stuck):
        return False
    recent, longer = past.readings.change(60), past.readings.change(120)
    usual = past.usual_retries.share * longer.acknowledged if past.usual_retries else 0
    is_unusual = longer.redelivered > usual + 3 * math.sqrt(usual)
    return is_unusual and longer.redelivered > recent.redelivered > 0


def _cause_of_wait(
    queue: Queue, wait: float, stuck: Sequence[StuckConsumer], snapshot: Snapshot
) -> Cause:
    progress = queue.progress
    assert progress
    assert snapshot.broker

    def lasting(seconds: float | None) -> bool:
        return bool(seconds and seconds >= min(wait / 2, _LONG_ENOUGH))

    if snapshot.xa and snapshot.xa.receives.get(queue.name, 0) >= (queue.messages or 1) / 2:
        return Cause.IN_DOUBT
    if queue.paused:
        return Cause.PAUSED
    if lasting(progress.retrying_seconds):
        return Cause.RETRYING
    if lasting(queue.stuck_consumer_age_seconds):
        return _of_stuck_consumers(queue, stuck, all_stuck=lasting(progress.all_stuck_seconds))
    memory_ratio = snapshot.broker.memory.ratio or 0
    is_starving = queue.cache_enabled is False and memory_ratio >= _STARVING_MEMORY
    if lasting(progress.unclaimed_seconds) and not is_starving:
        return Cause.UNWANTED
    if lasting(progress.still_seconds):
        return _of_standstill(queue, progress, is_starving)
    if progress.dead_lettering:
        return Cause.RETRYING
    if queue.consumers == 0 and not queue.dequeued:
        return Cause.NO_CONSUMER
    return Cause.TOO_SLOW if queue.dequeued else Cause.UNKNOWN


def _of_stuck_consumers(queue: Queue, stuck: Sequence[StuckConsumer], all_stuck: bool) -> Cause:
    verdicts = {consumer.retrying for consumer in stuck}
    if True in verdicts and False not in verdicts:
        return Cause.RETRYING
    if not all_stuck:
        return Cause.ONE_STUCK
    # Artemis retries on the broker, where it would show.
    seen_to_hang = False in verdicts or queue.acknowledge_attempts is not None
    return Cause.ALL_HUNG if seen_to_hang else Cause.HUNG_OR_RETRYING


def _of_standstill(queue: Queue, progress: Progress, is_starving: bool) -> Cause:
    if queue.consumers == 0:
        return Cause.NO_CONSUMER
    if progress.stalled_seconds is not None:
        return Cause.HUNG_OR_RETRYING
    not_due = (queue.scheduled or 0) >= (queue.messages or 0)
    return Cause.UNKNOWN if is_starving or not_due or not queue.consumers else Cause.UNWANTED
