"""Messages that are dead-lettered or expire."""

import math
from collections.abc import Callable

from msgspec.structs import replace

from amq_exporter.history.readings import Reading
from amq_exporter.history.runs import LONGEST_QUIET
from amq_exporter.snapshot import Queue, Topic
from amq_exporter.symptoms.case import SHORTEST_LOOK, Case, Measure, Scene, settings_of, symptom
from amq_exporter.symptoms.facts import rate, share, titled

# A ratio is taken over the shortest window with enough departures for this many failures at its
# limit. More would react later, and fewer would cross the limit by chance.
_EXPECTED_FAILURES = 6
_SHARE_WINDOWS = (60, 120, 240, 480, 900)
# One or two bad messages raise no alert, unless the queue is critical.
_FEWEST_FAILURES = 3


def _may_still_be_failing(case: Case[Queue], counted_in: Case[Queue], event: str) -> bool:
    """A pause in the failures proves nothing while no message succeeds either."""
    if run := counted_in.past.runs.get(event):
        quiet = case.scene.history.now - run.last_at
        return quiet < LONGEST_QUIET and case.change(quiet).acknowledged < 1
    if not counted_in.may_have_missed(event):
        return False
    departed = case.change(LONGEST_QUIET).departed
    return case.threshold("dead_letter_ratio") * departed < _FEWEST_FAILURES


def _failing_share(
    case: Case[Queue],
    events: list[tuple[Case[Queue], str]],
    failures: Callable[[Reading, float], float],
    after: str,
) -> Measure | None:
    """The recent share of failures. With the default limit, that of 15 minutes must pass it too.

    `events` says where failures are counted, and `failures` counts them in a window.
    """
    limit = case.threshold("dead_letter_ratio")
    if not any(counted_in.ongoing(event) for counted_in, event in events):
        is_unsure = any(_may_still_be_failing(case, *each) for each in events)
        return Measure(None, limit, unsure=True) if is_unsure else None
    spans = [(case.change(seconds), seconds) for seconds in _SHARE_WINDOWS]
    recent = next((s for s in spans if limit * s[0].departed >= _EXPECTED_FAILURES), spans[-1])
    whole = recent if "dead_letter_ratio" in case.chosen else spans[-1]
    ratio, overall = (min(failures(*span) / (span[0].departed or 1), 1) for span in (recent, whole))
    has_enough = round(failures(*spans[-1]), 3) >= (1 if case.critical else _FEWEST_FAILURES)
    is_settled = case.watched >= SHORTEST_LOOK
    # The words are about the time since the failures began, which a slow queue's window exceeds.
    began = min(run.since for each, event in events if (run := each.past.runs.get(event)))
    seconds = min(max(case.scene.history.now - began, _SHARE_WINDOWS[0]), recent[1])
    incident = case.change(seconds)
    shown = min(failures(incident, seconds) / incident.departed, 1) if incident.departed else 0
    return Measure(
        (ratio if overall > limit else min(ratio, overall)) if has_enough and is_settled else None,
        limit,
        [titled(share(max(shown, ratio), after))],
        unsure=ratio > limit / 2,
        suspected=has_enough and not is_settled and ratio > limit,
    )


def expires_to_the_dlq_by_design(scene: Scene, queue: Queue) -> bool:
    """Classic sends expired messages to the DLQ too, which the user may have allowed for."""
    matched = settings_of(queue, scene.settings.matcher)
    is_exempt = "ActiveMQMessagesExpiring" in (matched.options.exempt or ())
    # Artemis, which alone counts kills, keeps the two apart.
    return queue.killed is None and (is_exempt or "expired_per_second" in matched.thresholds)


def unwanted_dead_letters(scene: Scene, queue: Queue, change: Reading) -> float:
    if not expires_to_the_dlq_by_design(scene, queue):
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
    queue, scene = case.subject, case.scene
    target = scene.error_queues.target.get(queue.name)
    if queue.dlq or not (target or case.past.has_failed):
        return None
    events = [(case, "dead_lettered")]
    if target:
        events.append((replace(case, past=scene.history.queues[target]), "received"))

    def failures(span: Reading, seconds: float) -> float:
        moved = scene.error_queues.moved(queue.name, seconds)
        return unwanted_dead_letters(scene, queue, span) + moved

    is_moved = scene.error_queues.moved(queue.name, _SHARE_WINDOWS[-1])
    after = f"fail and go to {target}" if is_moved else "are dead-lettered"
    measure = _failing_share(case, events, failures, f" of its messages {after}")
    if measure and target:
        # A source cannot be cleared while the error queue's arrivals may be its own.
        most = scene.error_queues.most_moved(queue.name, _SHARE_WINDOWS[1])
        measure.unsure |= most > measure.limit * case.change(_SHARE_WINDOWS[1]).departed
    return measure


def _holds_failures(destination: Queue | Topic) -> bool:
    return isinstance(destination, Queue) and bool(destination.dlq or destination.holds_expired)


@symptom("ActiveMQMessagesExpiring", "queue_expired", "ratio", Queue, pages=True)
def expired_share(case: Case[Queue]) -> Measure | None:
    """The share of expired messages among those that have left a critical queue of late. It raises
    only the page, since a quiet queue can lose all that it gets and stay below any rate."""
    queue = case.subject
    if not (case.critical and case.past.has_failed) or _holds_failures(queue):
        return None
    if "expired_per_second" in case.chosen:
        return None
    return _failing_share(
        case, [(case, "expired")], lambda span, _: span.expired, " of its messages expire"
    )


def _expiry_rate(case: Case[Queue | Topic], window: float) -> float:
    """The rate of expiry since it began, or over the window if it began earlier."""
    lasted = case.scene.history.now - case.past.runs["expired"].since
    change = case.change(min(max(lasted, _SHARE_WINDOWS[0]), window))
    return change.expired / (change.time or 1)


@symptom("ActiveMQMessagesExpiring", "destination_expiring", "per_second", Queue, Topic, pages=True)
def expiring(case: Case[Queue | Topic]) -> Measure | None:
    """The rate at which messages expire, over 2 to 10 minutes, while more keep expiring."""
    if not case.past.has_failed or _holds_failures(case.subject):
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
        [titled(rate("messages expire at ", _expiry_rate(case, window)))],
        unsure=is_young or change.expired / window > limit / 2,
        suspected=is_young
        and change.expired >= max(_FEWEST_FAILURES, limit * max(change.time, 60)),
    )
