"""Queues, both lasting and temporary, from one read."""

from operator import itemgetter

from amq_exporter import clock
from amq_exporter.brokers import plugin_tables
from amq_exporter.brokers.artemis.context import MIRROR_PREFIX, Context, is_internal
from amq_exporter.brokers.collector import Collector
from amq_exporter.brokers.two_passes import Cache, Found, TwoPasses
from amq_exporter.jolokia import objectname
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Attributes, Read, ReadAll
from amq_exporter.jolokia.values import count, text, total
from amq_exporter.off_loop import off_loop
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
_CONTENTS = ("MessageCount", "DeliveringCount", "ScheduledCount", "PersistentSize")
_NARROW = ("MessageCount", "ConsumerCount", "MessagesAdded")
_SETTINGS = ("Temporary", "InternalQueue", "DeadLetterAddress", "ExpiryAddress")
# Older brokers lack InternalQueue, so an answer without it is still complete.
_EXPECTED = set(_ATTRIBUTES) - {"InternalQueue"}
# The plugin's table has these in place of an MBean's name.
_NAMES = ("Address", "RoutingType", "Name")


class _Cache(Cache[Attributes]):
    pass


class _Passes(TwoPasses[Attributes]):
    """An empty queue that no message has entered has the counters that it had before."""

    def __init__(self, context: Context) -> None:
        full = ReadAll(context.queues(), _ATTRIBUTES)
        super().__init__(context, context.memory.recall(_Cache), full, _NARROW)
        self._context = context

    def build(self, name: str, bean: Attributes) -> Attributes:
        return bean

    def is_at_rest(self, built: Attributes, bean: Attributes, before: Attributes | None) -> bool:
        if not bean.keys() >= _EXPECTED or any(bean[name] != 0 for name in _CONTENTS):
            return False
        # A message leaves the depth before it counts as gone, and a replaced one never counts.
        return total(map(bean.get, _DEPARTURES)) == bean["MessagesAdded"] or bean == before

    def partly(self, built: Attributes, narrow: Attributes) -> Attributes:
        settings = {name: built[name] for name in _SETTINGS if name in built}
        # The count of enqueues is the sign that a queue was read in full.
        return settings | narrow | {"MessagesAdded": None}

    def is_urgent(self, name: str, built: Attributes | None) -> bool:
        return self._context.is_urgent(objectname.key(name, "queue"))


class _FailureAddresses:
    """The dead-letter and expiry addresses, gathered from the settings of all queues."""

    def __init__(self) -> None:
        self.dead_letter: set[str | None] = set()
        self.expiry: set[str | None] = set()

    def update(self, found: Found[Attributes]) -> None:
        if not found.unread:
            self.dead_letter, self.expiry = set(), set()
        self.dead_letter |= {text(bean.get("DeadLetterAddress")) for bean in found.built.values()}
        self.expiry |= {text(bean.get("ExpiryAddress")) for bean in found.built.values()}


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    asked_at = clock.now()
    found = await _find(context, reads)
    answered_at = clock.now()
    stated = count(found.own_count.get("QueueCount"))
    if stated and not found.listed:
        reads.note(f"the broker has {stated} queues and shows none to this login")
    # Brokers without InternalQueue count internal queues that they never show.
    if stated is not None and all("InternalQueue" in bean for bean in found.built.values()):
        snapshot.omitted["hidden"] = max(stated - len(found.listed), 0)
    snapshot.omitted["deadline"] = len(found.unread)
    if late := len(found.unread) + found.partly_read:
        reads.note(f"no time to read {late:,} queues in full; they come first next time")
    snapshot.queues = await off_loop(len(found.built), _lasting_queues, context, found)
    snapshot.queues_read, snapshot.queues_missed = Period(asked_at, answered_at), found.missed


async def _find(context: Context, reads: PacedReads) -> Found[Attributes]:
    passes, own_count = _Passes(context), Read(context.bean.mbean, ("QueueCount",))
    table = await plugin_tables.read(context, reads, _EXPECTED | set(_NAMES), own_count)
    if not table:
        return await passes.find(reads, own_count)
    names = itemgetter(*_NAMES)
    beans = await off_loop(
        len(table.rows),
        lambda: {context.queue(*map(str, names(bean))): bean for bean in table.beans()},
    )
    return passes.found_elsewhere(beans, table.own_count)


async def collect_temporary(context: Context, _reads: PacedReads, snapshot: Snapshot) -> None:
    if snapshot.has_every_queue:
        replies = [queue for queue in context.temporary_queues if queue.routing_type == "anycast"]
        messages = total(queue.messages for queue in replies)
        snapshot.temporary = [TemporaryDestinations("queue", len(replies), messages)]


def _lasting_queues(context: Context, found: Found[Attributes]) -> list[Queue]:
    """Returns the lasting queues, and leaves in the context what other collectors need."""
    queues = {mbean: _queue(mbean, bean) for mbean, bean in found.built.items()}
    context.partly_read_addresses = {objectname.key(mbean, "address") for mbean in found.unread}
    bound = {queue.address for queue in queues.values()}
    bound |= {objectname.key(mbean, "address") for mbean in found.listed if mbean not in queues}
    targets = context.memory.recall(_FailureAddresses)
    targets.update(found)
    lasting = {}
    for mbean, bean in found.built.items():
        queue = queues[mbean]
        if queue.name.startswith(MIRROR_PREFIX):
            context.mirrors[queue.name.removeprefix(MIRROR_PREFIX)] = queue
        if not queue.name or bean.get("InternalQueue") or is_internal(queue.address or ""):
            continue
        if bean.get("Temporary") is True:
            context.temporary_queues.append(queue)
            continue
        queue.dlq = queue.address in targets.dead_letter or context.settings.matcher[queue.name].dlq
        queue.holds_expired = queue.address in targets.expiry or None
        if "DeadLetterAddress" in bean:
            target = text(bean["DeadLetterAddress"])
            context.dead_letter_addresses[queue.name] = target if target in bound else None
        lasting[queue.name] = queue
        context.queue_mbeans[queue.name] = mbean
    return list(lasting.values())


def _queue(mbean: str, bean: Attributes) -> Queue:
    keys, get = objectname.properties(mbean), bean.get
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
