"""What a symptom is given, what it returns, and how it is declared."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from msgspec import Struct

from amq_exporter.history.broker import History
from amq_exporter.history.past import Past
from amq_exporter.history.readings import Reading
from amq_exporter.history.runs import LONGEST_QUIET
from amq_exporter.settings import BrokerSettings
from amq_exporter.settings.matcher import Matched, Matcher
from amq_exporter.snapshot import Fact, Queue, Snapshot
from amq_exporter.symptoms.error_queues import ErrorQueues

Subject = TypeVar("Subject")

# The defaults of the thresholds that a user can set. Lower ones alert sooner, but also falsely.
DEFAULTS = {
    "max_age_seconds": 900,
    "stall_seconds": 600,
    "dead_letter_ratio": 0.1,
    "redispatch_per_second": 0.05,
    "expired_per_second": 0.01,
    "backlog_messages": 10,
}
# Just under two scrapes at a 60 s interval. No trend can be told in less time.
SHORTEST_LOOK = 110
_NO_CHANGE = Reading(0)


class Scene(NamedTuple):
    """What the symptoms of all destinations of one broker share during a scrape."""

    snapshot: Snapshot
    history: History
    settings: BrokerSettings
    failed_collectors: set[str]
    # For each DLQ, the queues that have sent it dead letters.
    sources: Mapping[str, Sequence[Queue]]
    error_queues: ErrorQueues


def settings_of(queue: Queue, matcher: Matcher) -> Matched:
    if each := queue.subscriber:
        own = {queue.name} if queue.is_queue else set()
        own |= {each.name} if each.is_named else set()
        return matcher.of_subscriber(each.covered or each.topic, *sorted(own))
    return matcher[queue.name] if queue.is_queue else matcher.of_link(queue.name)


class Case(Struct, Generic[Subject], gc=False):
    """One destination at one moment."""

    subject: Subject
    past: Past
    scene: Scene
    matched: Matched
    # The thresholds that the user has set.
    chosen: Mapping[str, float]
    # Seconds since the exporter or the broker started, or the destination's counters were reset.
    watched: float
    critical: bool

    def threshold(self, name: str) -> float:
        return self.chosen.get(name, DEFAULTS[name])

    def may_be_longer(self, seconds: float | None) -> bool:
        """Whether a state has lasted for as long as it could be seen, and may be older still."""
        return seconds is not None and seconds >= self.watched - SHORTEST_LOOK - 10

    def lasted_throughout(self, seconds: float | None) -> bool:
        return bool(seconds and seconds >= self.watched / 2 and self.may_be_longer(seconds))

    def change(self, seconds: float) -> Reading:
        return self.past.readings.change(seconds) if self.past.readings else _NO_CHANGE

    def ongoing(self, event: str) -> float:
        """How many events of this kind have come in a run that has not ended."""
        run = self.past.runs.get(event)
        return run.count if run and run.is_on else 0

    def may_have_missed(self, event: str) -> bool:
        """Whether such an event may have come just before the exporter began to watch."""
        is_young = self.watched < LONGEST_QUIET and event not in self.past.runs
        return is_young and bool(getattr(self.past.counts, event))


class Measure(Struct, gc=False):
    """Broken if the value is past the limit. Otherwise it is well, unless it is `unsure`."""

    value: float | None
    limit: float
    facts: Sequence[Fact] = ()
    # Keeps the previous verdict. Also set just below the limit, so that an alert does not flap.
    unsure: bool = False
    # All that has been seen points to a fault, but the destination has not been watched for long.
    suspected: bool = False
    # A measure of another destination's messages carries that destination's owner and labels.
    owner: str | None = None
    labels: dict[str, str] | None = None
    policy: str | None = None
    # Replaces the alert's usual next step.
    step: str | None = None


Measuring = Callable[[Case[Any]], Measure | list[Measure] | None]


class Symptom(NamedTuple):
    alert: str
    name: str
    unit: str
    help: str
    subjects: tuple[type, ...]
    measure: Measuring
    # Whether it pages when the destination is critical.
    pages: bool = False
    # Whether its text says why the queue's messages wait.
    names_cause: bool = False
    # While one of these collectors fails, the last verdict stands.
    needs: tuple[str, ...] = ()
    # Whether the limit is a minimum.
    is_floor: bool = False

    def is_past(self, value: float | None, limit: float | None) -> bool:
        if value is None or limit is None:
            return False
        return value < limit if self.is_floor else value > limit


def symptom(
    alert: str, name: str, unit: str, *subjects: type, **options: Any
) -> Callable[[Measuring], Symptom]:
    """Declares a symptom, exported as activemq_NAME_UNIT beside activemq_NAME_limit_UNIT.

    The first paragraph of the function's docstring is the metric's help. The function returns None
    where there is nothing to measure, which counts as healthy. The options are those of `Symptom`.
    """

    def declare(measure: Measuring) -> Symptom:
        text = " ".join((measure.__doc__ or "").partition("\n\n")[0].split())
        return Symptom(alert, name, unit, text, subjects, measure, **options)

    return declare
