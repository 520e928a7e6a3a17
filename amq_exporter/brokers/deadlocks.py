"""Threads of the broker's JVM that wait for each other."""

import math
import time

from amq_exporter import clock
from amq_exporter.brokers.collector import BrokerContext, Collector
from amq_exporter.brokers.plugin_tables import Presence, mbean
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Exec, Read
from amq_exporter.jolokia.values import count
from amq_exporter.snapshot import Snapshot

SIGNAL = "deadlocks"
# The check pauses the JVM, so it runs at every third 30 s scrape: enough to page in 5 minutes.
_EVERY_SECONDS = 85


class _Answer:
    until = -math.inf
    threads: int | None = None
    refusal: str | None = None
    refused_until = -math.inf


async def collect(context: BrokerContext, reads: PacedReads, snapshot: Snapshot) -> None:
    answer, now = context.memory.recall(_Answer), clock.now()
    if now >= answer.until:
        answer.until = now + _EVERY_SECONDS
        answer.threads = await _from_plugin(context, reads)
        if answer.threads is None and now >= answer.refused_until:
            with reads.optional(SIGNAL):
                found = await reads.one(Exec("java.lang:type=Threading", "findDeadlockedThreads"))
                answer.threads = len(found) if isinstance(found, list) else 0
            answer.refusal = reads.missing.get(SIGNAL)
            # A policy that refuses it writes each try to the broker's log.
            if answer.refusal:
                answer.refused_until, answer.threads = now + context.settings.settings_max_age, None
    snapshot.deadlocked_threads = answer.threads
    if answer.threads is None and answer.refusal:
        reads.missing[SIGNAL] = answer.refusal


async def _from_plugin(context: BrokerContext, reads: PacedReads) -> int | None:
    """The stock policies refuse operations on the JVM, but not the plugin's attributes."""
    if time.monotonic() < context.memory.recall(Presence).absent_until:
        return None
    [bean] = await reads.attempt(Read(mbean(context), ("DeadlockedThreads",)))
    return count((bean or {}).get("DeadlockedThreads"))


COLLECTOR = Collector(
    "deadlocks",
    "threads that are deadlocked, asked every 90 s",
    collect,
    budget=0.5,
    # Another read in the same request might wait for a deadlocked thread's lock.
    shares_requests=False,
)
