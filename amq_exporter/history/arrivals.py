"""When a queue's messages arrived, from a thinned history of its enqueue counter.

If a queue holds more messages than have been enqueued since some moment, one of them was there at
that moment. That bounds the oldest message's age from below, in whatever order they leave.
"""

from array import array
from bisect import bisect_right
from typing import NamedTuple

# At 12 bytes a mark, a queue's marks take at most 1.7 kB.
MOST_MARKS = 140
# The widest gap between marks, as a share of their age. It keeps an age's error within a tenth.
_COARSENESS = 1 / 9
# Thinning frees this many marks at once, so that it need not run at every scrape.
_SPARE_MARKS = 8
# One single-precision step. Stored times are rounded up by it, so that no age is overstated.
_ROUND_UP = 1 + 2**-23


class Bound(NamedTuple):
    seconds: float
    # How much earlier the message may have arrived, or None if it predates the history.
    margin: float | None


class Arrivals:
    """Marks of (time, messages enqueued by then), none of them older than is still needed."""

    __slots__ = ("_counts", "_epoch", "_times")

    def __init__(self, epoch: float) -> None:
        self._epoch = epoch
        self._times = array("f")
        self._counts = array("q")

    def mark(self, time: float, enqueued: int) -> None:
        times, counts = self._times, self._counts
        offset = (time - self._epoch) * _ROUND_UP
        # While nothing arrives, only the first and the last mark with that count are needed.
        if len(counts) > 1 and counts[-2] == enqueued:
            times[-1] = offset
            return
        coarseness = _COARSENESS
        if len(counts) >= MOST_MARKS:
            while len(self._counts) > MOST_MARKS - _SPARE_MARKS:
                self._thin(offset, coarseness)
                coarseness *= 1.25
        self._times.append(offset)
        self._counts.append(enqueued)

    def age(self, departed: int, now: float) -> Bound:
        """The age of the first message after the `departed` ones. Drops the marks before it."""
        times, counts = self._times, self._counts
        first = min(bisect_right(counts, departed), len(counts) - 1)
        margin = times[first] - times[first - 1] if first else None
        seconds = max(now - self._epoch - times[first], 0)
        if first > 1:
            del times[: first - 1], counts[: first - 1]
        return Bound(seconds, margin)

    def _thin(self, now: float, coarseness: float) -> None:
        times = self._times
        kept = [0]
        for index in range(1, len(times) - 1):
            following = times[index + 1]
            if following - times[kept[-1]] > coarseness * (now - following):
                kept.append(index)
        kept.append(len(times) - 1)
        self._times = array("f", [times[index] for index in kept])
        self._counts = array("q", [self._counts[index] for index in kept])


def is_coarse(bound: Bound, spacing: float) -> bool:
    """Whether the margin is more than the scrapes' spacing and the thinning account for."""
    if bound.margin is None:
        return True
    # The hundredth covers rounding.
    return bound.margin > 1.01 * max(spacing, _COARSENESS * bound.seconds) + 0.01
