"""One row for each backlog of a snapshot, with the verdicts that are about it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from amq_exporter.findings.catalogue import KINDS, SEVERITIES, Kind
from amq_exporter.findings.live.verdicts import FINDINGS
from amq_exporter.settings import BrokerSettings
from amq_exporter.settings.matcher import Matched
from amq_exporter.snapshot import (
    Address,
    Cause,
    DurableSubscription,
    Queue,
    Snapshot,
    Topic,
    Verdict,
)
from amq_exporter.status.model import Backlog
from amq_exporter.symptoms.case import settings_of
from amq_exporter.symptoms.catalogue import ONLY_FOR_THE_PAGE, PAGE, SYMPTOMS
from amq_exporter.symptoms.waiting import waiting

SYMPTOM_NAMED = {symptom.name: symptom for symptom in SYMPTOMS}
_KINDS: dict[type, str] = {
    Queue: "queue",
    Topic: "topic",
    DurableSubscription: "subscription",
    Address: "address",
}

Subject = Queue | Topic | DurableSubscription
# The destination, client and subscription, as in an alert's labels.
Key = tuple[str, str | None, str | None]


class Row(NamedTuple):
    backlog: Backlog
    # None where the snapshot has only verdicts, as while the broker is down.
    subject: Subject | None
    verdicts: Sequence[Verdict]


def rows(snapshot: Snapshot, settings: BrokerSettings, is_current: bool) -> Iterator[Row]:
    is_judged = snapshot.judged and is_current
    for (name, client_id, subscription), subject, verdicts in _with_verdicts(snapshot):
        options = matched(name, subject, settings).options
        kind = _kind(subject, verdicts)
        backlog = Backlog(snapshot.label, kind, name, client_id, subscription, owner=options.owner)
        if _set_figures(backlog, subject) and is_judged:
            backlog.state = "exempt" if "all" in (options.exempt or ()) else "ok"
        if verdicts:
            _set_verdicts(backlog, verdicts, subject)
        yield Row(backlog, subject, verdicts)


def matched(name: str, subject: Subject | None, settings: BrokerSettings) -> Matched:
    if isinstance(subject, Queue):
        return settings_of(subject, settings.matcher)
    if isinstance(subject, DurableSubscription):
        return settings.matcher.of_subscriber(name, subject.name)
    return settings.matcher[name]


def _with_verdicts(snapshot: Snapshot) -> Iterator[tuple[Key, Subject | None, Sequence[Verdict]]]:
    by_key: dict[Key, list[Verdict]] = defaultdict(list)
    for verdict in snapshot.verdicts:
        by_key[verdict.destination, verdict.client_id, verdict.subscription].append(verdict)
    measured: dict[Key, list[Subject]] = {key: [] for key in by_key}
    subjects: list[Subject] = [*snapshot.backlogs, *snapshot.topics]
    # A durable subscription that has lately held messages is among the backlogs already.
    known = {key_of(queue) for queue in snapshot.backlogs if queue.subscriber}
    subjects += (each for each in snapshot.durable_subscriptions if key_of(each) not in known)
    for subject in subjects:
        if (key := key_of(subject)) in measured:
            measured[key].append(subject)
        else:
            yield key, subject, ()
    for key, same_name in measured.items():
        for subject, verdicts in zip(same_name, _shared_out(by_key[key], same_name), strict=True):
            yield key, subject, verdicts
        if not same_name:
            yield key, None, by_key[key]


def key_of(subject: Subject) -> Key:
    if isinstance(subject, DurableSubscription):
        return subject.topic, subject.client_id or None, subject.name
    if isinstance(subject, Queue) and (each := subject.subscriber):
        return each.topic, each.client_id, each.name
    return subject.name, None, None


def _shared_out(verdicts: list[Verdict], same_name: list[Subject]) -> list[list[Verdict]]:
    """Gives each subject its verdicts, where a queue and a topic have the same name."""
    shares: list[list[Verdict]] = [[] for _ in same_name]
    for verdict in sorted(verdicts, key=lambda verdict: verdict.symptom == PAGE.name):
        kinds = SYMPTOM_NAMED[verdict.symptom].subjects
        fitting = [own for own, each in zip(shares, same_name, strict=True) if type(each) in kinds]
        troubled = [own for own in shares if any(other.unresolved for other in own)]
        for own in fitting or troubled or shares:
            own.append(verdict)
    return shares


def _kind(subject: Subject | None, verdicts: Sequence[Verdict]) -> str | None:
    if isinstance(subject, Queue) and (subject.subscriber or not subject.is_queue):
        return "subscription" if subject.subscriber else "link"
    if subject:
        return _KINDS[type(subject)]
    if any(verdict.subscription for verdict in verdicts):
        return "subscription"
    kinds = {kind for verdict in verdicts for kind in SYMPTOM_NAMED[verdict.symptom].subjects}
    return _KINDS.get(kinds.pop()) if len(kinds) == 1 else None


def _set_figures(backlog: Backlog, subject: Subject | None) -> bool:
    """Returns whether enough of the subject was read to judge it."""
    if isinstance(subject, Queue):
        backlog.depth, backlog.consumers = subject.messages, subject.consumers
        backlog.enqueued_per_second = subject.enqueued_per_second
        backlog.dequeued_per_second = subject.dequeued_per_second
        backlog.wait_seconds = subject.oldest_message_age_seconds if subject.messages else None
        return subject.messages is not None and subject.enqueued is not None
    if isinstance(subject, Topic):
        backlog.depth, backlog.consumers = subject.pending, subject.consumers
        backlog.enqueued_per_second = subject.enqueued_per_second
        return subject.enqueued is not None or subject.pending is not None
    if subject:
        backlog.depth = subject.pending
        backlog.consumers = None if subject.active is None else int(subject.active)
    return backlog.depth is not None


def _set_verdicts(backlog: Backlog, verdicts: Sequence[Verdict], subject: Subject | None) -> None:
    for verdict in verdicts:
        # The measure leaves out a wait that is by design or is being caught up with. The limit
        # does not apply to such a wait, so that is shown without one.
        if verdict.symptom == waiting.name and verdict.value is not None:
            is_whole_wait = verdict.value >= (backlog.wait_seconds or 0) - 1
            if verdict.broken or is_whole_wait:
                backlog.wait_seconds, backlog.wait_limit_seconds = verdict.value, verdict.limit
    shown = [v for v in verdicts if v.broken] or [v for v in verdicts if v.suspected]
    firing = [v for v in shown if v.broken and v.symptom not in ONLY_FOR_THE_PAGE]
    backlog.alerts = tuple(sorted({verdict.alert for verdict in firing}))
    severity = min((finding_kind(v).severity for v in firing), key=SEVERITIES.index, default=None)
    if severity:
        backlog.state = severity
    elif shown:
        backlog.state = "suspect"
    elif any(verdict.unresolved for verdict in verdicts):
        backlog.state = "unknown"
    # The page's verdict is skipped, since it only counts the other symptoms.
    if symptoms := [verdict for verdict in shown if verdict.symptom != PAGE.name]:
        gravest = min(map(finding_kind, symptoms), key=lambda kind: SEVERITIES.index(kind.severity))
        backlog.problem = gravest.title
    explained = any(SYMPTOM_NAMED[verdict.symptom].names_cause for verdict in symptoms)
    if explained and isinstance(subject, Queue) and subject.cause is not Cause.UNKNOWN:
        backlog.cause = subject.cause and subject.cause.value


def finding_kind(verdict: Verdict) -> Kind:
    return KINDS[FINDINGS[verdict.alert]]
