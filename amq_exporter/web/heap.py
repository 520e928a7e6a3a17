"""Hands freed memory back: glibc keeps the holes that reply buffers leave, and creeps upwards."""

import asyncio
import ctypes

_EVERY_SECONDS = 10.0
# Other C libraries lack it.
_malloc_trim = getattr(ctypes.CDLL(None), "malloc_trim", None)
_M_ARENA_MAX = -8


def share_one_arena() -> None:
    """Otherwise each worker thread keeps holes of its own, which adds a fifth to the peak."""
    if _malloc_trim:
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def keep_trimmed() -> None:
    if _malloc_trim:
        _malloc_trim(0)
        asyncio.get_running_loop().call_later(_EVERY_SECONDS, keep_trimmed)
