"""The one place for what is remembered about a broker between scrapes."""

import math
from typing import Any, TypeVar

Part = TypeVar("Part")

# Uptime follows the broker's wall clock. A smaller shift of its start is taken for a clock step.
_CLOCK_STEP = 300.0
# From about here, going through all of a broker's beans costs it more than a request does.
LARGE_QUEUES = 1000


class Memory:
    """Outlives failed reads and reloads, and is emptied when the broker restarts.

    Each collector keeps its own part here. A part must bound its size, and must not hold settings,
    which a reload changes.
    """

    def __init__(self) -> None:
        # Scrapes begun, failed ones included.
        self.attempts = 0
        # At the last read of the queues, with those that there was no time for.
        self.queue_count = 0
        self._parts: dict[type, Any] = {}
        self.restarts = 0
        self._started_at = self._asked_at = math.nan
        # Classic drops a queue's DLQ flag when it restarts, so these outlive that too.
        self.dlqs: set[str] = set()

    @property
    def is_large(self) -> bool:
        return self.queue_count >= LARGE_QUEUES

    def recall(self, kind: type[Part]) -> Part:
        if kind not in self._parts:
            self._parts[kind] = kind()
        part: Part = self._parts[kind]
        return part

    def forget(self) -> None:
        self._parts = {}
        self.restarts += 1

    def note_uptime(self, uptime: float, asked_at: float) -> None:
        """Forgets all after a restart, or when another broker is behind the same address."""
        started_at = asked_at - uptime
        if started_at > self._asked_at or abs(started_at - self._started_at) > _CLOCK_STEP:
            self.forget()
        self._started_at, self._asked_at = started_at, asked_at
