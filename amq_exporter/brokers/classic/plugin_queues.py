"""Every queue's attributes in the plugin's one table. docs/plugin.md has the format."""

import asyncio
import contextlib
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec

from amq_exporter.brokers.classic.context import Context
from amq_exporter.jolokia.errors import JolokiaError, Reason
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Attributes, Read

ASK_AGAIN_SECONDS = 300
# Until a table has shown its size.
_ROW_BYTES = 200
_ROWS = msgspec.json.Decoder(list[tuple[Any, ...]])


@dataclass
class Presence:
    """A plugin comes only with a restart, which empties this."""

    found: bool = False
    absent_until: float = 0
    no_table_until: float = 0
    row_bytes: float = _ROW_BYTES


class Table(NamedTuple):
    attributes: tuple[str, ...]
    rows: list[tuple[Any, ...]]
    # What the census bean said, if it said the same before and after.
    census: Attributes

    def beans(self) -> Iterator[Attributes]:
        return (dict(zip(self.attributes, row, strict=True)) for row in self.rows)


def mbean(context: Context) -> str:
    return context.mbean("service=AmqExporter")


async def read(
    context: Context, reads: PacedReads, expected: set[str], census: Read
) -> Table | None:
    """None if the queues must be read from their own beans. There is then time left for that."""
    presence = context.memory.recall(Presence)
    offered = presence.found and time.monotonic() >= presence.no_table_until
    size = int(presence.row_bytes * context.memory.queue_count)
    if not (offered and context.settings.collects("plugin") and reads.has_room_for(size)):
        return None
    # Set first, so that a table that is refused, late or unusable is not asked for every time.
    presence.no_table_until = time.monotonic() + ASK_AGAIN_SECONDS
    try:
        async with asyncio.timeout(reads.time_for_a_try()):
            before, bean, after = await reads.attempt(
                census, Read(mbean(context), ("Queues",)), census
            )
    except TimeoutError:
        return None
    except JolokiaError as error:
        if error.reason is not Reason.REPLY_TOO_LARGE:
            presence.no_table_until = 0
            raise
        return None
    text = (bean or {}).get("Queues", "")
    with contextlib.suppress(TypeError, ValueError):
        attributes, *rows = _ROWS.decode(text)
        if set(attributes) >= expected and all(_is_whole(row, attributes) for row in rows):
            presence.no_table_until, presence.row_bytes = 0, len(text) / max(len(rows), 1)
            return Table(attributes, rows, before if before and before == after else {})
    return None


def _is_whole(row: tuple[Any, ...], attributes: tuple[str, ...]) -> bool:
    return len(row) == len(attributes) and type(row[0]) is str
