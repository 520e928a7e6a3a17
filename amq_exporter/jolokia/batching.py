"""Sends small requests to a distant agent together, since there it is round trips that take time.

Requests in one bulk share their fate, so only those that were small and prompt last time join one.
"""

import asyncio
import contextlib
from dataclasses import dataclass
from itertools import islice
from typing import Any

import msgspec

from amq_exporter.jolokia.client import Client
from amq_exporter.jolokia.errors import JolokiaError
from amq_exporter.jolokia.pacing import SMALL_BYTES
from amq_exporter.jolokia.replies import Item

# A bulk waits so long for the other collectors that have become ready at the same time.
_GATHERING_SECONDS = 0.01
# A prompt answer takes at most so many round trips. A new connection with TLS takes four.
_PROMPT_ROUND_TRIPS = 5
# A scrape makes about 20 different requests.
_MOST_REMEMBERED = 100

Payload = list[dict[str, Any]]


@dataclass(eq=False)
class _Part:
    key: bytes
    payload: Payload
    # None if the bulk failed. Each part then finds out alone whether it was the cause.
    items: list[Item] | None = None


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
        part = _Part(msgspec.json.encode(payload), payload)
        # This request may be what makes its bulk hang, so it must not take a second connection.
        while earlier := self._under_way.get(part.key):
            await asyncio.wait([earlier])
        if part.key in self._harmless:
            self._waiting.append(part)
            self._next = self._next or asyncio.create_task(self._send_together())
            try:
                # Unlike awaiting the task, asyncio.wait does not pass a cancellation on.
                await asyncio.wait([self._next])
            finally:
                if part in self._waiting:
                    self._waiting.remove(part)
        return await self._send([part.key], payload) if part.items is None else part.items

    async def _send_together(self) -> None:
        await asyncio.sleep(_GATHERING_SECONDS)
        await self._client.until_free()
        parts, sending = self._waiting, self._next
        self._waiting, self._next = [], None
        if not (parts and sending):
            return
        keys = [part.key for part in parts]
        self._under_way |= dict.fromkeys(keys, sending)
        try:
            with contextlib.suppress(JolokiaError):
                items = iter(await self._send(keys, [r for part in parts for r in part.payload]))
                for part in parts:
                    part.items = list(islice(items, len(part.payload)))
        finally:
            for key in keys:
                self._under_way.pop(key, None)

    async def _send(self, keys: list[bytes], payload: Payload) -> list[Item]:
        for key in keys:
            self._harmless.pop(key, None)
        reply = await self._client.exchange(payload)
        prompt = reply.seconds <= _PROMPT_ROUND_TRIPS * self._client.round_trip
        if prompt and reply.size <= SMALL_BYTES * len(keys):
            self._harmless = dict.fromkeys([*self._harmless, *keys][-_MOST_REMEMBERED:])
        return reply.items
