"""Queues, and with them the addresses and topics that come from the same read."""

import asyncio
import time
from collections import defaultdict

from amq_exporter.brokers.artemis import addresses
from amq_exporter.brokers.artemis.context import Context, is_internal
from amq_exporter.jolokia import objectname
from amq_exporter.jolokia.reads import Attributes, Beans, Read, ReadAll, Reads
from amq_exporter.jolokia.values import count, flag, text, total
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


async def collect(context: Context, reads: Reads, snapshot: Snapshot) -> None:
    census = Read(context.bean.mbean, ("QueueCount",))
    asked_at = time.monotonic()
    before, queue_beans, after, address_beans = await reads.bulk(
        census,
        ReadAll(context.queues(), _ATTRIBUTES),
        census,
        ReadAll(context.addresses, addresses.ATTRIBUTES),
    )
    answered_at = time.monotonic()
    stated = count(before.get("QueueCount")) if before and before == after else None
    if stated and not queue_beans:
        reads.note(f"the broker has {stated} queues and shows none to this login")
    # Brokers without InternalQueue count internal queues that they never show.
    if stated is not None and all("InternalQueue" in bean for bean in queue_beans.values()):
        snapshot.omitted["hidden"] = max(stated - len(queue_beans), 0)

    queues, temporary, mbeans = await asyncio.to_thread(_queues, context, queue_beans)
    snapshot.queues, context.queue_mbeans = queues, mbeans
    snapshot.queues_read = Period(asked_at, answered_at)
    by_address = defaultdict(list)
    for queue in (*queues, *temporary):
        by_address[queue.address or ""].append(queue)
    if context.settings.collects("temporary"):
        replies = [queue for queue in temporary if queue.routing_type == "anycast"]
        messages = total(queue.messages for queue in replies)
        snapshot.temporary = [TemporaryDestinations("queue", len(replies), messages)]
    await addresses.fill(context, reads, snapshot, address_beans, by_address)


async def collect_paused(context: Context, reads: Reads, snapshot: Snapshot) -> None:
    """Apart from the rest, and only where it matters, because it waits for the queue's lock."""
    stuck = [queue for queue in snapshot.queues if queue.stuck and queue.consumers]
    beans = await reads.bulk(*(Read(context.queue_mbeans[q.name], ("Paused",)) for q in stuck))
    for queue, bean in zip(stuck, beans, strict=True):
        queue.paused = flag((bean or {}).get("Paused"))


def _queues(context: Context, beans: Beans) -> tuple[list[Queue], list[Queue], dict[str, str]]:
    """The lasting queues, the temporary ones, and the lasting ones' MBeans."""
    keys = {mbean: objectname.properties(mbean) for mbean in beans}
    bound = {objectname.unquote(key.get("address", "")) for key in keys.values()}
    dead_letter_addresses = {text(bean.get("DeadLetterAddress")) for bean in beans.values()}
    expiry_addresses = {text(bean.get("ExpiryAddress")) for bean in beans.values()}
    lasting, temporary, mbeans = {}, [], {}
    for mbean, bean in beans.items():
        queue = _queue(keys[mbean], bean)
        if (
            not bean
            or not queue.name
            or bean.get("InternalQueue")
            or is_internal(queue.address or "")
        ):
            continue
        if bean.get("Temporary") is True:
            temporary.append(queue)
            continue
        queue.dlq = queue.address in dead_letter_addresses or (
            context.settings.dlq_patterns.match(queue.name)
        )
        queue.holds_expired = queue.address in expiry_addresses or None
        if context.settings.collects("dead-letters") and "DeadLetterAddress" in bean:
            # Without a queue to go to, killed messages are simply gone.
            queue.dead_lettered = queue.killed if text(bean["DeadLetterAddress"]) in bound else 0
        lasting[queue.name] = queue
        mbeans[queue.name] = mbean
    return list(lasting.values()), temporary, mbeans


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
