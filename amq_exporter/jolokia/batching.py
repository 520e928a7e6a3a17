"""Sends small requests to a distant agent together, since there it is round trips that take time.

Requests in one bulk share their fate, so only those that were small and prompt last time join one.
"""

import asyncio
import contextlib
from itertools import islice
from typing import Any, NamedTuple

import msgspec

from amq_exporter.jolokia.client import Client
from amq_exporter.jolokia.errors import JolokiaError
from amq_exporter.jolokia.pacing import SMALL_BYTES
from amq_exporter.jolokia.replies import Item

# A bulk waits this long for the other collectors that have become ready at the same time.
_GATHERING_SECONDS = 0.01
# A bulk first waits this many turns of the event loop, so that a collector that was waiting for
# another can add its request. On a busy loop, a single turn can outlast _GATHERING_SECONDS.
_GATHERING_TURNS = 4
# A prompt answer takes at most this many round trips. A new connection with TLS takes four.
_PROMPT_ROUND_TRIPS = 5
# A scrape makes about 20 different requests.
_MOST_REMEMBERED = 100

Payload = list[dict[str, Any]]
# None if the bulk failed. Each part then finds out alone whether it was the cause.
_Answer = asyncio.Future[list[Item] | None]


class _Part(NamedTuple):
    key: bytes
    payload: Payload
    answer: _Answer


class Batching:
    def __init__(self, client: Client) -> None:
        self._client = client
        # The requests that were small and prompt, the least recently answered first.
        self._harmless: dict[bytes, None] = {}
        self._waiting: list[_Part] = []
        self._next: asyncio.Task[None] | None = None
        self._under_way: dict[bytes, asyncio.Task[None]] = {}

    async def post(self, payload: Payload) -> list[Item]:
        if not self._client.is_distant and not self._under_way:
            return await self._client.post(payload)
        key = msgspec.json.encode(payload)
        # This request may be what makes its bulk hang, so it must not take a second connection.
        while earlier := self._under_way.get(key):
            await asyncio.wait([earlier])
        if key in self._harmless:
            answer: _Answer = asyncio.get_running_loop().create_future()
            self._waiting.append(_Part(key, payload, answer))
            self._next = self._next or asyncio.create_task(self._send_together())
            if (items := await answer) is not None:
                return items
        return await self._send([key], payload)

    async def _send_together(self) -> None:
        for _ in range(_GATHERING_TURNS):
            await asyncio.sleep(0)
        await asyncio.sleep(_GATHERING_SECONDS)
        await self._client.until_free()
        parts, sending = [part for part in self._waiting if not part.answer.done()], self._next
        self._waiting, self._next = [], None
        if not (parts and sending):
            return
        keys, items = [part.key for part in parts], None
        self._under_way |= dict.fromkeys(keys, sending)
        try:
            with contextlib.suppress(JolokiaError):
                items = iter(await self._send(keys, [r for part in parts for r in part.payload]))
        finally:
            for key, payload, answer in parts:
                self._under_way.pop(key, None)
                own = list(islice(items, len(payload))) if items else None
                if not answer.done():
                    answer.set_result(own)

    async def _send(self, keys: list[bytes], payload: Payload) -> list[Item]:
        for key in keys:
            self._harmless.pop(key, None)
        reply = await self._client.exchange(payload)
        prompt = reply.seconds <= _PROMPT_ROUND_TRIPS * self._client.round_trip
        if prompt and reply.size <= SMALL_BYTES * len(keys):
            self._harmless = dict.fromkeys([*self._harmless, *keys][-_MOST_REMEMBERED:])
        return reply.items
