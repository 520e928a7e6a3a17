"""Guesses from names which DLQ a queue's dead letters go to, since no attribute says so."""

from collections.abc import Collection, Iterator

from amq_exporter.snapshot import Queue


def _names_within(dlq: str) -> Iterator[str]:
    """The queues that a DLQ may be named after: its name without a prefix or a suffix."""
    parts = dlq.split(".")
    for cut in range(1, len(parts)):
        yield ".".join(parts[cut:])
        yield ".".join(parts[:cut])


class DeadLetterRoutes:
    def __init__(self, dlqs: list[Queue], sources: Collection[str]) -> None:
        self._own: dict[str, str] = {}
        self._shared: list[str] = []
        for dlq in dlqs:
            named_after = [name for name in _names_within(dlq.name) if name in sources]
            if named_after:
                self._own[max(named_after, key=len)] = dlq.name
            elif dlq.enqueued != 0:
                self._shared.append(dlq.name)

    def of(self, source: str) -> str | None:
        """The source's DLQ, or None where it could be any of several."""
        return self._own.get(source) or (self._shared[0] if len(self._shared) == 1 else None)
