"""Reads of any size, in requests of a bounded size."""

import asyncio
import contextlib
import math
import time
from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any, NamedTuple

from amq_exporter.jolokia.client import ABANDON_AFTER
from amq_exporter.jolokia.errors import JolokiaError, Reason
from amq_exporter.jolokia.pacing import SMALL_BYTES, Listing, Pacing
from amq_exporter.jolokia.reads import (
    Attributes,
    Beans,
    Bulk,
    Read,
    ReadAll,
    Request,
    Search,
    Transport,
)
from amq_exporter.off_loop import off_loop

# These are shares of a collector's time. Small pieces lose little when the time runs out, and an
# unsplit read may take nearly all of it.
_PIECE_SHARE = 1 / 6
_WHOLE_SHARE = 0.9
# Once a collector's share is used up, its pieces may still take this much of the time that is left.
_OVERTIME_SHARE = 0.6
# A listing is slow if it takes more than this share of a collector's time, and more than this long.
_SLOW_SHARE = 0.25
_SLOW_SECONDS = 1.0
# A slow listing is reused for so many times as long as it took, which caps its cost at a twentieth.
_REUSE_FACTOR = 20


# Whether the bean of this name must be read at every scrape, ahead of those that take turns.
Urgent = Callable[[str], bool]


class Sweep(NamedTuple):
    beans: Beans
    # The names of the beans that there was no time to read.
    unread: list[str]
    # The broker's own count of these beans, if it was the same before and after the read.
    own_count: Attributes | None
    # Whether still other beans may exist, because one did not answer or the names are old.
    missed: bool = False


class PacedReads(Bulk):
    """One collector's requests. Without `pacing`, each bulk is one request."""

    def __init__(
        self,
        transport: Transport,
        pacing: Pacing | None = None,
        until: float = math.inf,
        deadline: float = math.inf,
    ) -> None:
        """Pieces stop at `until`. One request that gets it all may take up to the `deadline`."""
        super().__init__(transport)
        self._paced = pacing is not None
        self._pacing = pacing or Pacing()
        self._until = until
        self._deadline = deadline
        self._began = time.monotonic()
        self._allowed = until - self._began
        self._listed: dict[str, Listing] = {}

    @property
    def most_bytes(self) -> int:
        """The largest reply to ask for, where only the caller can bound its size."""
        return self._pacing.most_bytes

    async def bulk(self, *requests: Request) -> list[Any]:
        """Every answer, or an error."""
        if not self._paced:
            return await self.at_once(*requests)
        answers: list[Any] = []
        waiting: list[Request] = []
        for request in requests:
            if isinstance(request, ReadAll) and not await self._allows(request):
                answers += await self._in_pieces(waiting)
                waiting = []
                names = await self.names(request.pattern)
                found = await self._in_pieces([Read(name, request.attributes) for name in names])
                answers.append(
                    {name: bean for name, bean in zip(names, found, strict=True) if bean}
                )
            else:
                waiting.append(request)
        return answers + await self._in_pieces(waiting)

    async def at_once(self, *requests: Request) -> list[Any]:
        """Sends one request, for answers that are small on any broker."""
        return await super().bulk(*requests)

    async def sweep(
        self, request: ReadAll, own_count: Read | None = None, urgent: Urgent | None = None
    ) -> Sweep:
        """As many beans as there is time for. The next sweep goes on where this one stopped."""
        await self._allows(request, own_count)
        if self.fits(request):
            around = [own_count] if own_count else []
            try:
                answers = await self._timed([*around, request, *around])
            except JolokiaError as error:
                if error.reason is not Reason.REPLY_TOO_LARGE:
                    raise
            else:
                return Sweep(answers[len(around)], [], _agreed(answers) if own_count else None)
        listing = self._flag_if_old(await self._listing(request.pattern, own_count))
        beans = await self.in_turn(request, listing.names, urgent=urgent)
        if listing.names and not beans:
            raise TimeoutError
        return await off_loop(len(listing.names), self._swept, listing, beans)

    def _swept(self, listing: Listing, beans: dict[str, Attributes | None]) -> Sweep:
        unread = [name for name in listing.names if name not in beans]
        answered = {name: bean for name, bean in beans.items() if bean}
        missed = len(answered) < len(beans) or listing.taken_at < self._began
        return Sweep(answered, unread, listing.own_count, missed)

    async def in_turn(
        self,
        request: ReadAll,
        names: list[str],
        spare: Sequence[str] = (),
        urgent: Urgent | None = None,
    ) -> dict[str, Attributes | None]:
        """Reads the named beans and then the spare ones, for as long as there is time."""
        if not names and not spare:
            return {}
        # In a thread, because a name that is new has yet to be matched against the settings.
        groups = await asyncio.to_thread(self._in_order, request, names, urgent)
        order = [*chain(*groups.values()), *spare]
        reads = await off_loop(len(order), lambda: [Read(n, request.attributes) for n in order])
        now = time.monotonic()
        self._until = max(self._until, now + _OVERTIME_SHARE * (self._deadline - now))
        answers: list[Any] = []
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(self._left() if self._until < math.inf else None):
                await self._in_pieces(reads, answers)
        reached = len(answers)
        for key, group in groups.items():
            if 0 < reached < len(group):
                self._pacing.stopped_at[key] = group[reached - 1]
            reached -= len(group)
        return dict(zip(order, answers, strict=False))

    def _in_order(
        self, request: ReadAll, names: list[str], urgent: Urgent | None
    ) -> dict[tuple[str, int, bool], list[str]]:
        """The urgent names and the others, each going on from where the last read stopped."""
        first, groups = set(filter(urgent, names) if urgent else ()), {}
        others = [name for name in names if name not in first]
        for is_first, group in ((True, sorted(first)), (False, sorted(others))):
            key = request.pattern, len(request.attributes), is_first
            start = bisect_right(group, self._pacing.stopped_at.get(key, ""))
            groups[key] = group[start:] + group[:start]
        return groups

    async def names(self, pattern: str) -> list[str]:
        return self._flag_if_old(await self._listing(pattern, None)).names

    def _flag_if_old(self, listing: Listing) -> Listing:
        if listing.taken_at < self._began:
            self.note("listing names is slow, so new ones may be missing")
        return listing

    def fits(self, request: ReadAll) -> bool:
        """Whether the read can be one request that ends in time."""
        size = self._pacing.size(request)
        in_time = size < SMALL_BYTES or self._pacing.seconds(size, False) <= self._time_for_one()
        return in_time and self._pacing.allows(request)

    def has_time_for(self, request: ReadAll) -> bool:
        by_name = self._pacing.seconds(self._pacing.size(request, by_name=True), by_name=True)
        return self.fits(request) or by_name <= self._time_for_one() / 2

    def is_quick(self, request: ReadAll) -> bool:
        """Whether the read is small and quick enough to have another beside it.

        Otherwise the two would hold up other collectors: a broker's `max_requests` is usually 2.
        """
        size = 2 * self._pacing.size(request)
        return size <= self.most_bytes and self.is_worth_a_try(size)

    def is_worth_a_try(self, size: float) -> bool:
        """Whether a reply of this size, which cannot be split, would come in `time_for_a_try`."""
        return self._pacing.seconds(int(size), by_name=False) <= self.time_for_a_try()

    def time_for_a_try(self) -> float:
        """The time for a shortcut, which leaves as much again for the ordinary way."""
        return min(self._time_for_one() / 2, ABANDON_AFTER)

    def _left(self) -> float:
        return self._until - time.monotonic()

    def _time_for_one(self) -> float:
        return _WHOLE_SHARE * (self._deadline - time.monotonic())

    async def _allows(self, request: ReadAll, own_count: Read | None = None) -> bool:
        """A search is the cheapest way to learn how large a pattern is."""
        if self._paced and not self._pacing.knows(request.pattern):
            await self._listing(request.pattern, own_count)
        return self._pacing.allows(request)

    async def _in_pieces(
        self, requests: Sequence[Request], answers: list[Any] | None = None
    ) -> list[Any]:
        """A caller that passes `answers` keeps those that came before a timeout."""
        answers = [] if answers is None else answers
        while len(answers) < len(requests):
            seconds = min(_PIECE_SHARE * self._allowed, self._left() / 2)
            room, end = self._pacing.piece_bytes(seconds), len(answers)
            while end < len(requests) and room > 0:
                room -= self._pacing.size(requests[end])
                end += 1
            answers += await self._timed(requests[len(answers) : end])
        return answers

    async def _timed(self, requests: Sequence[Request]) -> list[Any]:
        pacing, began = self._pacing, time.monotonic()
        patterns = [request.pattern for request in requests if isinstance(request, ReadAll)]
        try:
            answers = await self.at_once(*requests)
        except asyncio.CancelledError:
            size = sum(map(pacing.size, requests))
            pacing.note_late(size, time.monotonic() - began, by_name=not patterns)
            for pattern in patterns:
                pacing.doubt(pattern)
            raise
        except JolokiaError:
            # The patterns may match far more than they did, so they are measured again.
            for pattern in patterns:
                pacing.forget(pattern)
            raise
        for request, answer in zip(requests, answers, strict=True):
            if isinstance(request, ReadAll):
                pacing.note_matches(request.pattern, answer)
        size = sum(map(pacing.size, requests))
        pacing.note_speed(size, time.monotonic() - began, by_name=not patterns)
        return answers

    async def _listing(self, pattern: str, own_count: Read | None) -> Listing:
        """A search cannot be split. So one that comes late serves the next scrape."""
        if pattern not in self._listed:
            listings = self._pacing.listings
            if not (task := listings.get(pattern)) or (task.done() and not self._keeps(task)):
                task = listings[pattern] = asyncio.create_task(self._list(pattern, own_count))
                task.add_done_callback(_failed)
            # Unlike awaiting the task, asyncio.wait does not pass a cancellation on.
            await asyncio.wait([task])
            if not self._keeps(task):
                listings.pop(pattern, None)
            try:
                self._listed[pattern] = task.result()
            finally:
                del task  # Its error refers to this frame, and that cycle would keep the snapshot.
        return self._listed[pattern]

    def _keeps(self, task: asyncio.Task[Listing]) -> bool:
        if _failed(task):
            return False
        listing = task.result()
        # A small broker's listing is cheap, so it is reused only if it outlasted the collector.
        share = _SLOW_SHARE if self._pacing.has_many_beans else 1
        slow = listing.seconds > max(share * self._allowed, _SLOW_SECONDS)
        return slow and time.monotonic() - listing.taken_at < _REUSE_FACTOR * listing.seconds

    async def _list(self, pattern: str, own_count: Read | None) -> Listing:
        began, around = time.monotonic(), [own_count] if own_count else []
        answers = await self.at_once(*around, Search(pattern), *around)
        names, now = answers[len(around)], time.monotonic()
        self._pacing.note_matches(pattern, names)
        self._pacing.note_speed(sum(map(len, names)), now - began, by_name=False)
        return Listing(names, _agreed(answers) if own_count else None, now - began, now)


def _agreed(answers: list[Any]) -> Attributes | None:
    first: Attributes | None = answers[0]
    return first if first == answers[-1] else None


def _failed(task: asyncio.Task[Listing]) -> bool:
    """Also marks the error as seen, for a listing that nobody waits for."""
    return task.cancelled() or task.exception() is not None
