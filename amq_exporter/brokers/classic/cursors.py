"""Messages that a spilling queue counts but no longer has.

When the temp store fills during a flush, recent brokers discard the rest. No counter moves and
QueueSize keeps counting them. They cannot be told from messages that were paged back in, which no
memory figure includes, until a consumer has taken all that is really there.
"""

from amq_exporter.brokers.classic.context import Context, encode
from amq_exporter.brokers.collector import Collector, Subject
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Attributes, Beans, Exec, Read, ReadAll, Request
from amq_exporter.jolokia.values import count
from amq_exporter.snapshot import Snapshot

_STATE = ("QueueSize", "EnqueueCount", "DispatchCount", "Paused")
_CONSUMER = ("Selector", "PrefetchSize", "DispatchedQueueSize", "Network")


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    suspects = sorted(
        (
            queue
            for queue in snapshot.queues
            if queue.spilling and queue.consumers and not queue.stalled
        ),
        key=lambda queue: queue.messages or 0,
    )[: context.settings.inspect_queues]
    requests: list[Request] = []
    for queue in suspects:
        state = Read(context.queue(queue.name), _STATE)
        consumers = ReadAll(context.consumers("Queue", encode(queue.name)), _CONSUMER)
        requests += [state, Exec(state.mbean, "cursorSize"), consumers, state]
    answers = await reads.at_once(*requests)
    for index, queue in enumerate(suspects):
        before, in_cursor, consumers_found, after = answers[4 * index : 4 * index + 4]
        still = before and before == after and before.get("Paused") is False
        if still and in_cursor == 0 and _are_all_waiting(consumers_found):
            counted = count(before.get("QueueSize"))
            if counted is not None:
                # A blocked producer's message is counted before it is written.
                queue.missing_messages = max(counted - (queue.blocked_producers or 0), 0)


def _are_all_waiting(consumers: Beans) -> bool:
    """No consumer holds anything, and one would take any message."""
    beans = consumers.values()
    return all(bean.get("DispatchedQueueSize") == 0 for bean in beans) and any(
        map(_takes_any_message, beans)
    )


def _takes_any_message(consumer: Attributes) -> bool:
    return (
        consumer.get("Selector", "unknown") in (None, "")
        and bool(count(consumer.get("PrefetchSize")))
        and consumer.get("Network") is False
    )


COLLECTOR = Collector(
    "cursors",
    "messages that a spilling queue counts but no longer has",
    collect,
    "classic",
    subject=Subject.KEPT_DESTINATIONS,
)
