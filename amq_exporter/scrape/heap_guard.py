"""Keeps a scrape from being what exhausts a broker's heap."""

import time

from amq_exporter.jolokia.pacing import MOST_BYTES, SMALL_BYTES
from amq_exporter.snapshot import Jvm

# ActiveMQHeapPressure warns at the same share.
_FULL_RATIO = 0.9
# With this much free, bounded requests are no danger however large the share in use.
_AMPLE_BYTES = 256 << 20
# The agent holds a reply several times over, as maps and as text; the rest is the broker's.
_HEAP_BYTES_PER_REPLY_BYTE = 50
# This is what 150 MiB of free heap would allow.
_WITH_UNKNOWN_HEAP = 3 << 20
# Older figures are dropped, so that a broker whose heap cannot be read is not skipped for ever.
_TRUSTED_SECONDS = 600


class HeapGuard:
    """Remembers the last figures, because a JVM that is short of heap answers late."""

    def __init__(self) -> None:
        self._free: int | None = None
        self._ratio = self._seen_at = 0.0

    def observe(self, jvm: Jvm | None) -> None:
        if jvm and jvm.heap_live_bytes is not None and jvm.heap_max_bytes:
            self._free = max(jvm.heap_max_bytes - jvm.heap_live_bytes, 0)
            self._ratio = jvm.heap_live_bytes / jvm.heap_max_bytes
            self._seen_at = time.monotonic()
        elif time.monotonic() - self._seen_at > _TRUSTED_SECONDS:
            self._free = None

    @property
    def pressure(self) -> str | None:
        """Why nothing but the broker's and the JVM's own figures may be read."""
        if self._free is None or self._ratio < _FULL_RATIO or self._free >= _AMPLE_BYTES:
            return None
        return f"skipped: the broker's heap is {self._ratio:.0%} full, and a read could exhaust it"

    @property
    def most_reply_bytes(self) -> int:
        if self._free is None:
            return _WITH_UNKNOWN_HEAP
        return min(max(self._free // _HEAP_BYTES_PER_REPLY_BYTE, SMALL_BYTES), MOST_BYTES)
