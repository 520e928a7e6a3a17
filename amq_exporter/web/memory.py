"""Frees memory at set times, since Python and glibc would do it too often or not at all."""

import asyncio
import ctypes
import gc
from collections.abc import Callable
from functools import partial

# Less than a usual scrape interval, so that each scrape's memory is returned before the next.
_TRIM_SECONDS = 10.0
# Cycles are rare, but one can hold a whole snapshot. Each collection stops the event loop briefly.
_COLLECT_SECONDS = 600.0
# Python also collects garbage when this many objects have been added. That is more than a scrape
# has in use at one time, since going through those would take a tenth of its time and free nothing.
_MOST_NEW_OBJECTS, _MORE_FOR_EACH_BROKER = 100_000, 1000
# Only glibc has this function, and -8 is its M_ARENA_MAX.
_malloc_trim = getattr(ctypes.CDLL(None), "malloc_trim", None)
_M_ARENA_MAX = -8


def keep_freeing_memory(brokers: int) -> None:
    gc.set_threshold(_MOST_NEW_OBJECTS + _MORE_FOR_EACH_BROKER * brokers)
    _repeat(_COLLECT_SECONDS, gc.collect)
    if _malloc_trim:
        # With an arena for each worker thread, the holes in them add a fifth to the peak.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
        # Without this, glibc keeps the holes that replies leave.
        _repeat(_TRIM_SECONDS, partial(_malloc_trim, 0))


def _repeat(seconds: float, work: Callable[[], object]) -> None:
    work()
    asyncio.get_running_loop().call_later(seconds, _repeat, seconds, work)
