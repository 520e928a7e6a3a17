"""The JVM. Heap comes from the pools, because recent stock policies deny the Memory bean."""

from amq_exporter.brokers.collector import Collector, Subject
from amq_exporter.jolokia import objectname
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Attributes, Read, ReadAll
from amq_exporter.jolokia.values import count, number, total
from amq_exporter.snapshot import GarbageCollector, Jvm, Snapshot

_SYSTEM = ("OpenFileDescriptorCount", "MaxFileDescriptorCount", "ProcessCpuTime")


async def collect(reads: PacedReads, snapshot: Snapshot) -> None:
    pools, collectors, threading, system = await reads.at_once(
        ReadAll("java.lang:type=MemoryPool,name=*", ("Type", "Usage", "CollectionUsage")),
        ReadAll("java.lang:type=GarbageCollector,name=*", ("CollectionCount", "CollectionTime")),
        Read("java.lang:type=Threading", ("ThreadCount",)),
        Read("java.lang:type=OperatingSystem", _SYSTEM),
    )
    system = system or {}
    jvm = snapshot.jvm = Jvm(
        threads=count((threading or {}).get("ThreadCount")),
        open_files=count(system.get("OpenFileDescriptorCount")),
        max_files=count(system.get("MaxFileDescriptorCount")),
        cpu_seconds=number(system.get("ProcessCpuTime"), per=1e9),
        collectors=[
            GarbageCollector(
                objectname.key(name, "name"),
                count(bean.get("CollectionCount")),
                number(bean.get("CollectionTime"), per=1000),
            )
            for name, bean in collectors.items()
        ],
    )
    heap = [pool for pool in pools.values() if pool.get("Type") == "HEAP"]
    if heap and all("Type" in pool for pool in pools.values()):
        jvm.heap_used_bytes = total(_part(pool, "Usage", "used") for pool in heap)
        jvm.heap_after_gc_bytes = total(_part(pool, "CollectionUsage", "used") for pool in heap)
        jvm.heap_live_bytes = total(
            _live(name, pool) for name, pool in pools.items() if pool["Type"] == "HEAP"
        )
        jvm.heap_max_bytes = _heap_max(heap) if jvm.heap_used_bytes is not None else None


def _part(pool: Attributes, attribute: str, part: str) -> int | None:
    usage = pool.get(attribute)
    return count(usage.get(part)) if isinstance(usage, dict) else None


def _live(name: str, pool: Attributes) -> int | None:
    """A pool's live bytes. G1 seldom reports its old pool after a collection, so its use counts."""
    used, after_gc = _part(pool, "Usage", "used"), _part(pool, "CollectionUsage", "used")
    if "G1 Old" in name:
        return used
    return None if used is None or after_gc is None else min(used, after_gc)


def _heap_max(heap: list[Attributes]) -> int | None:
    """G1's young pools state no maximum, and each of generational ZGC's states the whole heap."""
    limits = [limit for pool in heap if (limit := _part(pool, "Usage", "max"))]
    if len(heap) == len(limits) == 2 and limits[0] == limits[1]:
        return limits[0]
    return sum(limits) or None


COLLECTOR = Collector(
    "jvm",
    "heap, garbage collection and file descriptors; without it, nothing guards a full heap",
    lambda _, reads, snapshot: collect(reads, snapshot),
    subject=Subject.PROCESS,
)
