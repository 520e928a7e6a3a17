"""Whether a backlog is draining or growing."""

from collections.abc import Sequence
from typing import NamedTuple

from amq_exporter.history.habits import STOP_SECONDS
from amq_exporter.history.readings import Reading
from amq_exporter.snapshot import Queue
from amq_exporter.symptoms.case import SHORTEST_LOOK, Case

# A backlog that needs over a day to drain does not count as catching up.
_LONGEST_DRAIN = 86400
# A fall must be this share of the departures meanwhile. Less may be jitter on a busy queue.
_SMALLEST_DRAINING_SHARE = 0.1
# Growth has ended after this long with no new peak. Longer would join separate bursts into one.
_LONGEST_LEVEL = 240


def largest_fall(rows: Sequence[Reading]) -> float:
    peak = fall = 0.0
    for row in rows:
        peak = max(peak, row.depth)
        fall = max(fall, peak - row.depth)
    return fall


def since_peak(case: Case[Queue]) -> Reading | None:
    """The change since the backlog was deepest, if it has clearly been draining since.

    A fall counts only if it is larger than the earlier ones, which were all undone.
    """
    if not case.past.readings or case.past.readings.is_at_its_deepest:
        return None
    rows = case.past.readings.rows()
    peak = max(range(len(rows)), key=lambda place: (rows[place].depth, place))
    change = rows[-1].since(rows[peak])
    fall = -change.depth
    clear = (
        fall > 1.5 * largest_fall(rows[:peak])
        and fall >= _SMALLEST_DRAINING_SHARE * change.departed
    )
    return change if clear and rows[-1].depth * change.time < _LONGEST_DRAIN * fall else None


def _has_failed_before(case: Case[Queue], draining: Reading) -> bool:
    """Whether a new burst has undone an earlier drain that was about as fast and as long."""
    falls = case.past.watch.falls if case.past.watch else None
    if not (falls and falls.undone and falls.peak and falls.undone.time >= SHORTEST_LOOK):
        return False
    earlier, fall = -falls.undone.depth, falls.peak.depth - (case.subject.messages or 0)
    is_faster = -draining.depth * falls.undone.time > 1.5 * earlier * draining.time
    return fall <= 1.5 * earlier and not is_faster


def is_catching_up(case: Case[Queue]) -> bool | None:
    """Whether the backlog is draining, or None if it is too soon to tell."""
    queue, flow = case.subject, case.past.flow
    if queue.progress and queue.progress.still_seconds > STOP_SECONDS:
        return False
    if (draining := since_peak(case)) and not _has_failed_before(case, draining):
        # Just after a start, nothing is known of earlier bursts.
        shortest = SHORTEST_LOOK if case.watched > 3 * _LONGEST_LEVEL else _LONGEST_LEVEL
        return True if draining.time >= shortest else None
    if flow and flow.resumed_at and case.scene.history.now - flow.resumed_at < SHORTEST_LOOK:
        return None
    return None if case.watched < SHORTEST_LOOK else False


class Growth(NamedTuple):
    change: Reading
    largest_fall: float


def growth(case: Case[Queue]) -> Growth:
    """The latest stretch in which the backlog has never stayed level for long."""
    rows = case.past.readings.rows() if case.past.readings else [Reading(0)]
    start = len(rows) - 1
    for place in reversed(range(start)):
        if rows[place].depth < rows[start].depth:
            start = place
        elif rows[start].time - rows[place].time > _LONGEST_LEVEL:
            break
    return Growth(rows[-1].since(rows[start]), largest_fall(rows[start:]))
