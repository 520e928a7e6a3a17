"""Messages that are dead-lettered or expire."""

import math
from collections import defaultdict
from collections.abc import Callable
from functools import partial

from amq_exporter.history.readings import Reading, Readings
from amq_exporter.history.runs import LONGEST_PATIENCE
from amq_exporter.snapshot import Queue, Topic
from amq_exporter.symptoms.case import SHORTEST_LOOK, Case, Measure, Scene, symptom
from amq_exporter.symptoms.facts import counted, rate, share

# A share is taken over enough departures for this many failures at its limit, so that chance
# seldom takes it across.
_EXPECTED_FAILURES = 6
_SHARE_WINDOWS = (60, 120, 240, 480, 900)
_FEWEST_FAILURES = 3
_MOST_SOURCES = 5
# A DLQ's sources are known only while these collectors work.
_SOURCES_NEED = "dead-letters", "queues"


def _has_yet_to_show_health(case: Case[Queue], event: str) -> bool:
    """A lull in the failures says nothing while no message succeeds either."""
    if run := case.past.runs.get(event):
        quiet = case.scene.history.now - run.last_at
        return quiet < LONGEST_PATIENCE and case.change(quiet).acknowledged < 1
    if not case.may_have_missed(event):
        return False
    departed = case.change(LONGEST_PATIENCE).departed
    return case.threshold("dead_letter_ratio") * departed < _FEWEST_FAILURES


def _failing_share(
    case: Case[Queue], event: str, failures: Callable[[Reading], float], after: str
) -> Measure | None:
    """Of the incident. To begin, it must also be over the limit in a quarter of an hour."""
    limit = case.threshold("dead_letter_ratio")
    if not case.ongoing(event):
        return Measure(None, limit, unsure=True) if _has_yet_to_show_health(case, event) else None
    spans = [case.change(seconds) for seconds in _SHARE_WINDOWS]
    recent = next((s for s in spans if limit * s.departed >= _EXPECTED_FAILURES), spans[-1])
    whole = recent if "dead_letter_ratio" in case.chosen else spans[-1]
    ratio, overall = (min(failures(span) / (span.departed or 1), 1) for span in (recent, whole))
    has_enough = round(failures(spans[-1]), 3) >= (1 if case.critical else _FEWEST_FAILURES)
    is_settled = case.watched >= SHORTEST_LOOK
    return Measure(
        (ratio if overall > limit else min(ratio, overall)) if has_enough and is_settled else None,
        limit,
        [share(ratio, after)],
        unsure=ratio > limit / 2,
        suspected=has_enough and not is_settled and ratio > limit,
    )


def _expires_to_the_dlq_by_design(scene: Scene, queue: Queue) -> bool:
    """Classic sends expired messages to the DLQ too, which the user may have allowed for."""
    matched = scene.settings.matcher[queue.name]
    is_exempt = "ActiveMQMessagesExpiring" in (matched.options.exempt or ())
    # Artemis, which alone counts kills, keeps the two apart.
    return queue.killed is None and (is_exempt or "expired_per_second" in matched.thresholds)


def _unwanted_dead_letters(scene: Scene, queue: Queue, change: Reading) -> float:
    if not _expires_to_the_dlq_by_design(scene, queue):
        return change.dead_lettered
    # Dead letters are read later, so they may include a sweep that the other counts do not.
    dead = min(change.dead_lettered, change.departed)
    return dead - change.expired if dead > 1.1 * change.expired else 0


@symptom(
    "ActiveMQDeadLetterRatioHigh",
    "queue_dead_letter",
    "ratio",
    Queue,
    pages=True,
    needs=("dead-letters",),
)
def dead_letter_share(case: Case[Queue]) -> Measure | None:
    """The share of dead letters among the messages that have left of late, while more keep coming.
    A broker that schedules retries itself counts each of them as leaving."""
    if case.subject.dlq:
        return None
    failures = partial(_unwanted_dead_letters, case.scene, case.subject)
    return _failing_share(case, "dead_lettered", failures, " of those that left were dead letters")


def _holds_failures(destination: Queue | Topic) -> bool:
    return isinstance(destination, Queue) and bool(destination.dlq or destination.holds_expired)


@symptom("ActiveMQMessagesExpiring", "queue_expired", "ratio", Queue, pages=True)
def expired_share(case: Case[Queue]) -> Measure | None:
    """The share of expired messages among those that have left a critical queue of late. It raises
    only the page, since a quiet queue can lose all that it gets and stay below any rate."""
    queue = case.subject
    if not case.critical or _holds_failures(queue) or "expired_per_second" in case.chosen:
        return None
    return _failing_share(
        case, "expired", lambda change: change.expired, " of those that left had expired"
    )


@symptom("ActiveMQMessagesExpiring", "destination_expiring", "per_second", Queue, Topic, pages=True)
def expiring(case: Case[Queue | Topic]) -> Measure | None:
    """The rate at which messages expire, over 2 to 10 minutes, while more keep expiring."""
    if _holds_failures(case.subject):
        return None
    limit = case.threshold("expired_per_second")
    if not case.ongoing("expired"):
        return Measure(None, limit, unsure=True) if case.may_have_missed("expired") else None
    window = min(max(_EXPECTED_FAILURES / (limit or math.inf), 120), 600)
    change = case.change(window)
    is_young = case.watched < window
    return Measure(
        change.expired / window,
        limit,
        [rate("messages expire at ", change.expired / (change.time or 1))],
        unsure=is_young or change.expired / window > limit / 2,
        suspected=is_young
        and change.expired >= max(_FEWEST_FAILURES, limit * max(change.time, 60)),
    )


def _is_to_blame(scene: Scene, source: Queue, readings: Readings) -> bool:
    """One read can meet a sweep half done, so allowed expiry is ruled out only by two in a row."""
    if not _expires_to_the_dlq_by_design(scene, source):
        return True
    recent = _SHARE_WINDOWS[1]
    window = recent if readings.change(recent).expired else LONGEST_PATIENCE
    spans = (
        end.since(readings.ago(readings.latest.time - end.time + window))
        for end in (readings.previous, readings.latest)
    )
    return all(_unwanted_dead_letters(scene, source, span) for span in spans)


@symptom("ActiveMQDLQGrowing", "dlq_received", "messages", Queue, needs=_SOURCES_NEED)
def dlq_growth(case: Case[Queue]) -> list[Measure] | None:
    """Dead letters in the last 10 minutes, while more keep coming. There is a series for each owner
    among the DLQ's sources, and one for its own owner if they do not explain what it received."""
    dlq, scene = case.subject, case.scene
    if not dlq.dlq or not (case.ongoing("received") or case.may_have_missed("received")):
        return None
    own = scene.settings.matcher[dlq.name].options.owner
    is_growing, is_young = bool(case.ongoing("received")), case.watched < LONGEST_PATIENCE
    blamed: dict[str | None, dict[str, float]] = defaultdict(dict)
    explained = 0.0
    for source in scene.sources.get(dlq.name, ()):
        past, options = (
            scene.history.queues[source.name],
            scene.settings.matcher[source.name].options,
        )
        if not past.readings:
            continue
        # A little longer than the DLQ's own window, since the two are not read at the same instant.
        explained += past.readings.change(LONGEST_PATIENCE + 120).dead_lettered
        run, change = past.runs.get("dead_lettered"), past.readings.change(LONGEST_PATIENCE)
        is_muted = not {"all", "ActiveMQDLQGrowing"}.isdisjoint(options.exempt or ())
        if is_growing and run and run.is_on:
            if not is_muted and _is_to_blame(scene, source, past.readings):
                blamed[options.owner or own][source.name] = max(change.dead_lettered, 1)
        elif is_young and not run:
            blamed.setdefault(options.owner or own, {})
    received = max(dlq.recent_dead_letters or 0, 1) if is_growing else 0
    # What came before the sources were first read may well be theirs.
    since = max(scene.history.first_worked_at.get(name, 0) for name in _SOURCES_NEED)
    seen = (
        min(case.change(scene.history.now - since).arrived, received)
        if since > case.past.began
        else received
    )
    is_unexplained = scene.blind.isdisjoint(_SOURCES_NEED) and seen > (
        5 + 2 * explained if explained else 0
    )
    if is_unexplained or (is_young and not is_growing):
        blamed.setdefault(own, {})
    measures = []
    for owner, counts in blamed.items():
        number = received if is_unexplained and owner == own else sum(counts.values())
        worst = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:_MOST_SOURCES]
        facts = [counted("it has received ", number, after=" in the last 10 minutes")]
        facts += [counted(f"source: {name}, with ", count) for name, count in worst]
        measures.append(Measure(number, 0, facts, unsure=True, owner=owner))
    return measures


@symptom("ActiveMQDLQNotEmpty", "dlq_held", "messages", Queue)
def dlq_depth(case: Case[Queue]) -> Measure | None:
    """Messages in a dead-letter queue."""
    queue = case.subject
    return (
        Measure(queue.messages, 0, [counted("it holds ", queue.messages)])
        if queue.dlq and queue.messages
        else None
    )
