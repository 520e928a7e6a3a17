"""Sends small requests to a distant agent together, since there it is round trips that take time.

Requests in one bulk share their fate, so only those that were small and prompt last time join one.
"""

import asyncio
import json
from dataclasses import dataclass, field
from typing import Any

from amq_exporter.jolokia.client import Client
from amq_exporter.jolokia.errors import JolokiaError
from amq_exporter.jolokia.pacing import SMALL_BYTES
from amq_exporter.jolokia.replies import Item

# For collectors that become ready together to make their requests.
_GATHERING_SECONDS = 0.01
# A new connection with TLS takes three more than an open one.
_PROMPT_ROUND_TRIPS = 5
_MOST_REMEMBERED = 100


@dataclass
class _Batch:
    keys: list[str] = field(default_factory=list)
    payload: list[dict[str, Any]] = field(default_factory=list)


class Batching:
    def __init__(self, client: Client) -> None:
        self._client = client
        # By their text, the least recently answered first.
        self._harmless: dict[str, None] = {}
        self._gathering: tuple[_Batch, asyncio.Task[list[Item] | None]] | None = None
        self._under_way: dict[str, asyncio.Task[list[Item] | None]] = {}

    async def post(self, payload: list[dict[str, Any]]) -> list[Item]:
        if not self._client.is_distant and not self._under_way:
            return await self._client.post(payload)
        key = json.dumps(payload)
        # It may be what hangs, and must not take another connection.
        while earlier := self._under_way.get(key):
            await asyncio.wait([earlier])
        if key in self._harmless:
            if not self._gathering:
                batch = _Batch()
                self._gathering = batch, asyncio.create_task(self._send_together(batch))
            batch, sending = self._gathering
            start, self._under_way[key] = len(batch.payload), sending
            batch.keys.append(key)
            batch.payload += payload
            # Unlike awaiting the task, asyncio.wait does not pass a cancellation on.
            await asyncio.wait([sending])
            if (items := sending.result()) is not None:
                return items[start : start + len(payload)]
        return await self._send([key], payload)

    async def _send_together(self, batch: _Batch) -> list[Item] | None:
        """None if it failed. Each request then finds out alone whether it was the cause."""
        try:
            await asyncio.sleep(_GATHERING_SECONDS)
            await self._client.until_free()
            self._gathering = None
            return await self._send(batch.keys, batch.payload)
        except JolokiaError:
            return None
        finally:
            for key in batch.keys:
                del self._under_way[key]

    async def _send(self, keys: list[str], payload: list[dict[str, Any]]) -> list[Item]:
        for key in keys:
            self._harmless.pop(key, None)
        reply = await self._client.exchange(payload)
        prompt = reply.seconds <= _PROMPT_ROUND_TRIPS * self._client.round_trip
        if prompt and reply.size <= SMALL_BYTES * len(keys):
            self._harmless = dict.fromkeys([*self._harmless, *keys][-_MOST_REMEMBERED:])
        return reply.items
