"""Reads files that may hang, as on a dead mount, in one daemon thread for each.

asyncio's own pool will not do: it is small, rendering needs it, and exit waits for it.
"""

import asyncio
import contextlib
import errno
import threading
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, Generic, TypeVar

import structlog

log = structlog.get_logger()

# Seconds after which a read counts as hung. A local file takes far less, and a scrape has 10.
HUNG_SECONDS = 2.0
NO_ANSWER = "the read hangs; check its mount"

T = TypeVar("T")


class FileRead(Generic[T]):
    """A read in a thread. Any number of callers may wait for it, and give up without ending it."""

    def __init__(self, file: Path, work: Callable[[], T], forget: Callable[[], object]) -> None:
        self._file = file
        self._forget = forget
        self._logged = False
        self._loop = asyncio.get_running_loop()
        self._started = self._loop.time()
        self._outcome: asyncio.Future[T] = self._loop.create_future()
        threading.Thread(target=self._run, args=[work], daemon=True).start()

    async def hangs(self, seconds: float | None = None) -> bool:
        """Counts from the start of the read, so a file that is known to hang costs no more time."""
        left = self._started + (seconds or HUNG_SECONDS) - self._loop.time()
        await asyncio.wait([self._outcome], timeout=max(left, 0))
        return not self._outcome.done()

    async def result(self, seconds: float | None = None) -> T:
        """Raises an OSError that names the file if the read hangs."""
        if await self.hangs(seconds):
            if not self._logged:
                self._logged = True
                log.warning("cannot read a file", file=str(self._file), detail=NO_ANSWER)
            raise OSError(errno.ETIMEDOUT, NO_ANSWER, str(self._file))
        try:
            return self._outcome.result()
        finally:
            del self  # Otherwise an error would be in a cycle with this frame and its callers.

    async def result_however_late(self) -> T:
        await asyncio.wait([self._outcome])
        return self._outcome.result()

    def _run(self, work: Callable[[], T]) -> None:
        try:
            self._hand_over(self._outcome.set_result, work())
        except Exception as error:
            self._hand_over(self._outcome.set_exception, error)
            del self  # Otherwise the error would be in a cycle with this frame.

    def _hand_over(self, settle: Callable[[Any], None], value: object) -> None:
        def finish() -> None:
            self._forget()
            settle(value)
            self._outcome.exception()  # Marks it as seen, in case all have given up.

        with contextlib.suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(finish)


_under_way: dict[Hashable, FileRead[Any]] = {}


def read_in_thread(file: Path, purpose: Hashable, work: Callable[[], T]) -> FileRead[T]:
    """Starts `work`, or joins the read of this file for this purpose that is under way."""
    key = asyncio.get_running_loop(), file, purpose
    if key not in _under_way:
        _under_way[key] = FileRead(file, work, lambda: _under_way.pop(key))
    return _under_way[key]
