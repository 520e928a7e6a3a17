"""Accepts a limited number of clients, and drops idle ones to make room.

asyncio's own server accepts without limit, and aiohttp waits for a first request for ever.
"""

import asyncio
import contextlib
import math
import socket
import ssl
import time
from collections.abc import Awaitable, Callable

import structlog
from aiohttp import web
from aiohttp.typedefs import Handler

from amq_exporter import descriptors

log = structlog.get_logger()

# Far more than scrapers and browsers need. It bounds the memory that idle clients hold.
MOST_CLIENTS = 1024
# Fewer, because asyncio gives each TLS connection a buffer of 256 KiB.
MOST_TLS_CLIENTS = 256
# From connecting to the end of the first request's headers: Prometheus's default scrape timeout.
REQUEST_SECONDS = 10.0
# As long as Prometheus keeps an idle connection.
IDLE_SECONDS = 300.0
# Room for a browser's cookies. No route takes a body.
LARGEST_REQUEST = 32 << 10
# Seconds that a connection has to send a request before it can be dropped to make room.
_GRACE = 1.0
# Linux's default somaxconn, so that a burst waits in the kernel and is not refused.
_BACKLOG = 4096
# Short enough to go unnoticed in a scrape, without spinning.
_RETRY_SECONDS = 0.05
# A flood must not fill the log.
_WARN_EVERY = 600.0


class _Client(web.RequestHandler):
    def __init__(self, http: web.Server, accepted: socket.socket) -> None:
        loop = asyncio.get_running_loop()
        super().__init__(http, loop=loop, keepalive_timeout=IDLE_SECONDS)
        self.socket = accepted
        # Set to infinity while a request is running.
        self.idle_since = time.monotonic()
        self.has_asked = False
        self.request_bytes = 0
        loop.call_later(REQUEST_SECONDS, lambda: None if self.has_asked else self.drop())

    def data_received(self, data: bytes) -> None:
        self.request_bytes += len(data)
        if self.request_bytes > LARGEST_REQUEST:
            self.drop()
        else:
            super().data_received(data)

    def has_unread_bytes(self) -> bool:
        """A busy event loop may not yet have read a request that has arrived."""
        try:
            return bool(self.socket.recv(1, socket.MSG_PEEK))
        except OSError:
            return False

    def drop(self) -> None:
        """Shuts the socket down, so that whatever uses it, even a handshake, ends and closes it."""
        with contextlib.suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)


@web.middleware
async def track(request: web.Request, handler: Handler) -> web.StreamResponse:
    client = request.protocol
    assert isinstance(client, _Client)
    client.has_asked, client.idle_since, client.request_bytes = True, math.inf, 0
    try:
        return await handler(request)
    finally:
        client.idle_since = time.monotonic()


class Listener:
    def __init__(
        self, tls: ssl.SSLContext | None, before_handshake: Callable[[], Awaitable[None]]
    ) -> None:
        self._tls = tls
        self._before_handshake = before_handshake
        self._most = min(2 * descriptors.share(), MOST_TLS_CLIENTS if tls else MOST_CLIENTS)
        self._clients: list[_Client] = []
        self._tasks: set[asyncio.Task[None]] = set()
        self._warned_at = -math.inf

    async def start(self, host: str | None, port: int, http: web.Server) -> None:
        """Raises OSError."""
        loop = asyncio.get_running_loop()
        with contextlib.closing(
            await loop.create_server(http, host, port, start_serving=False)
        ) as bound:
            for each in bound.sockets:
                listening = each.dup()
                listening.listen(_BACKLOG)
                self._keep(asyncio.create_task(self._accept(listening, http)))

    def stop(self) -> None:
        for task in self._tasks:
            task.cancel()

    def _keep(self, task: asyncio.Task[None]) -> None:
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _accept(self, listening: socket.socket, http: web.Server) -> None:
        loop = asyncio.get_running_loop()
        with listening:
            while True:
                try:
                    accepted, _ = await loop.sock_accept(listening)
                except OSError as error:
                    self._warn("cannot accept a connection", detail=error.strerror)
                    await asyncio.sleep(_RETRY_SECONDS)
                    continue
                self._clients.append(client := _Client(http, accepted))
                self._keep(asyncio.create_task(self._connect(client)))
                await self._make_room()

    async def _make_room(self) -> None:
        # sock_accept does not yield while connections are pending.
        await asyncio.sleep(0)
        while True:
            self._clients = [client for client in self._clients if client.socket.fileno() != -1]
            if len(self._clients) <= self._most:
                return
            self._warn("too many connections; dropping idle ones", most=self._most)
            # If most have sent nothing, only they are dropped, which spares Prometheus.
            silent = [client for client in self._clients if not client.has_asked]
            for client in silent if 2 * len(silent) > len(self._clients) else self._clients:
                if client.idle_since < time.monotonic() - _GRACE and not client.has_unread_bytes():
                    client.drop()
            await asyncio.sleep(_RETRY_SECONDS)

    async def _connect(self, client: _Client) -> None:
        # Without this, the kernel would hold megabytes for each client that does not read.
        with contextlib.suppress(AttributeError, OSError):
            client.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, 128 << 10)
        if self._tls:
            await self._before_handshake()
        with contextlib.suppress(OSError):  # The handshake failed, and the socket is closed.
            loop = asyncio.get_running_loop()
            await loop.connect_accepted_socket(lambda: client, client.socket, ssl=self._tls)

    def _warn(self, message: str, **fields: object) -> None:
        if time.monotonic() >= self._warned_at + _WARN_EVERY:
            self._warned_at = time.monotonic()
            log.warning(message, **fields, descriptors=descriptors.limit())
