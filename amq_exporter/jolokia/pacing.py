"""How much one agent may be asked for at once, from what earlier requests have shown."""

import asyncio
import functools
import time
from collections.abc import Collection
from typing import NamedTuple

from amq_exporter.jolokia.reads import Attributes, Read, ReadAll, Request

# An agent builds each reply whole in its heap, and we decode it whole in ours. This much holds
# all that is read of 10,000 queues, and is decoded within 100 ms.
MOST_BYTES = 8 << 20
# A request below this is never split, and says too little about the link's speed.
SMALL_BYTES = 32 << 10
# A larger piece would save hardly any time, and lose more when the time runs out.
_LARGEST_PIECE = 1 << 20
# The size of a pattern that has not been read for so long is measured again.
_FORGET_AFTER = 3600.0


class Listing(NamedTuple):
    """The names that match a pattern."""

    names: list[str]
    # The broker's own count of these beans, if it was the same before and after the read.
    own_count: Attributes | None
    seconds: float
    taken_at: float


class _Matches(NamedTuple):
    beans: int
    name_bytes: int
    seen_at: float
    doubted: bool = False


class Pacing:
    """Sizes are estimates in bytes, and speeds are in those same bytes a second."""

    def __init__(self) -> None:
        self.most_bytes = MOST_BYTES
        # Listings that are under way, or that took too long to take at every scrape.
        self.listings: dict[str, asyncio.Task[Listing]] = {}
        # The last name read, for reads that ran out of time.
        self.stopped_at: dict[tuple[str, int, bool], str] = {}
        self._matches: dict[str, _Matches] = {}
        # Reads by name are slower for their size: the request is as long as the reply.
        self._speeds: dict[bool, float] = {}

    def knows(self, pattern: str) -> bool:
        known = self._matches.get(pattern)
        return known is not None and known.seen_at > time.monotonic() - _FORGET_AFTER

    def note_matches(self, pattern: str, names: Collection[str]) -> None:
        if pattern not in self._matches:
            self._matches = {p: known for p, known in self._matches.items() if self.knows(p)}
        self._matches[pattern] = _Matches(len(names), sum(map(len, names)), time.monotonic())

    def forget(self, pattern: str) -> None:
        self._matches.pop(pattern, None)

    def doubt(self, pattern: str) -> None:
        """Forgets a pattern's size at its second late read, since measuring costs a request."""
        known = self._matches.get(pattern)
        if known and not known.doubted:
            self._matches[pattern] = known._replace(doubted=True)
        else:
            self.forget(pattern)

    @property
    def is_new(self) -> bool:
        return not self._matches

    @property
    def has_many_beans(self) -> bool:
        return any(each.name_bytes >= SMALL_BYTES for each in self._matches.values())

    def note_speed(self, size: int, seconds: float, by_name: bool) -> None:
        if size >= SMALL_BYTES:
            self._speeds[by_name] = size / max(seconds, 1e-3)

    def note_late(self, size: int, seconds: float, by_name: bool) -> None:
        """The request was given up, so all we know is that it is slower than this."""
        if size >= SMALL_BYTES and seconds > self.seconds(size, by_name):
            self.note_speed(size, 2 * seconds, by_name)

    def seconds(self, size: int, by_name: bool) -> float:
        speed = self._speed(by_name)
        return size / speed if speed else 0

    def piece_bytes(self, seconds: float) -> float:
        """How much to read by name in one request, for it to take about this long."""
        speed = self._speed(by_name=True)
        in_time = max(speed * seconds, SMALL_BYTES) if speed else _LARGEST_PIECE
        return min(in_time, _LARGEST_PIECE, self.most_bytes)

    def size(self, request: Request, by_name: bool = False) -> int:
        if isinstance(request, Read):
            return _by_name_bytes(request.attributes) + len(request.mbean)
        if not isinstance(request, ReadAll) or not (known := self._matches.get(request.pattern)):
            return 0
        each = _by_name_bytes if by_name else _value_bytes
        return known.name_bytes + known.beans * each(request.attributes)

    def allows(self, request: ReadAll) -> bool:
        """Whether all the beans may come in one reply."""
        return self.size(request) <= self.most_bytes

    def _speed(self, by_name: bool) -> float | None:
        other = self._speeds.get(not by_name)
        return self._speeds.get(by_name, other and other / 2)


def _value_bytes(attributes: tuple[str, ...]) -> int:
    return len("".join(attributes)) + 9 * len(attributes)


@functools.lru_cache
def _by_name_bytes(attributes: tuple[str, ...]) -> int:
    """The names go out and come back, each time in an envelope."""
    return 2 * _value_bytes(attributes) + 100
