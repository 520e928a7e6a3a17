"""Whether a number that should come and go, such as that of connections, only ever rises."""

from collections import deque
from dataclasses import dataclass
from itertools import islice

from amq_exporter.snapshot import Growth

# The lowest value in each such period is compared, so that churn on top of a leak cannot hide it.
_PERIOD = 600
_DAY = 86400
_PERIODS_KEPT = 8 * _DAY // _PERIOD
# This takes three rises in a row. Applications that are being started have settled by then.
LONGEST_GROWTH = 2.5 * _PERIOD
# A connection pool can grow by less than this, and a busy day can be a fifth above the last.
_SMALLEST_RISE, _LEAST_FACTOR = 50, 1.2


@dataclass(slots=True)
class _Period:
    began: float
    lowest: int
    highest: int


class Levels:
    def __init__(self, what: str) -> None:
        self._what = what
        self._periods: deque[_Period] = deque(maxlen=_PERIODS_KEPT)

    def growth(self, now: float, number: int, most_of_one_host: int | None = None) -> Growth:
        periods = self._periods
        if not periods or now - periods[-1].began >= _PERIOD:
            periods.append(_Period(now, number, number))
        latest = periods[-1]
        latest.lowest, latest.highest = min(latest.lowest, number), max(latest.highest, number)
        first, steepest = len(periods) - 1, 0
        while first and periods[first - 1].lowest < periods[first].lowest:
            first -= 1
            two_later = periods[min(first + 2, len(periods) - 1)]
            steepest = max(steepest, two_later.lowest - periods[first].lowest)
        start = periods[first].lowest
        # A level that the number has had in the last week, and came down from, is no leak.
        earlier = max((each.highest for each in islice(periods, first)), default=0)
        rise, seconds = latest.lowest - start, (len(periods) - 1 - first) * _PERIOD
        is_clear = rise >= _SMALLEST_RISE and latest.lowest > _LEAST_FACTOR * max(start, earlier)
        # One jump with little before or after it is an application that has been started.
        # The start may lie across the end of a period, so the jump is measured over two.
        is_clear &= rise - steepest >= _SMALLEST_RISE / (2 if seconds > 3 * _PERIOD else 4)
        # Before a day has been seen, many hosts that each add a few are just a morning.
        is_spread = most_of_one_host is not None and 2 * most_of_one_host < rise
        if not is_clear or (is_spread and first * _PERIOD < _DAY and seconds < _DAY / 2):
            seconds = 0
        return Growth(self._what, seconds, start, number)
