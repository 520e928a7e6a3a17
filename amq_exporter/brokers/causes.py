"""Why a queue's messages wait. Notifications, `check` and the status page all quote this."""

from collections.abc import Sequence

from amq_exporter.snapshot import Cause, Progress, Queue, StuckConsumer

# A state explains the wait once it has lasted for half of it, or for this long.
_LONG_ENOUGH = 300.0
# Above this share of message memory, Classic stops paging messages in.
_STARVING_MEMORY = 0.7


def cause_of_wait(queue: Queue, stuck: Sequence[StuckConsumer], memory_ratio: float) -> Cause:
    progress = queue.progress
    assert progress

    long_enough = min((queue.wait_seconds or 0) / 2, _LONG_ENOUGH)

    def lasting(seconds: float | None) -> bool:
        return bool(seconds and seconds >= long_enough)

    if queue.paused:
        return Cause.PAUSED
    if lasting(progress.retrying_seconds):
        return Cause.RETRYING
    if lasting(queue.stuck_consumer_age_seconds):
        return _of_stuck_consumers(queue, stuck, everyone=lasting(progress.all_stuck_seconds))
    if lasting(progress.unclaimed_seconds):
        return Cause.UNWANTED
    if lasting(progress.still_seconds):
        return _of_standstill(queue, progress, memory_ratio)
    if progress.dead_lettering:
        return Cause.RETRYING
    if queue.consumers == 0 and not queue.dequeued:
        return Cause.NO_CONSUMER
    return Cause.TOO_SLOW if queue.dequeued else Cause.UNKNOWN


def _of_stuck_consumers(queue: Queue, stuck: Sequence[StuckConsumer], everyone: bool) -> Cause:
    verdicts = {consumer.retrying for consumer in stuck}
    if True in verdicts and False not in verdicts:
        return Cause.RETRYING
    if not everyone:
        return Cause.ONE_STUCK
    # Artemis retries on the broker, where it would show.
    seen_to_hang = False in verdicts or queue.acknowledge_attempts is not None
    return Cause.ALL_HUNG if seen_to_hang else Cause.HUNG_OR_RETRYING


def _of_standstill(queue: Queue, progress: Progress, memory_ratio: float) -> Cause:
    if queue.consumers == 0:
        return Cause.NO_CONSUMER
    if progress.stalled_seconds is not None:
        return Cause.HUNG_OR_RETRYING
    starving = queue.cache_enabled is False and memory_ratio >= _STARVING_MEMORY
    not_due = (queue.scheduled or 0) >= (queue.messages or 0)
    return Cause.UNKNOWN if starving or not_due or not queue.consumers else Cause.UNWANTED
