"""Sends large replies a few at a time, and drops clients that do not read them."""

import asyncio
import contextlib
import socket
import struct
from collections.abc import Iterator
from typing import NamedTuple

from aiohttp import hdrs, web

# Replies start while those under way have fewer rows than this. Any two may run together.
MOST_ROWS = 20_000
# What a page counts for, whose size is not known before it is written.
_PAGE_ROWS = 5000
# How long, in all, a reply may wait for its client to read: alone, and while others want its turn.
SLOW_SECONDS = 30.0
CONTESTED_SECONDS = 2.0
TURN_SECONDS = 10.0
_SPARED = 16
_BATCH_BYTES = 1 << 20
_PIECE_BYTES = 64 << 10
_CHECK_SECONDS = 0.1


class _Waiter(NamedTuple):
    rows: int
    arrived: float


class Sender:
    """A reply under way holds its whole table of labels, which is megabytes for a large broker."""

    def __init__(self) -> None:
        self._rows = 0
        # Served newest first: clients that piled up earlier must not keep Prometheus waiting.
        self._waiting: dict[asyncio.Future[bool], _Waiter] = {}

    async def send(
        self,
        request: web.Request,
        response: web.StreamResponse,
        chunks: Iterator[bytes],
        rows: int = _PAGE_ROWS,
    ) -> web.StreamResponse:
        """`chunks` is run in a thread, and not before this reply's turn."""
        rows = min(rows, MOST_ROWS // 2)
        if not await self._take_turn(rows):
            return web.Response(
                status=503, text="Too many replies are under way.\n", headers={"Retry-After": "1"}
            )
        try:
            with contextlib.suppress(ConnectionError):  # The client has given up, or is dropped.
                await response.prepare(request)
                if request.method != hdrs.METH_HEAD:
                    await self._write(request, response, chunks)
        finally:
            self._pass_turn(rows)
        return response

    async def _take_turn(self, rows: int) -> bool:
        if self._rows < MOST_ROWS:
            self._rows += rows
            return True
        loop = asyncio.get_running_loop()
        turn: asyncio.Future[bool] = loop.create_future()
        self._waiting[turn] = _Waiter(rows, loop.time())
        try:
            await asyncio.wait([turn], timeout=TURN_SECONDS)
        finally:
            self._waiting.pop(turn, None)
        return turn.done() and turn.result()

    def _pass_turn(self, rows: int) -> None:
        self._rows -= rows
        while self._waiting and self._rows < MOST_ROWS:
            turn, waiter = self._waiting.popitem()
            self._rows += waiter.rows
            turn.set_result(True)

    async def _write(
        self, request: web.Request, response: web.StreamResponse, chunks: Iterator[bytes]
    ) -> None:
        loop = asyncio.get_running_loop()
        waited = 0.0
        # In a thread and in batches: the loop stays free, and the whole text is never in memory.
        while batch := await asyncio.to_thread(_batch, chunks):
            since = loop.time()
            watch = asyncio.create_task(self._drop_if_slow(request, since - waited))
            try:
                # In pieces, because TLS would take a whole batch without making us wait.
                for start in range(0, len(batch), _PIECE_BYTES):
                    await response.write(batch[start : start + _PIECE_BYTES])
            finally:
                watch.cancel()
            waited += loop.time() - since

    async def _drop_if_slow(self, request: web.Request, since: float) -> None:
        loop = asyncio.get_running_loop()
        while True:
            await asyncio.sleep(_CHECK_SECONDS)
            if loop.time() - since >= (CONTESTED_SECONDS if self._waiting else SLOW_SECONDS):
                break
        _reset(request)
        # A crowd that has stood behind such a client holds snapshots and connections.
        for turn, waiter in list(self._waiting.items())[:-_SPARED]:
            if loop.time() - waiter.arrived >= CONTESTED_SECONDS:
                del self._waiting[turn]
                turn.set_result(False)


def _batch(chunks: Iterator[bytes]) -> bytearray:
    batch = bytearray()
    for chunk in chunks:
        batch += chunk
        if len(batch) >= _BATCH_BYTES:
            break
    return batch


def _reset(request: web.Request) -> None:
    """After a plain close, the kernel would keep the rest, and HTTP/1.0 would look complete."""
    if transport := request.transport:
        with contextlib.suppress(AttributeError, OSError):
            no_linger = struct.pack("ii", 1, 0)
            sock = transport.get_extra_info("socket")
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, no_linger)
        transport.abort()
