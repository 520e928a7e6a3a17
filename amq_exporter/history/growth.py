"""Whether a number that should come and go, such as that of connections, only ever rises."""

from collections import deque
from dataclasses import dataclass

from amq_exporter.snapshot import Growth

# The lowest value in each such period is compared, so that churn on top of a leak cannot hide it.
_PERIOD = 600
_PERIODS_KEPT = 86400 // _PERIOD
# Three rises in a row. Applications that are being started have settled by then.
LONGEST_GROWTH = 2.5 * _PERIOD
_SMALLEST_RISE, _SMALLEST_SHARE = 50, 0.2


@dataclass(slots=True)
class _Period:
    began: float
    lowest: int
    highest: int


class Levels:
    def __init__(self, what: str) -> None:
        self._what = what
        self._periods: deque[_Period] = deque(maxlen=_PERIODS_KEPT)

    def growth(self, now: float, number: int) -> Growth:
        periods = self._periods
        if not periods or now - periods[-1].began >= _PERIOD:
            periods.append(_Period(now, number, number))
        latest = periods[-1]
        latest.lowest, latest.highest = min(latest.lowest, number), max(latest.highest, number)
        first = len(periods) - 1
        while first and periods[first - 1].lowest < periods[first].lowest:
            first -= 1
        start = periods[first].lowest
        # A level that it had earlier in the day, and came down from, is its daily rhythm.
        earlier = max((periods[place].highest for place in range(first)), default=0)
        rise = latest.lowest - start
        is_clear = rise >= max(_SMALLEST_RISE, _SMALLEST_SHARE * start) and latest.lowest > earlier
        seconds = (len(periods) - 1 - first) * _PERIOD if is_clear else 0
        return Growth(self._what, seconds, start, number)
