"""Addresses. The queues of an address that has page files count as spilling."""

from amq_exporter.brokers import plugin_tables
from amq_exporter.brokers.artemis import queues
from amq_exporter.brokers.artemis.context import Context, is_internal
from amq_exporter.brokers.collector import Collector
from amq_exporter.brokers.two_passes import Cache, TwoPasses
from amq_exporter.jolokia import objectname
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Attributes, Beans, ReadAll
from amq_exporter.jolokia.values import count, flag, number
from amq_exporter.off_loop import off_loop
from amq_exporter.snapshot import Address, Queue, Snapshot

ATTRIBUTES = (
    # First, so that a message that arrives in mid-read makes the next scrape read the rest again.
    "RoutedMessageCount",
    "UnRoutedMessageCount",
    "RoutingTypes",
    "AddressSize",
    "AddressLimitPercent",
    "Paging",
    "NumberOfPages",
    "NumberOfBytesPerPage",
    "Temporary",
    "BlockedViaManagement",
)
_NARROW = ("RoutedMessageCount", "UnRoutedMessageCount")
# Older brokers lack these two, so an answer without them is still complete.
_EXPECTED = set(ATTRIBUTES) - {"AddressLimitPercent", "BlockedViaManagement"}


class _Cache(Cache[Attributes]):
    pass


class _Passes(TwoPasses[Attributes]):
    """An address that holds nothing, and that nothing is sent to, stays as it is."""

    def __init__(self, context: Context, snapshot: Snapshot) -> None:
        full = ReadAll(context.addresses, ATTRIBUTES)
        super().__init__(context, context.memory.recall(_Cache), full, _NARROW)
        self._in_use = context.queues_by_address(snapshot)
        self._is_critical = context.settings.is_critical

    def build(self, name: str, bean: Attributes) -> Attributes:
        return bean

    def is_at_rest(self, built: Attributes, bean: Attributes, before: Attributes | None) -> bool:
        empty = bean.keys() >= _EXPECTED and bean["AddressSize"] == bean["NumberOfPages"] == 0
        # While the whole broker is full, an empty address says that it is paging too.
        return empty and True not in (bean["Paging"], bean.get("BlockedViaManagement"))

    def partly(self, built: Attributes, narrow: Attributes) -> None:
        """Gives nothing: without its size, a full address would pass for one that has room."""

    def has_other_activity(self, name: str, built: Attributes) -> bool:
        """A message can reach a queue without being routed, and a queue can add a routing type."""
        types = str(built.get("RoutingTypes")).lower()
        # A critical address is always read, since nothing else shows an operator's block.
        return self._is_critical(objectname.key(name, "address")) or any(
            queue.messages or str(queue.routing_type) not in types
            for queue in self._in_use.get(objectname.key(name, "address"), ())
        )


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    passes = _Passes(context, snapshot)
    if table := await plugin_tables.read(context, reads, {*_EXPECTED, "Address"}, name="Addresses"):
        beans = {context.address(str(bean["Address"])): bean for bean in table.beans()}
        found = passes.found_elsewhere(beans, {})
    else:
        found = await passes.find(reads)
    if found.unread:
        reads.note(f"no time to read {len(found.unread):,} addresses; they come first next time")
    await record(context, snapshot, found.built)


async def record(context: Context, snapshot: Snapshot, beans: Beans) -> None:
    found = await off_loop(len(beans), _addresses, beans)
    by_name = {address.name: address for address, _ in found}
    snapshot.addresses = list(by_name.values())
    if snapshot.broker and not snapshot.broker.memory.limit_bytes:
        for each in snapshot.addresses:  # 0 may then mean that it has no limit at all.
            each.limit_ratio = each.limit_ratio or None
    context.address_beans = {address.name: bean for address, bean in found}
    for queue in (*snapshot.queues, *context.temporary_queues):
        if address := by_name.get(queue.address or ""):
            _judge_spill(queue, address)


def _addresses(beans: Beans) -> list[tuple[Address, Attributes]]:
    found = []
    for mbean, bean in beans.items():
        name = objectname.key(mbean, "address")
        if not bean or not name or is_internal(name) or bean.get("Temporary") is True:
            continue
        address = Address(
            name,
            memory_bytes=count(bean.get("AddressSize")),
            limit_ratio=number(bean.get("AddressLimitPercent"), per=100),
            pages=count(bean.get("NumberOfPages")),
            routed=count(bean.get("RoutedMessageCount")),
            unrouted=count(bean.get("UnRoutedMessageCount")),
            routing_types=len(bean.get("RoutingTypes") or ()),
            blocked=flag(bean.get("BlockedViaManagement")),
        )
        found.append((address, bean))
    return found


def _judge_spill(queue: Queue, address: Address) -> None:
    """Paging is also true of a full address that drops or rejects; only pages prove a spill."""
    if address.pages is None or queue.messages is None:
        return
    queue.spilling = address.pages > 0 and queue.messages > 0
    if not queue.spilling:
        queue.spilled_bytes = 0
    elif queue.stored_bytes is not None and address.memory_bytes is not None:
        queue.spilled_bytes = max(queue.stored_bytes - address.memory_bytes, 0)


COLLECTOR = Collector(
    "addresses",
    "addresses, and which queues spill; goes off with queues",
    collect,
    "artemis",
    needs=(queues.COLLECTOR,),
    applies=queues.COLLECTOR.is_on,
)
