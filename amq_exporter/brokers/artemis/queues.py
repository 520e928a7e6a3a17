"""Queues, and what follows from the same read: temporary queues and dead letters by source."""

import asyncio
import time

from amq_exporter.brokers.artemis.context import Context, is_internal
from amq_exporter.brokers.collector import Collector
from amq_exporter.brokers.dead_letter_routes import DeadLetterRoutes
from amq_exporter.jolokia import objectname
from amq_exporter.jolokia.paced_reads import PacedReads, Sweep
from amq_exporter.jolokia.reads import Attributes, Read, ReadAll
from amq_exporter.jolokia.values import count, text, total
from amq_exporter.snapshot import Period, Queue, Snapshot, TemporaryDestinations

_ATTRIBUTES = (
    "ID",
    # Before MessagesAdded, so that a message that arrives between the two cannot pass for old.
    "MessageCount",
    "DeliveringCount",
    "ScheduledCount",
    "ConsumerCount",
    "MessagesAdded",
    "MessagesAcknowledged",
    "MessagesExpired",
    "MessagesKilled",
    "AcknowledgeAttempts",
    "PersistentSize",
    "Temporary",
    "InternalQueue",
    "DeadLetterAddress",
    "ExpiryAddress",
)
_DEPARTURES = ("MessagesAcknowledged", "MessagesExpired", "MessagesKilled")


class _Ends:
    """The addresses that dead and expired messages go to. Any queue can be the one to name them."""

    def __init__(self) -> None:
        self.dead_letter: set[str | None] = set()
        self.expiry: set[str | None] = set()

    def update(self, sweep: Sweep) -> None:
        if not sweep.unread:
            self.dead_letter, self.expiry = set(), set()
        self.dead_letter |= {text(bean.get("DeadLetterAddress")) for bean in sweep.beans.values()}
        self.expiry |= {text(bean.get("ExpiryAddress")) for bean in sweep.beans.values()}


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    asked_at = time.monotonic()
    census = Read(context.bean.mbean, ("QueueCount",))
    sweep = await reads.sweep(
        ReadAll(context.queues(), _ATTRIBUTES),
        census,
        lambda mbean: context.is_urgent(objectname.key(mbean, "queue")),
    )
    answered_at = time.monotonic()
    stated = count((sweep.census or {}).get("QueueCount"))
    if stated and not sweep.beans:
        reads.note(f"the broker has {stated} queues and shows none to this login")
    # Brokers without InternalQueue count internal queues that they never show.
    if stated is not None and all("InternalQueue" in bean for bean in sweep.beans.values()):
        snapshot.omitted["hidden"] = max(stated - len(sweep.beans) - len(sweep.unread), 0)
    snapshot.omitted["deadline"] = len(sweep.unread)
    if sweep.unread:
        reads.note(f"no time to read {len(sweep.unread):,} queues; they come first next time")
    snapshot.queues = await asyncio.to_thread(_sort_out, context, sweep)
    snapshot.queues_read = Period(asked_at, answered_at)


async def collect_temporary(context: Context, _reads: PacedReads, snapshot: Snapshot) -> None:
    if snapshot.has_every_queue:
        replies = [queue for queue in context.temporary_queues if queue.routing_type == "anycast"]
        messages = total(queue.messages for queue in replies)
        snapshot.temporary = [TemporaryDestinations("queue", len(replies), messages)]


async def collect_dead_letters(context: Context, _reads: PacedReads, snapshot: Snapshot) -> None:
    ends = context.dead_letter_addresses
    for queue in snapshot.queues:
        if queue.name in ends:
            # Without a queue to go to, killed messages are simply gone.
            queue.dead_lettered = queue.killed if ends[queue.name] else 0
    sources = [queue for queue in snapshot.queues if queue.dead_lettered]
    if sources and snapshot.has_every_queue:
        bound, origins = context.queues_by_address(snapshot), {q.address or "" for q in sources}
        used = {ends[queue.name] for queue in sources}
        routes = {end: DeadLetterRoutes(bound[end or ""], origins) for end in used}
        for queue in sources:
            queue.dead_letter_queue = routes[ends[queue.name]].of(queue.address or "")


def _sort_out(context: Context, sweep: Sweep) -> list[Queue]:
    """Gives the lasting queues, and leaves in the context what other collectors need."""
    keys = {mbean: objectname.properties(mbean) for mbean in (*sweep.beans, *sweep.unread)}
    bound = {objectname.unquote(key.get("address", "")) for key in keys.values()}
    context.partly_read_addresses = {objectname.key(mbean, "address") for mbean in sweep.unread}
    ends = context.memory.recall(_Ends)
    ends.update(sweep)
    lasting = {}
    for mbean, bean in sweep.beans.items():
        queue = _queue(keys[mbean], bean)
        if (
            not bean
            or not queue.name
            or bean.get("InternalQueue")
            or is_internal(queue.address or "")
        ):
            continue
        if bean.get("Temporary") is True:
            context.temporary_queues.append(queue)
            continue
        queue.dlq = queue.address in ends.dead_letter or (
            context.settings.dlq_patterns.match(queue.name)
        )
        queue.holds_expired = queue.address in ends.expiry or None
        if "DeadLetterAddress" in bean:
            end = text(bean["DeadLetterAddress"])
            context.dead_letter_addresses[queue.name] = end if end in bound else None
        lasting[queue.name] = queue
        context.queue_mbeans[queue.name] = mbean
    return list(lasting.values())


def _queue(keys: dict[str, str], bean: Attributes) -> Queue:
    get = bean.get
    return Queue(
        objectname.unquote(keys.get("queue", "")),
        address=objectname.unquote(keys.get("address", "")),
        routing_type=objectname.unquote(keys.get("routing-type", "")),
        broker_id=count(get("ID")),
        messages=count(get("MessageCount")),
        inflight=count(get("DeliveringCount")),
        scheduled=count(get("ScheduledCount")),
        consumers=count(get("ConsumerCount")),
        enqueued=count(get("MessagesAdded")),
        dequeued=total(map(get, _DEPARTURES)),
        acknowledged=count(get("MessagesAcknowledged")),
        acknowledge_attempts=count(get("AcknowledgeAttempts")),
        expired=count(get("MessagesExpired")),
        killed=count(get("MessagesKilled")),
        stored_bytes=count(get("PersistentSize")),
    )


COLLECTOR = Collector("queues", "queues", collect, "artemis", essential=True, budget=0.6)
TEMPORARY = Collector(
    "temporary", "temporary destinations, summed", collect_temporary, "artemis", needs=(COLLECTOR,)
)
DEAD_LETTERS = Collector(
    "dead-letters", "dead letters by source", collect_dead_letters, "artemis", needs=(COLLECTOR,)
)
