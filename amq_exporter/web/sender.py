"""Sends large replies a few at a time, and drops clients that do not read them."""

import asyncio
import contextlib
import socket
import struct
import time
from collections.abc import Iterator

from aiohttp import hdrs, web

# Replies start while those under way have fewer rows than this: two brokers of 10,000 queues. Any
# two may run together, however large.
MOST_ROWS = 20_000
# The rows that a status page counts for, since its size is not known before it is written.
_PAGE_ROWS = 5000
# How long, in all, a reply waits for its client to read: alone, and while other replies wait. The
# second is short, so that a stalled client cannot use up another scrape's timeout.
SLOW_SECONDS = 30.0
CONTESTED_SECONDS = 2.0
# How long a reply waits for its turn: Prometheus's default scrape timeout.
TURN_SECONDS = 10.0
# Larger batches and pieces cost fewer thread switches and writes, and hold more memory.
_BATCH_BYTES = 1 << 20
_PIECE_BYTES = 64 << 10
# How often a wait is checked: short beside the limits above, without spinning.
_CHECK_SECONDS = 0.05


class Sender:
    """Limits the replies under way, since each holds megabytes of labels for a large broker."""

    def __init__(self) -> None:
        self._rows = 0
        self._waiting: list[object] = []

    async def send(
        self,
        request: web.Request,
        response: web.StreamResponse,
        chunks: Iterator[bytes],
        rows: int = _PAGE_ROWS,
    ) -> web.StreamResponse:
        """`chunks` is run in a thread, and not before this reply's turn."""
        if self._rows >= MOST_ROWS:
            await self._wait_for_turn()
        rows = min(rows, MOST_ROWS // 2)
        self._rows += rows
        try:
            await response.prepare(request)
            if request.method != hdrs.METH_HEAD:
                await self._write(response, chunks)
        except (ConnectionError, TimeoutError):
            _reset(request)
        finally:
            self._rows -= rows
        return response

    async def _wait_for_turn(self) -> None:
        """The newest goes first: clients that piled up earlier must not keep Prometheus waiting."""
        deadline = time.monotonic() + TURN_SECONDS
        self._waiting.append(mark := object())
        try:
            while self._rows >= MOST_ROWS or self._waiting[-1] is not mark:
                if time.monotonic() > deadline:
                    text = "Too many replies are under way.\n"
                    raise web.HTTPServiceUnavailable(text=text, headers={"Retry-After": "1"})
                await asyncio.sleep(_CHECK_SECONDS)
        finally:
            self._waiting.remove(mark)

    async def _write(self, response: web.StreamResponse, chunks: Iterator[bytes]) -> None:
        waited = 0.0
        # In a thread and in batches: the loop stays free, and the whole text is never in memory.
        while batch := await asyncio.to_thread(_batch, chunks):
            writing = asyncio.create_task(_write_in_pieces(response, batch))
            while not (await asyncio.wait([writing], timeout=_CHECK_SECONDS))[0]:
                waited += _CHECK_SECONDS
                if waited >= (CONTESTED_SECONDS if self._waiting else SLOW_SECONDS):
                    writing.cancel()
                    raise TimeoutError
            writing.result()


async def _write_in_pieces(response: web.StreamResponse, batch: bytearray) -> None:
    """Writes small pieces, since TLS would buffer a whole batch and hide a stalled client."""
    for start in range(0, len(batch), _PIECE_BYTES):
        await response.write(batch[start : start + _PIECE_BYTES])


def _batch(chunks: Iterator[bytes]) -> bytearray:
    batch = bytearray()
    for chunk in chunks:
        batch += chunk
        if len(batch) >= _BATCH_BYTES:
            break
    return batch


def _reset(request: web.Request) -> None:
    """After a plain close the kernel would keep the unsent rest, and HTTP/1.0 would look whole."""
    if transport := request.transport:
        with contextlib.suppress(AttributeError, OSError):
            no_linger = struct.pack("ii", 1, 0)
            sock = transport.get_extra_info("socket")
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, no_linger)
        transport.abort()
