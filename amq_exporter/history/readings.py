"""A destination's depth and counters over the last twenty minutes, about a minute apart.

The spacing is the same however often Prometheus scrapes, and so are the answers.
"""

from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import partial
from operator import sub
from typing import NamedTuple

KEPT_SECONDS = 1260
# Just under a minute, so that scrapes every 30 or 60 s give a row each minute.
_SPACING = 55


class Reading(NamedTuple):
    """The counts are the exporter's own sums, which no reset or restart lowers."""

    time: float
    # Without messages that are scheduled for later.
    depth: float = 0
    arrived: float = 0
    departed: float = 0
    acknowledged: float = 0
    expired: float = 0
    dead_lettered: float = 0
    redelivered: float = 0
    # An estimate of repeated deliveries. It can fall, so that jitter between counters cancels out.
    redispatched: float = 0

    def since(self, earlier: "Reading") -> "Reading":
        return as_reading(map(sub, self, earlier))


_WIDTH = len(Reading._fields)
# Unlike Reading._make, this runs no Python code, and a busy queue needs it many times in a scrape.
as_reading: Callable[[Iterable[float]], Reading] = partial(tuple.__new__, Reading)


class Readings:
    __slots__ = ("_table", "latest", "previous")

    def __init__(self, first: Reading) -> None:
        self._table = array("d", first)
        self.latest = self.previous = first

    def add(self, reading: Reading) -> bool:
        """Whether it has become a row."""
        self.previous, self.latest, table = self.latest, reading, self._table
        if reading.time - table[-_WIDTH] < _SPACING:
            return False
        table.extend(reading)
        while table[_WIDTH] < reading.time - KEPT_SECONDS:
            del table[:_WIDTH]
        return True

    def rows(self, seconds: float = KEPT_SECONDS) -> list[Reading]:
        """From the last one that is at least so old, to the latest reading."""
        values = iter(self._table[self._row_at(self.latest.time - seconds) :])
        rows = list(map(as_reading, zip(*[values] * _WIDTH, strict=True)))
        return rows if rows[-1].time == self.latest.time else [*rows, self.latest]

    @property
    def is_at_its_deepest(self) -> bool:
        return self.latest.depth >= max(self._table[1::_WIDTH])

    def ago(self, seconds: float) -> Reading:
        """Between two rows, things are taken to have changed evenly."""
        table, time = self._table, self.latest.time - seconds
        start = self._row_at(time)
        before = table[start : start + _WIDTH]
        after = table[start + _WIDTH : start + 2 * _WIDTH] or self.latest
        share = max(time - before[0], 0) / (after[0] - before[0] or 1)
        return as_reading([a + share * (b - a) for a, b in zip(before, after, strict=True)])

    def change(self, seconds: float) -> Reading:
        return self.latest.since(self.ago(seconds))

    def _row_at(self, time: float) -> int:
        return _WIDTH * max(bisect_right(self._table[::_WIDTH], time) - 1, 0)
