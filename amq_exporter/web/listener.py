"""Accepts clients, as many as their share of descriptors allows, and drops those that idle.

asyncio's own server accepts without limit, and shows no connection before its TLS handshake.
"""

import asyncio
import contextlib
import socket
import ssl
import time
from asyncio import sslproto
from collections.abc import Awaitable, Callable

import structlog
from aiohttp import web
from aiohttp.typedefs import Handler

from amq_exporter import descriptors
from amq_exporter.jolokia.connections import shared_connections

log = structlog.get_logger()

MOST_CLIENTS = 1024
# From connecting, or from a later request's first byte, to the end of its headers.
REQUEST_SECONDS = 10.0
# As long as Prometheus keeps an idle connection.
IDLE_SECONDS = 300.0
LARGEST_REQUEST = 32 << 10
# A connection is not dropped for another before it has had this long to ask.
_GRACE = 1.0
_BACKLOG = 4096
_BUFFER_BYTES = 64 << 10
_RETRY_SECONDS = 0.1
_WARN_EVERY = 600.0


class _Socket(socket.socket):
    """Says when its descriptor is free, which with TLS is later than its protocol learns."""

    on_close: Callable[[], None]

    def close(self) -> None:
        if self.fileno() != -1:
            super().close()
            self.on_close()


class _Waiting:
    """Connections that have no request running, oldest first, each for a limited time."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self.timers: dict[_Client, asyncio.TimerHandle] = {}

    def add(self, client: "_Client") -> None:
        self.timers[client] = asyncio.get_running_loop().call_later(self._seconds, client.drop)

    def discard(self, client: "_Client") -> None:
        if timer := self.timers.pop(client, None):
            timer.cancel()

    def drop_oldest(self) -> None:
        for client, timer in self.timers.items():
            if timer.when() - self._seconds + _GRACE <= asyncio.get_running_loop().time():
                client.drop()
            return


class _Client(asyncio.Protocol):
    """Stands between a connection and aiohttp, to see what state it is in."""

    def __init__(self, sock: _Socket, http: asyncio.Protocol, asking: _Waiting, idle: _Waiting):
        self._socket = sock
        self._http = http
        self._asking = asking
        self._idle = idle
        self._received = 0
        asking.add(self)

    def stop_waiting(self) -> None:
        self._asking.discard(self)
        self._idle.discard(self)
        self._received = 0

    def answered(self) -> None:
        if self._socket.fileno() != -1:
            self._idle.add(self)

    def drop(self) -> None:
        """Whatever is using the socket, a handshake too, meets its end and closes it."""
        self.stop_waiting()
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def data_received(self, data: bytes) -> None:
        self._received += len(data)
        if self._received > LARGEST_REQUEST:
            self._transport.abort()
            return
        if self in self._idle.timers:
            self._idle.discard(self)
            self._asking.add(self)
        self._http.data_received(data)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.Transport)
        self._transport = transport
        transport.set_write_buffer_limits(_BUFFER_BYTES)
        self._http.connection_made(transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self._http.connection_lost(exc)

    def pause_writing(self) -> None:
        self._http.pause_writing()

    def resume_writing(self) -> None:
        self._http.resume_writing()


class Listener:
    def __init__(
        self, tls: ssl.SSLContext | None, before_handshake: Callable[[], Awaitable[None]]
    ) -> None:
        self._tls = tls
        self._before_handshake = before_handshake
        self._most = min(descriptors.for_clients(), MOST_CLIENTS)
        self._clients: dict[asyncio.Protocol, _Client] = {}
        self._to_brokers = shared_connections(asyncio.get_running_loop())
        self._asking = _Waiting(REQUEST_SECONDS)
        self._idle = _Waiting(IDLE_SECONDS)
        self._closed_one = asyncio.Event()
        self._tasks: set[asyncio.Task[None]] = set()
        self._warned_at: dict[str, float] = {}
        # asyncio gives each TLS connection a buffer of this size, by default 256 KiB.
        sslproto.SSLProtocol.max_size = 32 << 10

    async def start(self, host: str | None, port: int, http: web.Server) -> None:
        """Raises OSError."""
        bound = await asyncio.get_running_loop().create_server(
            http, host, port, start_serving=False
        )
        with contextlib.closing(bound):
            for each in bound.sockets:
                listening = each.dup()
                listening.listen(_BACKLOG)
                self._keep(asyncio.create_task(self._accept(listening, http)))

    def stop(self) -> None:
        for task in self._tasks:
            task.cancel()

    @web.middleware
    async def track(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        client = self._clients.get(request.protocol)
        if not client:  # It has hung up.
            raise ConnectionResetError
        client.stop_waiting()
        try:
            return await handler(request)
        finally:
            client.answered()

    def _keep(self, task: asyncio.Task[None]) -> None:
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _accept(self, listening: socket.socket, http: web.Server) -> None:
        with listening:
            while True:
                try:
                    accepted, _ = await asyncio.get_running_loop().sock_accept(listening)
                except ConnectionError:
                    continue
                except OSError as error:
                    self._warn("cannot accept a connection", detail=error.strerror)
                    await self._make_room()
                    continue
                with accepted:
                    while len(self._clients) >= self._most:
                        self._warn("too many connections; dropping idle ones", most=self._most)
                        await self._make_room()
                    self._admit(_Socket(fileno=accepted.detach()), http())
                await self._to_brokers.leave_room_for(len(self._clients))
                # sock_accept does not yield while connections are pending.
                if len(self._clients) % 64 == 0:
                    await asyncio.sleep(0)

    async def _make_room(self) -> None:
        # From the larger group, so that a flood of silent ones spares what Prometheus keeps.
        max(self._asking, self._idle, key=lambda group: len(group.timers)).drop_oldest()
        self._closed_one.clear()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_RETRY_SECONDS):
                await self._closed_one.wait()

    def _admit(self, sock: _Socket, http: asyncio.Protocol) -> None:
        def closed() -> None:
            self._clients.pop(http).stop_waiting()
            self._to_brokers.client_left()
            self._closed_one.set()

        sock.on_close = closed
        self._clients[http] = _Client(sock, http, self._asking, self._idle)
        self._keep(asyncio.create_task(self._connect(sock, self._clients[http])))

    async def _connect(self, sock: _Socket, client: _Client) -> None:
        # Or the kernel would hold megabytes for each client that does not read.
        with contextlib.suppress(AttributeError, OSError):
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, 2 * _BUFFER_BYTES)
        if self._tls:
            await self._before_handshake()
        with contextlib.suppress(OSError):  # The handshake failed, and the socket is closed.
            await asyncio.get_running_loop().connect_accepted_socket(
                lambda: client, sock, ssl=self._tls
            )

    def _warn(self, message: str, **fields: object) -> None:
        now = time.monotonic()
        if now >= self._warned_at.get(message, -_WARN_EVERY) + _WARN_EVERY:
            self._warned_at[message] = now
            log.warning(message, **fields, descriptors=descriptors.limit())
