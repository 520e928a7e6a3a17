"""Samples of dead letters, for `check --browse`. Nothing else in the exporter browses a queue."""

import asyncio
import re
from collections import Counter
from collections.abc import AsyncIterator
from enum import StrEnum

from amq_exporter.brokers.artemis.context import Context as ArtemisContext
from amq_exporter.brokers.classic.causes import cause_of
from amq_exporter.brokers.classic.context import Context as ClassicContext
from amq_exporter.brokers.classic.spill import OVERHEAD
from amq_exporter.brokers.collector import BrokerContext
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Exec, Read
from amq_exporter.snapshot import Broker, Declared, Queue, Sample, Snapshot

# Artemis takes any page size, and this is enough for a sample. Classic's is its maxBrowsePageSize.
_ARTEMIS_PAGE = 100
_CLASSIC_PAGE = 400
# A browse and the store's read-ahead can page in this many messages.
_MOST_PAGED_IN = 3 * _CLASSIC_PAGE
# Paged-in messages stay in memory. Cursors stop at 70% of a limit, so we keep far below that.
_MEMORY_CEILING = 0.3
# DispatchCount is watched this long, to catch a consumer that connects for each message.
_QUIET_SECONDS = 1.0
# Each path makes Jolokia return that one field of each message, so no body is sent.
_CAUSE = "*/StringProperties/dlqDeliveryFailureCause"
_SOURCE = {"classic": "*/OriginalDestination", "artemis": "*/StringProperties/_AMQ_ORIG_QUEUE"}


class Refusal(StrEnum):
    DISPATCHING = "it has consumers, or has just had some"
    MAY_EXPIRE = "a browse could expire its messages"
    UNKNOWN_EXPIRY = "only the broker's file can show that a browse would expire nothing"
    PRIORITIES = "it may have priorities, which a browse reorders"
    SPILLING = "it is spilling"
    UNKNOWN_SIZE = "the broker does not tell how large its messages are"
    TOO_HEAVY = "its messages are beyond the memory budget"
    MEMORY = "the broker has too little memory to spare"
    TOO_MANY = "there are too many to browse"


class Guard:
    """Decides which queues can be browsed without harm, within one budget of memory."""

    def __init__(self, broker: Broker, declared: Declared, budget: int) -> None:
        self._broker = broker
        self._unsafe = declared.browse_may_expire
        self._budget = budget
        self._spent = 0.0

    def admit(self, queue: Queue) -> Refusal | None:
        """None if the queue may be browsed, and then its cost counts against the budget."""
        if queue.consumers != 0 or queue.inflight:
            return Refusal.DISPATCHING
        if self._broker.flavor == "classic":
            return self._side_effect(queue) or self._spend_memory(queue)
        # Artemis expires nothing in a browse, and keeps nothing that it has shown.
        if queue.stored_bytes is None:
            return Refusal.UNKNOWN_SIZE
        return Refusal.TOO_HEAVY if _message_bytes(queue) > self._budget else None

    def _side_effect(self, queue: Queue) -> Refusal | None:
        # A browse expires every overdue message that it meets, and JMX shows no expiry times.
        # The broker's own sweep skips a paused queue, so overdue messages can last there.
        if queue.paused is not False:
            return Refusal.MAY_EXPIRE
        if self._unsafe is None:
            return Refusal.UNKNOWN_EXPIRY
        if any(re.fullmatch(pattern, queue.name) for pattern in self._unsafe):
            return Refusal.MAY_EXPIRE
        if queue.prioritized is not False:
            return Refusal.PRIORITIES
        return Refusal.SPILLING if queue.spilling else None

    def _spend_memory(self, queue: Queue) -> Refusal | None:
        held = queue.memory_bytes if queue.cache_enabled else queue.stored_bytes
        if queue.spilling is None or held is None:
            return Refusal.UNKNOWN_SIZE
        page = _message_bytes(queue) * min(queue.messages or 1, _CLASSIC_PAGE)
        if queue.cache_enabled:
            # All are in memory already, but the non-persistent ones can then no longer spill.
            cost: float = held - (queue.stored_bytes or 0) - OVERHEAD * (queue.messages or 0)
        else:
            cost = max(page, _most_paged_in_bytes(queue))
        if not 0 < page <= self._budget or self._spent + cost > self._budget:
            return Refusal.TOO_HEAVY
        if not queue.cache_enabled and not self._has_room(queue, cost):
            return Refusal.MEMORY
        self._spent += max(cost, 0)
        return None

    def _has_room(self, queue: Queue, cost: float) -> bool:
        """The broker's own figure also covers what earlier runs have paged in."""
        ratio, limit = self._broker.memory.ratio, self._broker.memory.limit_bytes
        if ratio is None or not limit:
            return False
        overall = ratio + (self._spent + cost) / limit
        return max(overall, cost / (queue.memory_limit_bytes or limit)) <= _MEMORY_CEILING


def _message_bytes(queue: Queue) -> float:
    """A message's likely size. The average misses messages that were recovered at start-up."""
    held = max(queue.memory_bytes or 0, queue.stored_bytes or 0)
    return max(queue.average_message_bytes or 0, held / (queue.messages or 1))


def _most_paged_in_bytes(queue: Queue) -> float:
    """The most bytes that a browse can page in, as the first messages may be the largest."""
    messages = queue.messages or 0
    paged = min(messages, _MOST_PAGED_IN)
    everything = (queue.stored_bytes or 0) + OVERHEAD * paged
    all_measured = (queue.enqueued or 0) >= messages + (queue.dequeued or 0)
    if all_measured and queue.largest_message_bytes:
        return min(everything, paged * queue.largest_message_bytes)
    return everything


async def sample_dead_letters(
    context: BrokerContext, reads: PacedReads, snapshot: Snapshot
) -> AsyncIterator[tuple[str, Sample | Refusal]]:
    """For each DLQ that holds messages, the fullest first, a sample or why there is none."""
    assert snapshot.broker
    guard = Guard(snapshot.broker, context.declared, context.settings.browse_max_bytes)
    dlqs = [queue for queue in snapshot.queues if queue.dlq and queue.messages]
    if any(queue.dispatched for queue in dlqs):
        await asyncio.sleep(_QUIET_SECONDS)
    left = context.settings.inspect_queues
    for queue in sorted(dlqs, key=lambda queue: -(queue.messages or 0)):
        refusal = guard.admit(queue) if left else Refusal.TOO_MANY
        if not refusal and isinstance(context, ClassicContext):
            refusal = await _recheck(context, reads, queue)
        left -= not refusal
        yield queue.name, refusal or await _sample(context, reads, queue)


async def _recheck(context: ClassicContext, reads: PacedReads, queue: Queue) -> Refusal | None:
    """Checks the queue again just before the browse, since seconds may have passed."""
    attributes = ("ConsumerCount", "DispatchCount", "Paused")
    bean = await reads.one(Read(context.queue(queue.name), attributes)) or {}
    if bean.get("ConsumerCount") != 0 or bean.get("DispatchCount") != queue.dispatched:
        return Refusal.DISPATCHING
    return None if bean.get("Paused") is False else Refusal.MAY_EXPIRE


async def _sample(context: BrokerContext, reads: PacedReads, queue: Queue) -> Sample:
    if isinstance(context, ClassicContext):  # Classic's browse takes no page size.
        browse = Exec(context.queue(queue.name), "browse()")
    else:
        assert isinstance(context, ArtemisContext)
        affordable = int(context.settings.browse_max_bytes // max(_message_bytes(queue), 1))
        page = [1, min(affordable, _ARTEMIS_PAGE)]
        browse = Exec(context.queue_mbeans[queue.name], "browse(int,int)", page)
    sources, causes = await reads.bulk(
        browse._replace(path=_SOURCE[context.bean.flavor]), browse._replace(path=_CAUSE)
    )
    return Sample(
        Counter(source.removeprefix("queue://") for source in _texts(sources)),
        Counter(map(cause_of, _texts(causes))),
    )


def _texts(answer: object) -> list[str]:
    return [text for text in answer if isinstance(text, str)] if isinstance(answer, list) else []
