"""The one place for what is remembered about a broker between scrapes."""

from typing import Any, TypeVar

Part = TypeVar("Part")

# A start time is worked out from the uptime, which is read at no exact moment.
_START_SLACK = 1.0
# From about here, going through all of a broker's beans costs it more than a request does.
LARGE_QUEUES = 1000


class Memory:
    """Outlives failed reads and reloads, and is emptied when the broker restarts.

    A part holds no settings, since those change under it, and bounds its own size.
    """

    def __init__(self) -> None:
        # Scrapes begun, failed ones included.
        self.attempts = 0
        # When they were last read, the unread ones included.
        self.queue_count = 0
        self._parts: dict[type, Any] = {}
        self._started_between: tuple[float, float] | None = None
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

    def note_start(self, earliest: float, latest: float) -> None:
        """Another start time means a restart, or another broker behind the same address."""
        before = self._started_between
        if before and (earliest > before[1] + _START_SLACK or latest < before[0] - _START_SLACK):
            self.forget()
        self._started_between = earliest, latest
