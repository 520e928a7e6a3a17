"""Messages that wait."""

from amq_exporter.history.habits import LONGEST_IDLE, STOP_SECONDS
from amq_exporter.snapshot import Cause, DurableSubscription, Fact, Progress, Queue
from amq_exporter.symptoms.case import DEFAULTS, Case, Measure, symptom
from amq_exporter.symptoms.facts import lasted, titled
from amq_exporter.symptoms.trends import growth, is_catching_up, since_peak

# For growth and left-behind messages. With a scrape and a notification, it pages in 15 minutes.
_SLOW_FAULT_SECONDS = 770
# The plugin proves that one message keeps failing, so that case can page within 10 minutes.
_FAILING_SECONDS = 420
# Growth counts if it is this share of the arrivals, or once the backlog is so many seconds of them.
# Lower values would page on a queue that is merely busy.
_STEEP_SHARE, _NOTICEABLE_SECONDS = 0.04, 120
# These three never page, so they are long enough to sit out a deployment or a short outage.
_LONGEST_WITHOUT_CONSUMERS = 1800
_LONGEST_STARVED = 600
_LONGEST_OFFLINE = 3600
# After a start, `history.left_behind` needs this long to find left-behind messages again.
_SLOWEST_EVIDENCE = 300
# The age of a backlog that came in bursts dips and rises again, so a verdict holds within this.
_AGE_DIP_SECONDS = 150
_NO_PROGRESS = Progress(0)


def _is_backlog(case: Case[Queue]) -> bool:
    """False where messages stay by design."""
    queue = case.subject
    replaces = queue.replaced is not None and "max_age_seconds" not in case.chosen
    return not (queue.dlq or queue.holds_expired or queue.keeps_messages or replaces)


def _is_offline_subscription(queue: Queue) -> bool:
    return queue.routing_type == "multicast" and queue.consumers == 0 and not queue.link


def _must_keep_flowing(case: Case[Queue]) -> bool:
    """True for a critical queue that was flowing, unless the user has said what to allow."""
    flow, progress = case.past.flow, case.subject.progress or _NO_PROGRESS
    long_jobs = "stall_seconds" in case.chosen and progress.stalled_seconds is not None
    unset = "max_age_seconds" not in case.chosen and not long_jobs
    if not (case.critical and unset and flow and flow.is_steady):
        return False
    return case.scene.history.now - flow.last_at <= progress.still_seconds + LONGEST_IDLE


def _age_since_due(case: Case[Queue]) -> float:
    """A message that its sender has delayed does not wait until it is due."""
    queue, age = case.subject, case.subject.oldest_message_age_seconds or 0
    due = (queue.progress or _NO_PROGRESS).due_seconds
    if not queue.scheduled and due is None:
        return age
    if 2 * (queue.scheduled or 0) >= (queue.messages or 0) and case.change(300).acknowledged:
        return 0
    # Artemis also schedules a delayed retry, whose time does count as waiting.
    recent = case.change(900)
    is_retry = queue.cause is Cause.RETRYING or (
        recent.redispatched > 0 and not recent.acknowledged
    )
    return age if due is None or is_retry else min(age, due)


def _wait_limit(case: Case[Queue], wait: float) -> float:
    if "max_age_seconds" in case.chosen:
        return case.chosen["max_age_seconds"]
    queue, progress = case.subject, case.subject.progress or _NO_PROGRESS
    limit = case.threshold("max_age_seconds")
    if queue.inflight or queue.stuck_consumer_age_seconds is not None:
        limit = max(limit, case.threshold("stall_seconds"))
    # Each shorter limit counts from when its state began, whatever the wait was then.
    if progress.still_seconds >= 60 and _must_keep_flowing(case):
        limit = min(limit, max(wait - progress.still_seconds, 0) + STOP_SECONDS)
    passed_over = max(queue.left_behind_age_seconds or 0, queue.failing_seconds or 0)
    if case.critical and passed_over and "stall_seconds" not in case.chosen:
        limit = min(limit, wait - passed_over + _SLOW_FAULT_SECONDS)
        if queue.failing_seconds:
            limit = min(limit, wait - queue.failing_seconds + _FAILING_SECONDS)
    return limit


@symptom("ActiveMQMessagesTooOld", "queue_waiting", "seconds", Queue, pages=True, names_cause=True)
def waiting(case: Case[Queue]) -> Measure | None:
    """The longest wait in the queue that is not by design; a lower bound. It leaves out the age of
    a backlog that is catching up, unless max_age_seconds is set."""
    queue, progress = case.subject, case.subject.progress or _NO_PROGRESS
    if not (queue.messages or queue.retry_age_seconds) or not _is_backlog(case):
        return None
    has_own_limit = "max_age_seconds" in case.matched.thresholds
    if _is_offline_subscription(queue) and not (case.critical or has_own_limit):
        return None
    age, held_back = _age_since_due(case), queue.held_back_seconds
    wait = max(age, held_back)
    facts = [lasted("a message has waited at least ", wait)]
    # Classic does not count what expires for a subscriber.
    is_expiring = (case.ongoing("expired") or queue.expired is None) and not queue.scheduled
    if is_expiring and progress.still_seconds > wait and _must_keep_flowing(case):
        # Messages expire before they grow old, so the time without a consumption counts.
        wait = progress.still_seconds
        facts = [lasted("no message has been consumed for ", progress.still_seconds)]
    limit = _wait_limit(case, wait)
    timers = held_back, progress.still_seconds, progress.retrying_seconds, queue.retry_age_seconds
    is_young = case.watched < _SLOWEST_EVIDENCE
    unsure = is_young or any(map(case.may_be_longer, filter(None, timers)))
    unsure |= bool(queue.oldest_message_age_partial and case.may_be_longer(age))
    unsure |= bool(case.scene.failed_collectors & {"consumers" if queue.messages else "plugin"})
    unsure |= wait > limit - min(limit / 5, _AGE_DIP_SECONDS)
    unsure |= bool(case.past.flow and case.past.flow.is_interrupted)
    suspected = queue.cause is Cause.RETRYING and any(map(case.lasted_throughout, timers))
    if case.critical and limit <= DEFAULTS["max_age_seconds"] and not case.change(300).expired:
        is_due = (queue.scheduled or 0) < (queue.messages or 0)
        suspected |= is_due and case.lasted_throughout(progress.unattended_seconds)
    if (age > limit or unsure) and "max_age_seconds" not in case.chosen:
        catching_up = is_catching_up(case)
        if catching_up:
            wait, unsure = held_back, is_young or case.may_be_longer(held_back or None)
        elif catching_up is None and age > limit:
            wait, unsure = held_back, True
            suspected |= case.watched < _SLOWEST_EVIDENCE and not since_peak(case)
    return Measure(wait, limit, facts, unsure, suspected)


@symptom("ActiveMQMessagesTooOld", "queue_growing", "seconds", Queue, pages=True, names_cause=True)
def growing(case: Case[Queue]) -> Measure | None:
    """For how long the backlog of a critical queue has only grown, up to about 20 minutes. It
    raises only the page."""
    queue = case.subject
    if not (case.critical and queue.messages and _is_backlog(case)):
        return None
    if "max_age_seconds" in case.chosen:
        return None
    limit = max(_SLOW_FAULT_SECONDS, case.chosen.get("stall_seconds", 0))
    change, fall = growth(case)
    delays = queue.messages * change.time >= _NOTICEABLE_SECONDS * change.arrived
    is_steep = change.depth >= _STEEP_SHARE * change.arrived
    is_clear = change.depth >= max(5, 3 * fall) and (is_steep or delays)
    catching_up = is_catching_up(case) if change.time else False
    if catching_up:
        return None
    is_deep = queue.messages >= case.threshold("backlog_messages")
    return Measure(
        change.time if is_clear and catching_up is False else None,
        limit,
        [lasted("its backlog has kept growing for ", change.time)],
        unsure=change.time > limit or case.may_be_longer(change.time + _AGE_DIP_SECONDS),
        suspected=is_deep
        and (is_steep or delays)
        and change.depth > 0
        and case.lasted_throughout(change.time),
    )


@symptom(
    "ActiveMQConsumersStalled", "queue_stalled", "seconds", Queue, pages=True, names_cause=True
)
def stalled(case: Case[Queue]) -> Measure | None:
    """For how long consumers have held messages while none has left, but by expiry."""
    queue = case.subject
    if not queue.progress or (seconds := queue.progress.stalled_seconds) is None:
        return None
    unsure = case.may_be_longer(seconds)
    if unsure and queue.cause is Cause.ALL_HUNG:
        # The broker has timed the transaction from before the exporter started.
        seconds = max(seconds, queue.oldest_transaction_age_seconds or 0)
    limit = STOP_SECONDS if _must_keep_flowing(case) else case.threshold("stall_seconds")
    return Measure(
        seconds, limit, [lasted("its consumers have completed nothing for ", seconds)], unsure
    )


@symptom("ActiveMQConsumerStuck", "queue_one_stuck", "seconds", Queue, pages=True, names_cause=True)
def one_stuck(case: Case[Queue]) -> Measure | None:
    """For how long one consumer has held messages and completed none, while others work."""
    queue, seconds = case.subject, case.subject.stuck_consumer_age_seconds
    if not queue.progress:
        return None
    limit = case.chosen.get(
        "stall_seconds", STOP_SECONDS if queue.progress.peers_flow else DEFAULTS["stall_seconds"]
    )
    if seconds is None:
        return (
            Measure(None, limit, unsure=True)
            if "consumers" in case.scene.failed_collectors
            else None
        )
    all_hang = seconds and (queue.progress.stalled_seconds or 0) >= 0.8 * seconds
    if all_hang and not queue.progress.peers_flow:
        return Measure(None, limit, unsure=True)
    facts = [lasted("one consumer has held messages and completed none for ", seconds)]
    return Measure(seconds, limit, facts, case.may_be_longer(seconds))


def _with_depth(fact: Fact, depth: int | None) -> list[Fact]:
    return [titled(fact), titled(Fact("", depth or 0, after=" waiting"))]


def _is_deep(case: Case[Queue]) -> bool:
    queue = case.subject
    return (queue.messages or 0) >= max(
        case.threshold("backlog_messages"), (queue.scheduled or 0) + 1
    )


@symptom("ActiveMQBacklogWithoutConsumers", "queue_unattended", "seconds", Queue)
def unattended(case: Case[Queue]) -> Measure | None:
    """For how long a backlog has had no consumer, and no message has left it."""
    queue = case.subject
    if not queue.progress or queue.consumers != 0 or not _is_deep(case):
        return None
    if not _is_backlog(case) or queue.replaced is not None or _is_offline_subscription(queue):
        return None
    if "expired_per_second" in case.chosen and case.ongoing("expired"):
        return None
    seconds = queue.progress.unattended_seconds or 0
    limit = max(_LONGEST_WITHOUT_CONSUMERS, case.chosen.get("max_age_seconds", 0))
    facts = _with_depth(lasted("no consumer for ", seconds), queue.messages)
    return Measure(seconds, limit, facts, case.may_be_longer(seconds))


@symptom("ActiveMQConsumersStarved", "queue_starved", "seconds", Queue)
def starved(case: Case[Queue]) -> Measure | None:
    """For how long consumers have been given nothing although a backlog is on disk."""
    queue, progress = case.subject, case.subject.progress
    if not (progress and queue.consumers and (queue.cache_enabled is False or queue.spilling)):
        return None
    has_other_cause = progress.stalled_seconds is not None or progress.retrying_seconds
    if has_other_cause or queue.paused or queue.missing_messages or not _is_deep(case):
        return None
    seconds = progress.still_seconds
    facts = _with_depth(lasted("consumers have got nothing for ", seconds), queue.messages)
    return Measure(seconds, _LONGEST_STARVED, facts, case.may_be_longer(seconds))


@symptom(
    "ActiveMQDurableSubscriptionAbandoned",
    "durable_subscription_offline",
    "seconds",
    DurableSubscription,
    needs=("durable",),
)
def abandoned(case: Case[DurableSubscription]) -> Measure | None:
    """For how long a subscriber with a backlog has been offline and has taken nothing."""
    subscription, seconds = case.subject, case.subject.away_seconds
    if seconds is None or (subscription.pending or 0) < case.threshold("backlog_messages"):
        return None
    whose = " of ".join(filter(None, [f"subscription {subscription.name}", subscription.client_id]))
    facts = _with_depth(lasted(f"{whose} has been offline for ", seconds), subscription.pending)
    return Measure(seconds, _LONGEST_OFFLINE, facts, case.may_be_longer(seconds))
