"""Starts no more probes at once than can keep their connections from request to request."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from amq_exporter import descriptors

_CONNECTIONS_EACH = 2
# After this share of its time a probe starts anyway: those ahead may wait for dead brokers.
_LONGEST_WAIT = 2 / 3


class ProbeTurns:
    def __init__(self) -> None:
        self._places = asyncio.Semaphore(max(descriptors.for_brokers() // _CONNECTIONS_EACH, 1))

    @contextlib.asynccontextmanager
    async def turn(self, seconds: float) -> AsyncIterator[float]:
        """Gives what is left of the time."""
        loop = asyncio.get_running_loop()
        arrived, crowded = loop.time(), self._places.locked()
        async with contextlib.AsyncExitStack() as held:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(seconds * _LONGEST_WAIT):
                    await held.enter_async_context(self._places)
            yield max(seconds - (loop.time() - arrived), 0) if crowded else seconds
