"""The broker's own MBean: its state, version and usage."""

from amq_exporter.brokers.artemis.context import Context
from amq_exporter.brokers.failures import NOT_STARTED, BrokerError
from amq_exporter.jolokia.errors import Reason
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Read
from amq_exporter.jolokia.values import count, flag, number, text
from amq_exporter.snapshot import Broker, Usage

_ATTRIBUTES = (
    "Started",
    "Active",
    "Version",
    "HAPolicy",
    "UptimeMillis",
    "PersistenceEnabled",
    "ConnectionCount",
    "TotalConnectionCount",
    "AddressMemoryUsage",
    "GlobalMaxSize",
    "DiskStoreUsage",
    "MaxDiskUsage",
)


async def read_broker(context: Context, reads: PacedReads) -> Broker:
    bean = await reads.one(Read(context.bean.mbean, _ATTRIBUTES)) or {}
    active = flag(bean.get("Active"))
    if active is None:
        if reads.problem and "Started" not in bean:
            raise BrokerError(Reason.FORBIDDEN, reads.problem)
        raise BrokerError(NOT_STARTED, "the broker is starting or stopping")
    broker = Broker(
        "artemis",
        context.bean.name,
        version=text(bean.get("Version")),
        active=active,
        uptime_seconds=number(bean.get("UptimeMillis"), per=1000),
    )
    if not active:
        return broker
    policy = text(bean.get("HAPolicy")) or "Only"
    context.paired = not policy.endswith("Only")
    # Up to 2.31 the names are Replicated and Replica, or with a lock manager Primary and Backup.
    context.replicates = policy.startswith("Replica") or policy in ("Primary", "Backup")
    broker.persistent = flag(bean.get("PersistenceEnabled"))
    broker.connections = count(bean.get("ConnectionCount"))
    broker.connections_opened = count(bean.get("TotalConnectionCount"))
    if limit := count(bean.get("GlobalMaxSize")):
        broker.memory = Usage(number(bean.get("AddressMemoryUsage"), per=limit), limit)
    # The usage is a ratio and its limit a percentage; 0 means that the disk is not watched.
    if percent := count(bean.get("MaxDiskUsage")):
        broker.store = Usage(number(bean.get("DiskStoreUsage"), per=percent / 100) or None)
    return broker
