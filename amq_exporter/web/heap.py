"""Returns freed memory to the system, which glibc does not do for the holes that replies leave."""

import asyncio
import ctypes

# Less than a usual scrape interval, so that each scrape's memory is returned before the next.
_EVERY_SECONDS = 10.0
# Only glibc has this function, and -8 is its M_ARENA_MAX.
_malloc_trim = getattr(ctypes.CDLL(None), "malloc_trim", None)
_M_ARENA_MAX = -8


def share_one_arena() -> None:
    """With an arena for each worker thread, the holes in them add a fifth to the peak."""
    if _malloc_trim:
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def keep_trimmed() -> None:
    if _malloc_trim:
        _malloc_trim(0)
        asyncio.get_running_loop().call_later(_EVERY_SECONDS, keep_trimmed)
