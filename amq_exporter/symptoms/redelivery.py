"""Messages that are delivered again and again."""

from itertools import pairwise

from amq_exporter.history.habits import UsualRetries
from amq_exporter.history.readings import Reading
from amq_exporter.snapshot import Fact, Queue
from amq_exporter.symptoms.case import Case, Measure, symptom
from amq_exporter.symptoms.facts import rate, titled

# A rate counts only if it holds in several windows in a row, each of two scrapes at a 60 s
# interval. One burst, as when a consumer hands back its prefetch, then raises nothing.
_WINDOW = 120
# Completions have collapsed below this share of their earlier rate, which no usual dip reaches.
_COLLAPSED = 0.1
# Just after a start, fewer redeliveries than this may be one message that failed a few times.
_FEWEST_SUSPECT = 5


def _repeats(queue: Queue, change: Reading) -> float:
    if queue.redelivered is not None:
        return change.redelivered
    return 0 if queue.may_be_browsed else max(change.redispatched, 0)


def _windows(case: Case[Queue], number: int) -> list[Reading]:
    """The change in each of the last `number` windows, the latest first."""
    assert case.past.readings
    edges = [case.past.readings.ago(_WINDOW * place) for place in range(number + 1)]
    return [newer.since(older) for newer, older in pairwise(edges)]


def _has_collapsed(case: Case[Queue], number: int) -> bool:
    queue, span = case.subject, case.change(_WINDOW * number)
    if not span.acknowledged:
        # The plugin also sees retries of messages that the broker has taken out of the queue.
        return bool(queue.messages) or queue.redelivered is not None
    before = max(window.acknowledged for window in _windows(case, 10)[number:])
    return span.depth > 0 and span.acknowledged / number < _COLLAPSED * before


def _lasting_rate(case: Case[Queue], number: int, limit: float, is_failing: bool = True) -> Measure:
    """`is_failing` says whether the rate is a fault. If not, it only keeps an alert firing."""
    queue, span = case.subject, case.change(_WINDOW * number)
    rates = [_repeats(queue, window) / _WINDOW for window in _windows(case, number)]
    mean = _repeats(queue, span) / (span.time or 1)
    recent = case.change(_WINDOW)
    completed = recent.acknowledged / (recent.time or 1)
    about = "" if queue.redelivered is not None else "about "
    facts = [
        titled(rate(f"redelivering {about}", rates[0] if span.time > _WINDOW else mean)),
        titled(rate("completing ", completed) if completed else Fact("completing none")),
    ]
    return Measure(
        min(rates) if is_failing else None, limit, facts, mean > limit / 2 and rates[0] > mean / 4
    )


def _is_repeating(case: Case[Queue]) -> bool:
    readings = case.past.readings
    if not readings or not (readings.latest.redelivered or readings.latest.redispatched):
        return False
    return _repeats(case.subject, case.change(3 * _WINDOW)) > 0


def _falls_behind(change: Reading) -> bool:
    return 2 * change.acknowledged <= change.arrived


@symptom(
    "ActiveMQRedeliveryDivergence",
    "queue_redeliveries",
    "per_second",
    Queue,
    names_cause=True,
    needs=("consumers",),
)
def redeliveries(case: Case[Queue]) -> Measure | None:
    """The lowest rate of redeliveries in the last few minutes; an estimate without the plugin. Its
    limit rises with the completions, by the queue's usual share, until they collapse.

    Classic's own counters also show a healthy consumer that reconnects for each message, so without
    the plugin they count only beside a collapse or dead letters.
    """
    if not _is_repeating(case):
        return None
    queue, limit = case.subject, case.threshold("redispatch_per_second")
    is_set = "redispatch_per_second" in case.chosen
    number = 1 if is_set else 3
    span = case.change(_WINDOW * number)
    gives_up = span.dead_lettered > span.expired or bool(case.ongoing("dropped"))
    if gives_up and span.dead_lettered < _COLLAPSED * span.acknowledged:
        gives_up = queue.redelivered is None and queue.acknowledge_attempts is None
    if gives_up or _has_collapsed(case, number):
        measure = _lasting_rate(case, number, limit)
    elif queue.redelivered is None and queue.acknowledge_attempts is None:
        return (
            _lasting_rate(case, number, limit, is_failing=False)
            if _falls_behind(case.change(_WINDOW))
            else None
        )
    else:
        number = 1 if is_set else 5
        span, usual = case.change(_WINDOW * number), case.past.usual_retries or UsualRetries()
        limit = max(limit, usual.high_share * span.acknowledged / (span.time or 1))
        measure = _lasting_rate(case, number, limit)
    if queue.redelivered is not None and case.watched < _WINDOW * number:
        measure.suspected = span.redelivered >= max(_FEWEST_SUSPECT, limit * span.time)
    return measure


@symptom(
    "ActiveMQRedeliveryDivergence",
    "queue_futile_redeliveries",
    "per_second",
    Queue,
    pages=True,
    names_cause=True,
    needs=("consumers",),
)
def futile_redeliveries(case: Case[Queue]) -> Measure | None:
    """The same on a critical queue whose completions have collapsed. It raises only the page."""
    if not case.critical or not _is_repeating(case):
        return None
    number = 1 if "redispatch_per_second" in case.chosen else 2
    has_collapsed = _has_collapsed(case, number)
    if not has_collapsed and not _falls_behind(case.change(_WINDOW)):
        return None
    return _lasting_rate(case, number, case.threshold("redispatch_per_second"), has_collapsed)


@symptom("ActiveMQPrefetchChurn", "queue_handed_back", "per_second", Queue)
def churn(case: Case[Queue]) -> Measure | None:
    """Estimate of the lowest rate, in the last 14 minutes, at which a queue that completes its
    messages has dispatched them again."""
    queue, readings = case.subject, case.past.readings
    if (
        queue.dispatched is None
        or queue.may_be_browsed
        or not (readings and readings.latest.redispatched)
    ):
        return None
    span = case.change(7 * _WINDOW)
    if (
        span.redispatched <= 0
        or span.dead_lettered
        or _falls_behind(span)
        or _has_collapsed(case, 3)
    ):
        return None
    rates = [max(window.redispatched, 0) / _WINDOW for window in _windows(case, 7)]
    limit = max(1, span.acknowledged / (span.time or 1))
    return Measure(
        min(rates),
        limit,
        [titled(rate("consumers hand back about ", rates[0]))],
        rates[0] > limit / 2,
    )
