"""Which queues have overflowed to the temp store. No attribute says so.

Spilled messages are those that are neither in memory nor in the persistent store. Each test here
uses a lower bound on what the queue holds, so a persistent backlog cannot pass for a spill.
"""

from msgspec import Struct

from amq_exporter.snapshot import Queue

# Classic's DEFAULT_MINIMUM_MESSAGE_SIZE, which it adds to each size. The store does not.
OVERHEAD = 1024
# A low estimate of a message's bytes in KahaDB, so that the stored messages are never undercounted.
SMALLEST_STORED = 100
# Attributes are read one after another while messages move, so allow a tenth and two messages.
MARGIN = 1.1
_IN_TRANSIT = 2


class _Mark(Struct, frozen=True, gc=False):
    """A queue's totals at some earlier read."""

    enqueued: int
    dequeued: int
    enqueued_bytes: float


_START = _Mark(0, 0, 0)


def _payload_left(earlier: _Mark, now: _Mark, largest_payload: int) -> float:
    """The fewest bytes that can remain of what arrived between the two marks."""
    arrived = now.enqueued_bytes - earlier.enqueued_bytes
    arrived -= OVERHEAD * (now.enqueued - earlier.enqueued)
    return arrived - (now.dequeued - earlier.dequeued) * largest_payload


class Spill:
    def __init__(self) -> None:
        self._marks: dict[str, _Mark] = {}

    def keep_only(self, queues: list[Queue]) -> None:
        if len(self._marks) > len(queues):
            names = {queue.name for queue in queues}
            self._marks = {name: mark for name, mark in self._marks.items() if name in names}

    def judge(self, queue: Queue, largest: int, sizes_are_stored: bool) -> None:
        """Set `spilling` and `spilled_bytes`, unless they cannot be told."""
        payload = self._least_payload(queue, largest)
        messages, memory, stored = queue.messages, queue.memory_bytes, queue.stored_bytes
        if queue.cache_enabled:
            # The expiry sweep pages a small spill in and turns the cache back on. Those messages
            # count in no memory figure. Nor do a few that are on their way through a busy queue.
            largest *= _IN_TRANSIT + (queue.inflight or 0)
        if messages == 0 or (
            queue.cache_enabled and payload <= MARGIN * ((stored or 0) + (memory or 0)) + largest
        ):
            queue.spilling, queue.spilled_bytes = False, 0
            return
        if messages is None or memory is None or stored is None or not sizes_are_stored:
            return
        average = queue.average_message_bytes or 0
        smallest = max(queue.smallest_message_bytes or 0, OVERHEAD)
        queue.spilling = payload > MARGIN * (stored + memory) + largest or messages > MARGIN * (
            stored / SMALLEST_STORED + memory / smallest
        )
        if not queue.spilling:
            queue.spilled_bytes = 0
        elif average:
            queue.spilled_bytes = max(int(max(messages * average, payload)) - stored - memory, 0)

    def _least_payload(self, queue: Queue, largest: int) -> float:
        """The fewest payload bytes that the queue can hold.

        The size statistics span the queue's life and miss messages recovered at start-up, so the
        bound also comes from what has arrived since the queue last had nothing to show.
        """
        enqueued, dequeued = queue.enqueued or 0, queue.dequeued or 0
        if queue.enqueued is None:
            return 0
        if not enqueued:
            self._marks.pop(queue.name, None)
            return 0
        now = _Mark(enqueued, dequeued, enqueued * (queue.average_message_bytes or 0))
        mark = self._marks.get(queue.name, now)

        if not queue.messages or enqueued < mark.enqueued or dequeued < mark.dequeued:
            mark = now
        largest_payload = max(largest - OVERHEAD, 0)
        since_mark = _payload_left(mark, now, largest_payload)
        self._marks[queue.name] = mark if since_mark > 0 else now
        held = max(min(queue.messages or 0, enqueued - dequeued), 0)
        smallest = max((queue.smallest_message_bytes or 0) - OVERHEAD, 0)
        # The average is cut to a whole number, which can hide a byte for each message.
        since_start = _payload_left(_START, now, largest_payload)
        bound = max(held * smallest, since_start, since_mark - mark.enqueued)
        return min(bound, (queue.messages or 0) * largest)
