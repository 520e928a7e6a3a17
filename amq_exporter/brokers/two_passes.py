"""Reads all beans of a kind for less than the cost of reading all of each.

A read costs beans times attributes. So a narrow pass covers every bean, and a full read follows for
those that changed or are not at rest. One that is at rest, and whose narrow attributes stand still,
has the counters that it had before; only its settings can be out of date.
"""

import asyncio
import heapq
import math
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Generic, NamedTuple, TypeVar

from msgspec import Struct

from amq_exporter.brokers.collector import BrokerContext
from amq_exporter.jolokia.paced_reads import PacedReads, Sweep
from amq_exporter.jolokia.reads import Attributes, Beans, Read, ReadAll
from amq_exporter.jolokia.together import together
from amq_exporter.off_loop import off_loop

# Below this many beans, or above this share of busy ones, one full read is cheaper: the narrow
# pass costs about a quarter of it, and a bean costs more by name than by pattern.
FEW_BEANS = 200
BUSY_SHARE = 0.5
# Each scrape also renews at least this share of the idle beans: what the default age needs at
# a 30 s interval.
RENEWED_SHARE = 1 / 60
# The narrow pass cannot name a bean that was never read in full, so when those are more
# than this share, they are read first.
_MOST_NEVER_READ_SHARE = 0.1

Built = TypeVar("Built")


class _Known(Struct, Generic[Built], gc=False):
    built: Built
    # The narrow attributes, or None if the bean must be read again whatever they say.
    signature: object
    read_at: float
    excluded: bool


@dataclass
class Cache(Generic[Built]):
    """One entry for each bean that the broker listed at the last scrape."""

    known: dict[str, _Known[Built]] = field(default_factory=dict)
    # The settings that went into the entries. When they change, the entries are dropped.
    built_with: object = None
    scanned_at: float = 0
    busy: int = 0
    never_read: int = 0
    # The last scrape had no time to read all that it should have.
    behind: bool = False
    # The plugin has given the beans since, so the entries say only which queue has which name.
    is_bypassed: bool = False


class Found(NamedTuple, Generic[Built]):
    # By the bean's name. The cache holds the same objects.
    built: dict[str, Built]
    # For lack of time, these beans were left out, and so many have only the narrow attributes.
    unread: list[str]
    partly_read: int
    # The broker's own count of these beans, and every name, even if its bean gave no answer.
    own_count: Attributes
    listed: list[str]
    # Whether beans may exist that are neither built nor unread.
    missed: bool


class TwoPasses(ABC, Generic[Built]):
    def __init__(
        self, context: BrokerContext, cache: Cache[Built], full: ReadAll, narrow: tuple[str, ...]
    ) -> None:
        self._cache, self._full, self._narrow = cache, full, full._replace(attributes=narrow)
        self._narrow_values = itemgetter(*narrow)
        self._max_age = context.settings.settings_max_age

    @abstractmethod
    def build(self, name: str, bean: Attributes) -> Built: ...

    @abstractmethod
    def is_at_rest(self, built: Built, bean: Attributes, before: Built | None) -> bool:
        """Whether nothing but a setting can change without a change in a narrow attribute."""

    @abstractmethod
    def partly(self, built: Built, narrow: Attributes) -> Attributes | None:
        """What to give of a bean that has changed when there is no time to read it, if anything."""

    def is_excluded(self, built: Built, bean: Attributes) -> bool:
        """Whether the bean need never be read in full again."""
        return False

    def is_urgent(self, name: str, built: Built | None) -> bool:
        """Whether the bean goes first when there is no time for all."""
        return False

    def has_other_activity(self, name: str, built: Built) -> bool:
        """Whether something besides its narrow attributes shows that the bean is not at rest."""
        return False

    def bypass(self) -> None:
        """Notes that the plugin has given the beans. If it fails, the next read goes by name.

        The plugin may have hung on an excluded bean, and a pattern would then hang as well.
        """
        cache = self._cache
        if not cache.is_bypassed:
            for known in cache.known.values():
                known.signature = None
        cache.is_bypassed, cache.behind, cache.scanned_at = True, True, time.monotonic()

    def found_elsewhere(self, beans: Beans, own_count: Attributes) -> Found[Built]:
        self.bypass()
        built = {name: self.build(name, bean) for name, bean in beans.items()}
        return Found(built, [], 0, own_count, list(built), missed=False)

    async def find(self, reads: PacedReads, own_count: Read | None = None) -> Found[Built]:
        now = time.monotonic()
        full: Mapping[str, Attributes | None]
        if self._cache_helps(now) and reads.has_time_for(self._narrow):
            sweep, full, due = await self._in_two_passes(reads, own_count, now)
        else:
            sweep = await reads.sweep(self._full, own_count, self._first)
            full, due = sweep.beans, []
        return await off_loop(len(sweep.beans), self._merge, sweep, full, set(due), now)

    async def _in_two_passes(
        self, reads: PacedReads, own_count: Read | None, now: float
    ) -> tuple[Sweep, Mapping[str, Attributes | None], list[str]]:
        """The narrow pass, the beans that were read in full, and those that had to be."""
        cache, always_due = self._cache, []
        # Beans that are not at rest are due anyway, so with time to spare they are read meanwhile.
        if not cache.behind and reads.is_quick(self._narrow):
            always_due = [
                n for n, each in cache.known.items() if not (each.signature or each.excluded)
            ]
        sweep, early = await together(
            reads.sweep(self._narrow, own_count, self._first),
            reads.in_turn(self._full, always_due, urgent=self._first),
        )
        due, renewals = await asyncio.to_thread(self._due, sweep.beans, now)
        if len(early) < len(always_due):  # The time is up, perhaps because one of them hangs.
            return sweep, early, due
        rest = [name for name in due if not early.get(name)]
        most = len(rest) > BUSY_SHARE * len(sweep.beans) and not cache.is_bypassed
        if most and reads.fits(self._full):
            sweep = await reads.sweep(self._full, own_count)
            return sweep, sweep.beans, due
        return sweep, early | await reads.in_turn(self._full, rest, renewals, self._first), due

    def _first(self, name: str) -> bool:
        known = self._cache.known.get(name)
        return self.is_urgent(name, known.built if known else None)

    def _signature(self, bean: Attributes) -> object:
        try:
            return self._narrow_values(bean)
        except KeyError:
            return None

    def _cache_helps(self, now: float) -> bool:
        cache = self._cache
        return (
            len(cache.known) >= FEW_BEANS
            # When there is no time for everything, the narrow pass at least gives every depth.
            and (cache.busy <= BUSY_SHARE * len(cache.known) or cache.behind)
            and cache.never_read <= _MOST_NEVER_READ_SHARE * len(cache.known)
            and now - cache.scanned_at < BUSY_SHARE * self._max_age
        )

    def _due(self, beans: Beans, now: float) -> tuple[list[str], list[str]]:
        """The beans that must be read in full, and idle ones that it is time to renew."""
        due, idle = [], []
        for name, bean in beans.items():
            known = self._cache.known.get(name)
            if known and known.excluded:
                continue
            unchanged = known and known.signature and known.signature == self._signature(bean)
            fresh = known and known.read_at > now - self._max_age
            if known and unchanged and fresh and not self.has_other_activity(name, known.built):
                idle.append((known.read_at, name))
            else:
                due.append(name)
        # Renewing a share each time spreads the cost that expiry alone would put in one scrape.
        share = max(RENEWED_SHARE, (now - self._cache.scanned_at) / self._max_age)
        return due, [name for _, name in heapq.nsmallest(math.ceil(share * len(idle)), idle)]

    def _merge(
        self, sweep: Sweep, full: Mapping[str, Attributes | None], due: set[str], now: float
    ) -> Found[Built]:
        cache, missed = self._cache, sweep.missed
        merged = {name: cache.known[name] for name in sweep.unread if name in cache.known}
        never_read, unread = len(sweep.unread) - len(merged), list(sweep.unread)
        built, busy, partly_read = {}, 0, 0
        for name, narrow in sweep.beans.items():
            known = before = cache.known.get(name)
            if name in full:
                if not (bean := full[name]):
                    missed = True
                    continue
                known = self._entry(name, bean, before, now)
                changed = before and not cache.is_bypassed and before.signature != known.signature
                busy += bool(changed or not known.signature) and not known.excluded
            elif not known:
                never_read += 1
                unread.append(name)
                continue
            elif name in due:
                busy += 1
                if not (bean := self.partly(known.built, narrow)):
                    merged[name] = _Known(known.built, None, now, known.excluded)
                    unread.append(name)
                    continue
                known = _Known(self.build(name, bean), None, now, known.excluded)
                partly_read += 1
            merged[name], built[name] = known, known.built
        cache.known, cache.busy, cache.never_read, cache.scanned_at = merged, busy, never_read, now
        cache.behind, cache.is_bypassed = bool(unread or partly_read), False
        listed = [*sweep.beans, *sweep.unread]
        return Found(built, unread, partly_read, sweep.own_count or {}, listed, missed)

    def _entry(
        self, name: str, bean: Attributes, before: _Known[Built] | None, now: float
    ) -> _Known[Built]:
        built = self.build(name, bean)
        at_rest = self.is_at_rest(built, bean, before.built if before else None)
        signature = self._signature(bean) if at_rest else None
        return _Known(built, signature, now, self.is_excluded(built, bean))
