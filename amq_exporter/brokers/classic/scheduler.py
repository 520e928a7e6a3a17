"""Messages that wait in the scheduler: delayed sends, and the retries of redeliveryPlugin.

The only getter that counts them loads every one into the heap at once. So it is asked only while
the scheduler is known to be small: its files are small, or it was empty or cheap to count just now
and cannot have grown much since.
"""

import asyncio
import math
import re
import time
from dataclasses import dataclass

from amq_exporter.brokers.classic import queues
from amq_exporter.brokers.classic.context import Context
from amq_exporter.brokers.collector import Collector
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Read
from amq_exporter.jolokia.values import count, text
from amq_exporter.snapshot import Snapshot, Usage

_SIGNAL = "scheduled messages"
# An empty scheduler gives the time -1, which is one of these dates in any time zone.
_NEVER = ("1969-12-31", "1970-01-01")
# A bulk runs on one thread, so this measures what the request between two reads of it allocates.
_ALLOCATED = Read("java.lang:type=Threading", ("CurrentThreadAllocatedBytes",))
# Java has had this since 21, 17.0.9 and 11.0.21.
_ALLOCATED_IN_ALL = Read("java.lang:type=Threading", ("TotalThreadAllocatedBytes",))
# To store a job, the broker copies its message into new memory at least this often.
_COPIES_OF_A_JOB = 2
# The most heap and time that one count may take. Higher limits would keep a larger scheduler in
# view, at more risk to the broker.
_MOST_BYTES = 64 << 20
_SHARE_OF_FREE_HEAP = 1 / 8
_MOST_SECONDS = 1.0
# Three scrapes at a 60 s interval. Unseen for longer, the scheduler may have grown to any size.
_TRUSTED_SECONDS = 180
# After a count that cost too much, the broker is spared another for this long, whatever its files.
_BACKOFF_SECONDS = 1800


@dataclass
class _Evidence:
    small_until: float = 0
    backoff_until: float = 0
    # The scheduler's bytes on disk when it was last empty or counted, as far as they were known.
    stored: float = 0
    # All that the JVM had allocated by then.
    allocated: int | None = None


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    if not (context.has_scheduler and snapshot.broker):
        return
    mbean = context.mbean("service=JobScheduler,name=JMS")
    with reads.optional(_SIGNAL):
        allocated = await _allocated(context, reads)
        bean = await reads.one(Read(mbean, ("NextScheduleTime",))) or {}
        if not (next_due := text(bean.get("NextScheduleTime"))):
            return
        if next_due.startswith(_NEVER):
            snapshot.broker.scheduled_messages = 0
            _note_empty(context, snapshot, allocated)
            return
        for queue in snapshot.queues if context.declared.retried else ():
            retried = any(re.fullmatch(each, queue.name) for each in context.declared.retried)
            queue.retried_by_broker = (retried and bool(queue.dequeued) and not queue.dlq) or None
        snapshot.broker.scheduled_messages = await _count(
            context, reads, snapshot, mbean, allocated
        )


async def _allocated(context: Context, reads: PacedReads) -> int | None:
    """The JVM's count of all that it has ever allocated, if it keeps one."""
    if context.settings.data_directory:
        return None
    [bean] = await reads.attempt(_ALLOCATED_IN_ALL)
    return count((bean or {}).get(_ALLOCATED_IN_ALL.attributes[0]))


def _note_empty(context: Context, snapshot: Snapshot, allocated: int | None) -> None:
    evidence = context.memory.recall(_Evidence)
    evidence.allocated = allocated
    evidence.small_until = time.monotonic() + _TRUSTED_SECONDS
    evidence.stored = _least_stored(snapshot, snapshot)

    def add_files(process: asyncio.Task[Snapshot]) -> None:
        if not process.cancelled() and not process.exception():
            evidence.stored = _least_stored(snapshot, process.result())

    # Waiting for a slow walk of the data directory would hold up the collectors that follow.
    if context.process:
        context.process.add_done_callback(add_files)


async def _count(
    context: Context, reads: PacedReads, snapshot: Snapshot, mbean: str, allocated: int | None
) -> int | None:
    process = await asyncio.shield(context.process) if context.process else snapshot
    evidence, began = context.memory.recall(_Evidence), time.monotonic()
    budget, stored = _budget(process), _least_stored(snapshot, process)
    small_files = any(size <= budget for size in _folder_sizes(process))
    growth = stored + _unseen_bytes(snapshot, process) - evidence.stored
    if allocated is not None and evidence.allocated is not None:
        growth = min(growth, (allocated - evidence.allocated) / _COPIES_OF_A_JOB)
    was_small = began < evidence.small_until and growth <= budget
    if not was_small and (not small_files or began < evidence.backoff_until):
        size = "too large" if _folder_sizes(process) else "of unknown size without data_directory"
        reads.note(f"the scheduler is unwatched: it is {size}, and a count would load all of it")
        return None
    evidence.stored, evidence.allocated = stored, allocated
    # Set before the count, so that one that never answers is not asked for again.
    evidence.small_until, evidence.backoff_until = 0, began + _BACKOFF_SECONDS
    before, bean, after = await reads.at_once(
        _ALLOCATED, Read(mbean, ("ScheduledMessageCount",)), _ALLOCATED
    )
    start, end = (count((each or {}).get(_ALLOCATED.attributes[0])) for each in (before, after))
    was_cheap = small_files if start is None or end is None else end - start <= budget
    if was_cheap and time.monotonic() - began <= _MOST_SECONDS:
        evidence.small_until, evidence.backoff_until = began + _TRUSTED_SECONDS, 0
    return count((bean or {}).get("ScheduledMessageCount"))


def _folder_sizes(process: Snapshot) -> list[int]:
    return [each.size_bytes for each in process.directories if each.store == "scheduler"]


def _least_stored(snapshot: Snapshot, process: Snapshot) -> float:
    usage = snapshot.broker.scheduler if snapshot.broker else Usage()
    return max([(usage.ratio or 0) * (usage.limit_bytes or 0), *_folder_sizes(process)])


def _unseen_bytes(snapshot: Snapshot, process: Snapshot) -> float:
    """How far the size may be above `_least_stored`. The broker reports only whole percents."""
    if _folder_sizes(process):
        return 0
    usage = snapshot.broker.scheduler if snapshot.broker else Usage()
    return usage.limit_bytes / 100 if usage.limit_bytes and usage.ratio is not None else math.inf


def _budget(snapshot: Snapshot) -> float:
    jvm = snapshot.jvm
    if not jvm or jvm.heap_max_bytes is None or jvm.heap_live_bytes is None:
        return _MOST_BYTES / 4
    return min(_MOST_BYTES, _SHARE_OF_FREE_HEAP * (jvm.heap_max_bytes - jvm.heap_live_bytes))


COLLECTOR = Collector(
    "scheduler",
    "delayed messages and broker-side retries, counted while that is cheap",
    collect,
    "classic",
    needs=(queues.COLLECTOR,),
)
