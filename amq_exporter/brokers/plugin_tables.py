"""The attributes of all beans of a kind, in one table from a plugin.

docs/plugin.md has the format.
"""

import asyncio
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import msgspec

from amq_exporter.brokers.collector import BrokerContext
from amq_exporter.jolokia.errors import JolokiaError, Reason
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Attributes, Read
from amq_exporter.off_loop import off_loop

# A plugin or a table that was not there is asked for again after so long.
ASK_AGAIN_SECONDS = 300
# Until a table has shown the size of a row, it is taken to lie between these.
_ROW_BYTES = 130, 200
# Refused tables raise that estimate no further, so that a broker with fewer queues is asked again.
_LARGEST_ROW = 1000
# A table is one text, which costs the broker's heap far less than maps of the same size do. So it
# may be this much larger than other replies, which are held to half of max_reply_bytes.
_LARGER_THAN_MAPS = 1.75
_ROW = msgspec.json.Decoder(list[Any])


@dataclass
class _Offer:
    withdrawn_until: float = 0
    row_bytes: tuple[float, float] = _ROW_BYTES


@dataclass
class Presence:
    """Whether the broker has a plugin. One can only come with a restart, which empties this."""

    found: bool = False
    absent_until: float = 0
    tables: dict[str, _Offer] = field(default_factory=lambda: defaultdict(_Offer))


class Table(NamedTuple):
    attributes: list[str]
    # Each row stays JSON, which takes little memory and shows quickly whether it has changed.
    rows: list[bytes]
    # The broker's own count of these beans, if it was the same before and after the read.
    own_count: Attributes

    def bean(self, row: bytes) -> Attributes:
        return dict(zip(self.attributes, _ROW.decode(row), strict=True))

    def beans(self) -> Iterator[Attributes]:
        return map(self.bean, self.rows)


def mbean(context: BrokerContext) -> str:
    return f"{context.bean.mbean},service=AmqExporter"


async def read(
    context: BrokerContext,
    reads: PacedReads,
    expected: set[str],
    own_count: Read | None = None,
    name: str = "Queues",
) -> Table | None:
    """None if the beans themselves must be read. There is then time left for that."""
    presence = context.memory.recall(Presence)
    offer = presence.tables[name]
    offered = presence.found and time.monotonic() >= offer.withdrawn_until
    if not (offered and context.settings.collects("plugin")):
        return None
    least, most = (context.memory.queue_count * each for each in offer.row_bytes)
    if least > _LARGER_THAN_MAPS * reads.most_bytes or not reads.is_worth_a_try(most):
        return None
    # Set first, so that a table that is refused, late or unusable is not asked for every time.
    offer.withdrawn_until = time.monotonic() + ASK_AGAIN_SECONDS
    around = [own_count] if own_count else []
    try:
        async with asyncio.timeout(reads.time_for_a_try()):
            answers = await reads.attempt(*around, Read(mbean(context), (name,)), *around)
    except TimeoutError:
        return None
    except JolokiaError as error:
        if error.reason is not Reason.REPLY_TOO_LARGE:
            offer.withdrawn_until = 0
            raise
        # Rows are larger than assumed, unless the queues have multiplied since they were counted.
        offer.row_bytes = (min(2 * offer.row_bytes[0], _LARGEST_ROW),) * 2
        return None
    text = (answers[len(around)] or {}).get(name, "")
    said = answers[0] if own_count and answers[0] == answers[-1] else None
    try:
        attributes, rows = await off_loop(context.memory.queue_count, _parse, text, expected)
    except (TypeError, ValueError, RecursionError, msgspec.DecodeError):
        return None
    offer.withdrawn_until = 0
    size = len(text) / max(len(rows), context.memory.queue_count, 1)
    offer.row_bytes = size, size
    return Table(attributes, rows, said or {})


def _parse(text: str, expected: set[str]) -> tuple[list[str], list[bytes]]:
    first, *rows = [bytes(row) for row in msgspec.json.decode(text, type=list[msgspec.Raw])]
    heading = msgspec.json.decode(first, type=list[str])
    if not set(heading) >= expected:
        raise ValueError("the table lacks a column")
    if not all(len(row) == len(heading) and type(row[0]) is str for row in map(_ROW.decode, rows)):
        raise ValueError("a row is cut or has no name")
    return heading, rows
