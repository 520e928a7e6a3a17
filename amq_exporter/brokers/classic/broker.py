"""The broker's own MBean: its state, version and usage."""

import time
from collections.abc import Sequence

from amq_exporter.brokers.classic.context import ADVISORY_PREFIX, Context
from amq_exporter.brokers.failures import NOT_STARTED, BrokerError
from amq_exporter.brokers.reuse import Reuse
from amq_exporter.jolokia.errors import Reason
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Attributes, Read, Search
from amq_exporter.jolokia.values import count, flag, number, text
from amq_exporter.snapshot import Broker, Usage

_USAGES = ("Memory", "Store", "Temp", "JobSchedulerStore")
_ATTRIBUTES = (
    "BrokerVersion",
    "Slave",
    "UptimeMillis",
    "Persistent",
    "StatisticsEnabled",
    "CurrentConnectionsCount",
    "TotalConnectionsCount",
    "TotalMaxUncommittedExceededCount",
    "JMSJobScheduler",
    *(usage + part for usage in _USAGES for part in ("PercentUsage", "Limit")),
)
# At least one of these exists whenever advisories are on.
_ADVISORIES = ("MasterBroker", "Connection", "Queue")


class _Stores(Reuse):
    names: Sequence[str] = ()
    found_at = 0.0

    def note(self, names: list[str]) -> None:
        self.names, self.found_at = names, time.monotonic()
        self.begin()


async def read_broker(context: Context, reads: PacedReads) -> Broker:
    stores = context.memory.recall(_Stores)
    # mKahaDB, which has several, may add one with each destination.
    known = context.memory.is_large and len(stores.names) == 1 and stores.take()
    search = Search(context.having("service=PersistenceAdapter"))
    bean, *advisories = await reads.bulk(
        Read(context.bean.mbean, _ATTRIBUTES),
        *(Read(context.destinations("Topic", ADVISORY_PREFIX + a), ("Name",)) for a in _ADVISORIES),
        *([] if known else [search]),
    )
    if not known:
        stores.note(advisories.pop())
    standby = flag((bean or {}).get("Slave"))
    if standby is None:
        if reads.problem:
            raise BrokerError(Reason.FORBIDDEN, reads.problem)
        raise BrokerError(NOT_STARTED, "the broker is starting or stopping")
    broker = Broker(
        "classic",
        context.bean.name,
        version=text(bean.get("BrokerVersion")),
        active=not standby,
        uptime_seconds=number(bean.get("UptimeMillis"), per=1000),
    )
    if standby:
        return broker
    if known and (broker.uptime_seconds or 0) < time.monotonic() - stores.found_at:
        stores.note(await reads.one(search))  # A restart may have changed the store.
    broker.connections = count(bean.get("CurrentConnectionsCount"))
    broker.connections_opened = count(bean.get("TotalConnectionsCount"))
    broker.memory, broker.store, broker.temp, broker.scheduler = (
        _usage(bean, usage) for usage in _USAGES
    )
    broker.persistent = flag(bean.get("Persistent"))
    broker.statistics_enabled = flag(bean.get("StatisticsEnabled"))
    # If none is found, advisories may be off or only hidden. `dead_letters` tells which.
    broker.advisories_enabled = any(advisories) or None
    if broker.statistics_enabled is not False:
        broker.uncommitted_exceeded = count(bean.get("TotalMaxUncommittedExceededCount"))
    # mKahaDB has a bean of its own, whose size is the sum of the others.
    context.kahadb = tuple(s for s in stores.names if "instanceName=KahaDB" in s)
    context.statistics = broker.statistics_enabled is not False
    context.persistent = broker.persistent is not False
    context.has_scheduler = bool(bean.get("JMSJobScheduler"))
    if context.persistent and not context.kahadb and not broker.store.ratio:
        broker.store.ratio = None  # A JDBC store never measures itself.
    return broker


def _usage(bean: Attributes, name: str) -> Usage:
    limit = count(bean.get(f"{name}Limit"))
    if limit == 0:  # No limit, so the percentage means nothing.
        return Usage()
    return Usage(number(bean.get(f"{name}PercentUsage"), per=100), limit)
