"""What the two flavours have in common: a broker read, then collectors in stages."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Protocol

from amq_exporter.jolokia.reads import Reads
from amq_exporter.snapshot import Broker, Snapshot


class Stage(IntEnum):
    """A stage's collectors run together, after those of the stage before."""

    DESTINATIONS = 1
    # Adds to destinations, and may change which of them the cap keeps.
    CLIENTS = 2
    # Costly looks at a few of the queues that are kept.
    INSPECTION = 3


@dataclass(frozen=True)
class Collector:
    name: str
    stage: Stage
    collect: Callable[[Reads, Snapshot], Awaitable[None]]


class Reader(Protocol):
    """Holds what is remembered about one broker, and is replaced when the broker restarts."""

    async def broker(self, reads: Reads) -> Broker: ...

    def collectors(self) -> list[Collector]: ...
