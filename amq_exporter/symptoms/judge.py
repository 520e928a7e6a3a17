"""Measures every symptom of every destination, and keeps a verdict until it is known to be well."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from amq_exporter.history.broker import History
from amq_exporter.history.past import UNKNOWN, Past
from amq_exporter.history.traffic import Expected, Traffic
from amq_exporter.settings import BrokerSettings
from amq_exporter.settings.matcher import Matched
from amq_exporter.snapshot import (
    Address,
    DeletedQueue,
    DurableSubscription,
    Fact,
    Queue,
    Snapshot,
    StuckConsumer,
    Topic,
    Verdict,
)
from amq_exporter.symptoms.case import SHORTEST_LOOK, Case, Measure, Scene, Symptom, settings_of
from amq_exporter.symptoms.catalogue import PAGE, SYMPTOMS
from amq_exporter.symptoms.causes import give_causes
from amq_exporter.symptoms.error_queues import ErrorQueues
from amq_exporter.symptoms.explanations import about_whose, explained
from amq_exporter.symptoms.facts import shared, titled
from amq_exporter.symptoms.other_topics import TopicCap
from amq_exporter.symptoms.steps import BY_ALERT, BY_CAUSE

_BY_NAME = {symptom.name: symptom for symptom in SYMPTOMS}
_BY_SUBJECT = {
    kind: [symptom for symptom in SYMPTOMS if kind in symptom.subjects]
    for kind in (Queue, Topic, Address, DurableSubscription, Traffic, DeletedQueue)
}
_NEEDED = {"consumers", "topics", *(name for symptom in SYMPTOMS for name in symptom.needs)}
# A member of a failover group that has not served for so long has handed its messages over.
_HANDED_OVER_SECONDS = 900
_NO_PAST = Past(UNKNOWN, 0, 0)
# Enough for a rate of one message a day.
_DIGITS = 6

Key = tuple[str | None, ...]


def _key(v: Verdict) -> Key:
    return v.symptom, v.destination, v.owner, v.policy, v.client_id, v.subscription


class Judge:
    """One broker's verdicts. They outlive failed reads, reloads and the broker's restarts."""

    def __init__(self) -> None:
        self.history, self._expected = History(), Expected()
        self._error_queues, self._topic_cap = ErrorQueues(self.history), TopicCap()
        self._unresolved: dict[Key, Verdict] = {}
        # Until every destination has been judged once, an unsure verdict counts as unresolved.
        self._has_judged_all = False
        self._unread_since: float | None = None

    @property
    def alerting(self) -> set[str]:
        broken = [verdict for verdict in self._unresolved.values() if verdict.broken]
        return {name for each in broken for name in (each.destination, each.queue) if name}

    def hold(self, snapshot: Snapshot, now: float, may_be_standby: bool) -> None:
        """Keeps the last verdicts through a scrape in which no destination was read."""
        self._unread_since = self._unread_since or now
        if may_be_standby and now - self._unread_since > _HANDED_OVER_SECONDS:
            self._unresolved, snapshot.judged = {}, True
        snapshot.verdicts = [_unmeasured(verdict) for verdict in self._unresolved.values()]

    def judge(self, snapshot: Snapshot, settings: BrokerSettings) -> None:
        """Call it once the history has recorded the snapshot and every collector has run."""
        history, self._unread_since = self.history, None
        history.whole_broker.record(snapshot, history.now)
        self._expected.record(snapshot, history, settings.matcher)
        sources, stuck = defaultdict(list), defaultdict(list)
        for queue in snapshot.queues:
            if queue.dead_letter_queue:
                sources[queue.dead_letter_queue].append(queue)
        for consumer in snapshot.stuck_consumers:
            stuck[consumer.queue].append(consumer)
        blind = history.failed_collectors(snapshot)
        self._error_queues.update(snapshot, settings.matcher, sources)
        scene = Scene(snapshot, history, settings, blind, sources, self._error_queues)
        give_causes(scene, stuck)
        snapshot.watched_seconds = history.now - history.began
        verdicts: dict[Key, Verdict] = {}
        for case in _cases(scene, self._expected):
            for verdict in self._verdicts(case, stuck):
                # A queue and a topic may have the same name.
                if (other := verdicts.get(key := _key(verdict))) is None or _severity(
                    verdict
                ) > _severity(other):
                    verdicts[key] = verdict
        for key, verdict in self._unresolved.items():
            if key not in verdicts and verdict.symptom != PAGE.name and _was_unseen(verdict, scene):
                verdicts[key] = _unmeasured(verdict)
        verdicts |= {_key(page): page for page in _pages(list(verdicts.values()))}
        snapshot.verdicts = list(verdicts.values())
        self._unresolved = {key: each for key, each in verdicts.items() if each.unresolved}
        has_seen_all = self._has_judged_all or scene.failed_collectors.isdisjoint(_NEEDED)
        snapshot.judged = has_seen_all and snapshot.watched_seconds >= SHORTEST_LOOK
        self._has_judged_all |= snapshot.judged
        self._topic_cap.choose(snapshot, history, settings)

    def _verdicts(
        self, case: Case[Any], stuck: Mapping[str, Sequence[StuckConsumer]]
    ) -> Iterator[Verdict]:
        subject = case.subject
        # Subscribers come and go in their thousands, and one that keeps up needs no series.
        is_shown = not isinstance(subject, Queue) or subject.is_queue or subject.is_behind
        for symptom in _BY_SUBJECT[type(subject)]:
            if not (found := symptom.measure(case)):
                continue
            for measure in found if isinstance(found, list) else (found,):
                verdict = self._verdict(symptom, measure, case)
                if verdict.suspected or symptom.is_past(verdict.value, verdict.limit):
                    _explain(verdict, measure, case, stuck)
                if verdict.unresolved or (is_shown and verdict.value is not None):
                    yield verdict

    def _verdict(self, symptom: Symptom, measure: Measure, case: Case[Any]) -> Verdict:
        subject, scene, matched = case.subject, case.scene, case.matched
        exempt = matched.options.exempt or ()
        value = None if measure.value is None else round(measure.value, _DIGITS)
        verdict = Verdict(
            symptom.name,
            symptom.alert,
            subject.name,
            measure.owner or matched.options.owner,
            value,
            limit=None,
            broken=False,
            unresolved=False,
            labels=matched.labels | measure.labels if measure.labels else matched.labels,
            policy=measure.policy,
            may_page=case.critical and symptom.pages and PAGE.alert not in exempt,
        )
        _place(verdict, subject)
        if "all" in exempt or symptom.alert in exempt:
            return verdict
        verdict.limit = round(measure.limit, _DIGITS)
        before = self._unresolved.get(_key(verdict))
        if symptom.is_past(value, verdict.limit):
            verdict.broken = verdict.unresolved = True
        elif before and (measure.unsure or _cannot_look(symptom, scene, case.watched)):
            verdict.broken, verdict.unresolved = before.broken, True
            # The present figures would not tell why it is still held to be broken.
            verdict.facts, verdict.step = before.facts, before.step
            verdict.labels = before.labels if measure.labels is not None else verdict.labels
        else:
            verdict.unresolved = (measure.unsure or measure.suspected) and not self._has_judged_all
        verdict.suspected = measure.suspected and verdict.unresolved and not verdict.broken
        return verdict


def _place(verdict: Verdict, subject: object) -> None:
    """A subscriber's verdict stands under its topic."""
    if isinstance(subject, DurableSubscription):
        verdict.destination, verdict.client_id = subject.topic, subject.client_id or None
        verdict.subscription = subject.name
    elif isinstance(subject, Queue) and (subject.subscriber or not subject.is_queue):
        verdict.backlog, verdict.queue = subject.name, subject.name if subject.is_queue else None
        if each := subject.subscriber:
            verdict.destination, verdict.client_id = each.topic, each.client_id
            verdict.subscription = each.name


def _cases(scene: Scene, expected: Expected) -> Iterator[Case[Any]]:
    """Leaves out idle destinations, for which no symptom has anything to measure."""
    snapshot, history, matcher = scene.snapshot, scene.history, scene.settings.matcher
    for_broker = scene.settings.thresholds.model_dump(exclude_none=True)

    def case(subject: Any, past: Past, matched: Matched | None = None) -> Case[Any]:
        matched = matched or matcher[subject.name]
        chosen = for_broker | matched.thresholds if matched.thresholds else for_broker
        watched = history.now - max(past.began, history.began)
        return Case(subject, past, scene, matched, chosen, watched, bool(matched.options.critical))

    for pasts, read in (
        (history.queues, snapshot.queues),
        (history.others, snapshot.other_backlogs),
        (history.topics, snapshot.topics),
    ):
        for each in read:
            past = pasts.get(each.name)
            if past and past.counted_at == history.now and (past.readings or each.spilling):
                yield case(
                    each, past, settings_of(each, matcher) if isinstance(each, Queue) else None
                )
    for address in snapshot.addresses:
        if address.full_policy or address.unrouted or address.is_losing or address.blocked:
            yield case(address, history.addresses.get(address.name, _NO_PAST))
    for durable in snapshot.durable_subscriptions:
        if durable.pending:
            yield case(durable, _NO_PAST, matcher.of_subscriber(durable.topic, durable.name))
    yield from (
        case(each, _NO_PAST) for each in snapshot.deleted_queues if matcher[each.name].wanted
    )
    yield from (case(each, Past(UNKNOWN, each.began, 0)) for each in expected.values())


def _explain(
    verdict: Verdict,
    measure: Measure,
    case: Case[Any],
    stuck: Mapping[str, Sequence[StuckConsumer]],
) -> None:
    verdict.facts, verdict.step = list(measure.facts), measure.step or BY_ALERT[verdict.alert]
    if _BY_NAME[verdict.symptom].names_cause:
        queue, consumers = case.subject, case.scene.snapshot.known_consumers or {}
        own = stuck.get(queue.name, ()), consumers.get(queue.name, ())
        verdict.facts = explained(queue, measure.facts, *own, case.scene.snapshot)
        # A symptom with a title of its own is about more than the wait that the cause explains.
        if not any(fact.in_title for fact in measure.facts):
            verdict.step = BY_CAUSE.get(queue.cause, verdict.step)
    elif verdict.facts:
        verdict.facts[0] = titled(verdict.facts[0])
    if isinstance(case.subject, Queue):
        verdict.facts = about_whose(case.subject, verdict.facts)
    verdict.facts = list(map(shared, verdict.facts))


def _severity(verdict: Verdict) -> tuple[bool, bool, float]:
    return verdict.broken, verdict.unresolved, verdict.value or 0


def _cannot_look(symptom: Symptom, scene: Scene, watched: float) -> bool:
    return watched < SHORTEST_LOOK or not scene.failed_collectors.isdisjoint(symptom.needs)


def _was_unseen(verdict: Verdict, scene: Scene) -> bool:
    """Whether the lack of a measure says nothing, because its destination could not be read."""
    history, name = scene.history, verdict.destination
    exempt = scene.settings.matcher[name].options.exempt or ()
    if "all" in exempt or verdict.alert in exempt:
        return False
    name = verdict.backlog or name
    kinds = [pasts for pasts in (history.queues, history.topics, history.others) if name in pasts]
    began = max([history.began, *(pasts[name].began for pasts in kinds)])
    return _cannot_look(_BY_NAME[verdict.symptom], scene, history.now - began) or any(
        pasts[name].counted_at < history.now
        and (pasts.whole_at is None or pasts[name].seen_at == history.now)
        for pasts in kinds
    )


def _unmeasured(verdict: Verdict) -> Verdict:
    return replace(verdict, value=None, limit=None, suspected=False)


def _pages(verdicts: list[Verdict]) -> Iterator[Verdict]:
    """A critical destination or subscriber has one page, whichever of its symptoms come and go."""
    paging = defaultdict(list)
    for verdict in verdicts:
        if verdict.unresolved and verdict.may_page:
            paging[verdict.destination, verdict.client_id, verdict.subscription].append(verdict)
    for own in paging.values():
        broken = [verdict for verdict in own if verdict.broken]
        told = broken or [verdict for verdict in own if verdict.suspected]
        yield replace(
            (told or own)[0],
            symptom=PAGE.name,
            alert=PAGE.alert,
            value=len(broken),
            limit=0,
            suspected=bool(told) and not broken,
            facts=_merged(told),
            policy=None,
        )


def _merged(verdicts: list[Verdict]) -> list[Fact]:
    """The first verdict's title, and then each fact once, with the shared ones last."""
    title = [fact for verdict in verdicts[:1] for fact in verdict.facts if fact.in_title]
    told = {(fact.before, fact.after) for fact in title}
    rest: dict[tuple[str, str], Fact] = {}
    for fact in (fact for verdict in verdicts for fact in verdict.facts):
        if (words := (fact.before, fact.after)) not in told:
            rest[words] = rest.pop(words, fact)
    return [*title, *(shared(replace(fact, in_title=False)) for fact in rest.values())]
