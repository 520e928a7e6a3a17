"""Symptoms of dead-letter queues, attributed to the owners of the queues that fill them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from amq_exporter.history.readings import Readings
from amq_exporter.history.runs import LONGEST_QUIET
from amq_exporter.settings.matcher import Matched
from amq_exporter.snapshot import Fact, Queue
from amq_exporter.symptoms.case import Case, Measure, Scene, settings_of, symptom
from amq_exporter.symptoms.facts import counted, titled
from amq_exporter.symptoms.failures import expires_to_the_dlq_by_design, unwanted_dead_letters

# A notification names no more sources than this, to stay readable.
_MOST_SOURCES = 5
# A DLQ's sources are known only while these collectors work.
_SOURCES_NEED = "dead-letters", "queues"
# A source and its DLQ may be read a scrape apart. This allows two scrapes at a 60 s interval.
_SKEW_SECONDS = 120


class _Source(NamedTuple):
    name: str
    matched: Matched
    # How many of the DLQ's recent messages the source sent, and how many count against it.
    explains: float
    blame: float
    # The source is not known to have sent any, but its owner's firing alert must not end.
    may_have_sent: bool


def _is_to_blame(scene: Scene, source: Queue, readings: Readings) -> bool:
    """Expiry that the user allows is no fault. One read can meet a sweep half done, so use two."""
    if not expires_to_the_dlq_by_design(scene, source):
        return True
    window = _SKEW_SECONDS if readings.change(_SKEW_SECONDS).expired else LONGEST_QUIET
    spans = (
        end.since(readings.ago(readings.latest.time - end.time + window))
        for end in (readings.previous, readings.latest)
    )
    return all(unwanted_dead_letters(scene, source, span) for span in spans)


def _sources(dlq: str, scene: Scene, is_growing: bool, is_young: bool) -> Iterator[_Source]:
    for source in scene.sources.get(dlq, ()):
        past = scene.history.queues[source.name]
        if readings := past.readings:
            run = past.runs.get("dead_lettered")
            sends = is_growing and run and run.is_on and _is_to_blame(scene, source, readings)
            yield _Source(
                source.name,
                settings_of(source, scene.settings.matcher),
                readings.change(LONGEST_QUIET + _SKEW_SECONDS).dead_lettered,
                max(readings.change(LONGEST_QUIET).dead_lettered, 1) if sends else 0,
                is_young and not run,
            )
    for name in scene.error_queues.sources.get(dlq, ()):
        moved = scene.error_queues.moved(name, LONGEST_QUIET) if is_growing else 0
        may_have = scene.error_queues.most_moved(name, LONGEST_QUIET) if is_growing else is_young
        yield _Source(
            name, scene.settings.matcher[name], moved, moved and max(moved, 1), bool(may_have)
        )


def _is_unexplained(case: Case[Queue], received: float, explained: float) -> bool:
    history = case.scene.history
    # What came before the sources were first read may well be theirs.
    since = max(history.first_worked_at.get(name, 0) for name in _SOURCES_NEED)
    if since > case.past.began:
        received = min(case.change(history.now - since).arrived, received)
    are_known = case.scene.failed_collectors.isdisjoint(_SOURCES_NEED)
    return are_known and received > (5 + 2 * explained if explained else 0)


@symptom("ActiveMQDLQGrowing", "dlq_received", "messages", Queue, needs=_SOURCES_NEED)
def dlq_growth(case: Case[Queue]) -> list[Measure] | None:
    """Dead letters in the last 10 minutes, while more keep coming. There is a series for each owner
    among the DLQ's sources, and one for its own owner if they do not explain what it received."""
    dlq, matcher, error_queues = case.subject, case.scene.settings.matcher, case.scene.error_queues
    if not dlq.dlq or not (case.ongoing("received") or case.may_have_missed("received")):
        return None
    is_growing, is_young = bool(case.ongoing("received")), case.watched < LONGEST_QUIET
    sources = list(_sources(dlq.name, case.scene, is_growing, is_young))
    sharing, own = error_queues.sources.get(dlq.name, ()), matcher[dlq.name].options.owner
    blamed: dict[str | None, dict[str, float]] = defaultdict(dict)
    for source in sources:
        options = source.matched.options
        if source.blame and {"all", "ActiveMQDLQGrowing"}.isdisjoint(options.exempt or ()):
            blamed[options.owner or own][source.name] = source.blame
        elif source.may_have_sent:
            blamed.setdefault(options.owner or own, {})
    received = max(dlq.recent_dead_letters or 0, 1) if is_growing else 0
    is_unexplained = _is_unexplained(case, received, sum(each.explains for each in sources))
    suspects = [name for name in sharing if error_queues.most_moved(name, LONGEST_QUIET)]
    # Where the sources that share an error queue are all one team's, its messages are too.
    owners = {matcher[name].options.owner for name in sharing}
    own = (owners.pop() if len(owners) == 1 else None) or own
    if is_unexplained or (len(sharing) > 1 if is_growing else is_young):
        blamed.setdefault(own, {})
    measures = []
    for owner, counts in blamed.items():
        has_the_rest = is_unexplained and owner == own
        number = received if has_the_rest else sum(counts.values())
        worst = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:_MOST_SOURCES]
        facts = [titled(counted("", number, "dead letter", " in the last 10 min"))]
        facts += [counted(f"source: {name}, with ", count) for name, count in worst]
        if has_the_rest and len(suspects) > 1:
            more = " and others" if len(suspects) > _MOST_SOURCES else ""
            names = ", ".join(suspects[:_MOST_SOURCES]) + more
            facts.append(Fact(f"it is shared by {names}, and the counters cannot tell which fails"))
        labels = _in_common([matcher[name].labels for name in counts or sharing])
        measures.append(Measure(number, 0, facts, unsure=True, owner=owner, labels=labels))
    return measures


def _in_common(labels: list[dict[str, str]]) -> dict[str, str]:
    first, *others = labels or [{}]
    return {name: text for name, text in first.items() if all(o.get(name) == text for o in others)}


@symptom("ActiveMQDLQNotEmpty", "dlq_held", "messages", Queue)
def dlq_depth(case: Case[Queue]) -> Measure | None:
    """Messages in a dead-letter queue."""
    queue = case.subject
    if not (queue.dlq and queue.messages):
        return None
    return Measure(queue.messages, 0, [titled(counted("it holds ", queue.messages, "dead letter"))])
