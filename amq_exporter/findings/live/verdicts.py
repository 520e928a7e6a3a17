"""Turns verdicts into findings, without judging anything again."""

from collections import defaultdict
from collections.abc import Mapping

from amq_exporter.findings.catalogue import KINDS, finding
from amq_exporter.findings.live.dead_letters import DeadLetters
from amq_exporter.findings.wording import duration
from amq_exporter.snapshot import Cause, Finding, Queue, Sample, Snapshot, StuckConsumer, Verdict
from amq_exporter.symptoms.catalogue import ONLY_FOR_THE_PAGE, PAGE
from amq_exporter.symptoms.explanations import about_cause
from amq_exporter.symptoms.waiting import one_stuck, stalled, waiting

# For each alert about a destination, the finding that reports it.
FINDINGS = {
    "ActiveMQAddressFull": "address_full",
    "ActiveMQBacklogWithoutConsumers": "backlog_without_consumers",
    "ActiveMQConsumerStuck": "consumer_stuck",
    "ActiveMQConsumersStalled": "consumers_stalled",
    "ActiveMQConsumersStarved": "consumers_starved",
    "ActiveMQCriticalQueueFailing": "critical_queue_failing",
    "ActiveMQDLQGrowing": "dead_letters_growing",
    "ActiveMQDLQNotEmpty": "dead_letters",
    "ActiveMQDeadLetterRatioHigh": "dead_letter_ratio_high",
    "ActiveMQDurableSubscriptionAbandoned": "subscription_abandoned",
    "ActiveMQFailedMessagesDropped": "failed_messages_dropped",
    "ActiveMQMessagesDiscarded": "messages_discarded",
    "ActiveMQMessagesExpiring": "messages_expiring",
    "ActiveMQMessagesLost": "messages_vanishing",
    "ActiveMQMessagesTooOld": "messages_too_old",
    "ActiveMQMessagesUnrouted": "messages_unrouted",
    "ActiveMQPrefetchChurn": "prefetch_churn",
    "ActiveMQProbableSilentLoss": "probable_silent_loss",
    "ActiveMQProducersBlocked": "producers_blocked",
    "ActiveMQRedeliveryDivergence": "redeliveries_high",
    "ActiveMQSpillOnset": "spilling",
    "ActiveMQSpilledMessagesLost": "messages_lost",
    "ActiveMQTooFewConsumers": "too_few_consumers",
    "ActiveMQTrafficLow": "traffic_low",
}
_STALLS = (stalled.name, one_stuck.name)
_STALLS_BY_CAUSE = {Cause.RETRYING: "consumers_retrying", Cause.ALL_HUNG: "consumers_hung"}


def verdict_findings(snapshot: Snapshot, samples: Mapping[str, Sample]) -> list[Finding]:
    queues, dead_letters = (
        {queue.name: queue for queue in snapshot.backlogs},
        DeadLetters(snapshot, samples),
    )
    stuck = defaultdict(list)
    for consumer in snapshot.stuck_consumers:
        stuck[consumer.queue].append(consumer)
    found: dict[tuple[str | None, ...], Finding] = {}
    for verdict in sorted(snapshot.verdicts, key=lambda v: (not v.broken, -(v.value or 0))):
        queue = queues.get(verdict.backlog or verdict.destination)
        if not verdict.unresolved or not (name := _id(verdict, queue, snapshot.watched_seconds)):
            continue
        evidence = [str(fact) for fact in verdict.facts]
        if queue and name == "consumers_busy":
            evidence = _of_busy_consumers(verdict, queue, stuck[queue.name])
        if not verdict.broken:
            evidence.append(f"watched for only {duration(snapshot.watched_seconds)}")
        fix = verdict.step if verdict.broken else None
        if queue and queue.dlq:
            evidence += dead_letters.origins(queue) if name == "dead_letters" else []
            fix = dead_letters.fix(queue) if name.startswith("dead_letters") else None
        elif queue and queue.cause is Cause.IN_DOUBT:
            fix = KINDS["transactions_in_doubt"].fix
        key = name, verdict.destination, verdict.owner, verdict.client_id, verdict.subscription
        found.setdefault(key, finding(name, verdict.destination, "; ".join(evidence), fix=fix))
    return list(found.values())


def _of_busy_consumers(verdict: Verdict, queue: Queue, stuck: list[StuckConsumer]) -> list[str]:
    waited, allowed = (duration(seconds or 0) for seconds in (verdict.value, verdict.limit))
    return [
        f"none completed for {waited} of {allowed} allowed",
        *map(str, about_cause(queue, stuck)),
    ]


def _id(verdict: Verdict, queue: Queue | None, watched: float) -> str | None:
    cause = queue.cause if queue else None
    if verdict.symptom in ONLY_FOR_THE_PAGE:
        return None
    if verdict.symptom in _STALLS and verdict.broken:
        return (cause and _STALLS_BY_CAUSE.get(cause)) or FINDINGS[verdict.alert]
    if verdict.symptom in _STALLS:
        is_busy = cause is not Cause.RETRYING and (verdict.value or 0) > watched / 2
        return "consumers_busy" if is_busy else None
    if verdict.suspected and verdict.symptom == PAGE.name:
        return "critical_queue_at_risk"
    if verdict.suspected and verdict.symptom == waiting.name and queue:
        if cause is Cause.RETRYING:
            return "consumers_retrying"
        if (queue.oldest_message_age_seconds or 0) <= (verdict.limit or 0):
            return None
    return FINDINGS[verdict.alert] if verdict.broken or verdict.suspected else None
