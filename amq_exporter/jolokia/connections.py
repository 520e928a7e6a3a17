"""Keeps connections to brokers alive, in the descriptors that our own clients leave free."""

import asyncio
import contextlib
import functools
import ssl
from collections.abc import AsyncIterator
from typing import NamedTuple

import aiohttp
import structlog

from amq_exporter import descriptors

log = structlog.get_logger()

_KEEP_ALIVE = 120.0
# Closing takes turns of the loop, which a burst of clients should not wait for one by one.
_CLOSED_AT_ONCE = 64


class _Line(NamedTuple):
    """A session serves one request at a time, and so holds at most one connection."""

    session: aiohttp.ClientSession
    tls: ssl.SSLContext | None


class Connections:
    """aiohttp limits the connections in use, but not those that it keeps."""

    def __init__(self, most_in_use: int, room: int) -> None:
        self._turns = asyncio.Semaphore(most_in_use)
        self._room = room
        self._clients = 0
        self._lent = 0
        # Owners in the order of their last request.
        self._idle: dict[object, list[_Line]] = {}
        self._kept = 0
        self._warned = False

    @contextlib.asynccontextmanager
    async def lend(
        self, owner: object, tls: ssl.SSLContext | None
    ) -> AsyncIterator[aiohttp.ClientSession]:
        if self._turns.locked() and not self._warned:
            self._warned = True
            log.warning(
                "requests to brokers wait for file descriptors",
                limit=descriptors.limit(),
                fix="Raise the hard limit on open files.",
            )
        async with self._turns:
            self._lent += 1
            try:
                line = await self._line(owner, tls)
                try:
                    yield line.session
                finally:
                    self._idle[owner] = [*self._idle.pop(owner, []), line]
                    self._kept += 1
            finally:
                self._lent -= 1

    async def leave_room_for(self, clients: int) -> None:
        """Closes the longest unused, if that many clients need their descriptors."""
        self._clients = clients
        if self._crowded():
            count = min(self._kept, _CLOSED_AT_ONCE)
            await asyncio.gather(*[self._take_oldest().session.close() for _ in range(count)])

    def client_left(self) -> None:
        self._clients -= 1

    async def close(self, owner: object) -> None:
        """Call it once none of the owner's requests is running."""
        while owner in self._idle:
            await self._take(owner).session.close()

    async def _line(self, owner: object, tls: ssl.SSLContext | None) -> _Line:
        if owner in self._idle:
            line = self._take(owner)
            if line.tls is tls:
                return line
            await line.session.close()
        elif self._crowded():
            await self._take_oldest().session.close()
        connector = aiohttp.TCPConnector(keepalive_timeout=_KEEP_ALIVE)
        session = aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar())
        return _Line(session, tls)

    def _crowded(self) -> bool:
        return bool(self._kept) and self._lent + self._kept + self._clients > self._room

    def _take_oldest(self) -> _Line:
        return self._take(next(iter(self._idle)))

    def _take(self, owner: object) -> _Line:
        line = self._idle[owner].pop()
        if not self._idle[owner]:
            del self._idle[owner]
        self._kept -= 1
        return line


@functools.lru_cache(maxsize=1)
def shared_connections(_loop: asyncio.AbstractEventLoop) -> Connections:
    return Connections(descriptors.for_brokers(), descriptors.for_connections())
