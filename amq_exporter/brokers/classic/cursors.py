"""Messages that a spilling queue counts but no longer has.

When the temp store fills during a flush, recent brokers discard the rest. No counter moves and
QueueSize keeps counting them; only the cursor's own size gives them away.
"""

import math

from amq_exporter.brokers.classic.context import Context
from amq_exporter.brokers.classic.spill import OVERHEAD
from amq_exporter.jolokia.reads import Exec, Read, Reads, Request
from amq_exporter.jolokia.values import count
from amq_exporter.snapshot import Snapshot

_STATE = ("QueueSize", "MemoryUsageByteCount", "InFlightCount")


async def collect(context: Context, reads: Reads, snapshot: Snapshot) -> None:
    spilling = sorted((q for q in snapshot.queues if q.spilling), key=lambda q: -(q.messages or 0))
    chosen = spilling[: context.settings.inspect_queues]
    requests: list[Request] = []
    for queue in chosen:
        mbean = context.queue(queue.name)
        requests += [Read(mbean, _STATE), Exec(mbean, "cursorSize"), Read(mbean, _STATE)]
    answers = await reads.bulk(*requests)
    for index, queue in enumerate(chosen):
        before, answer, after = answers[3 * index : 3 * index + 3]
        # Only a queue that stood still gives figures that can be subtracted.
        if not before or before != after:
            continue
        in_cursor = count(answer)
        messages, memory = count(before.get("QueueSize")), count(before.get("MemoryUsageByteCount"))
        if in_cursor is None or messages is None or memory is None:
            continue
        paged_in = math.ceil(memory / max(queue.smallest_message_bytes or 0, OVERHEAD))
        queue.missing_messages = max(messages - in_cursor - paged_in, 0)
        if in_cursor == 0:
            queue.spilling, queue.spilled_bytes = False, 0
