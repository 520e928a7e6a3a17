"""Threads of the broker's JVM that wait for each other."""

import math

from amq_exporter import clock
from amq_exporter.brokers.collector import BrokerContext, Collector
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Exec
from amq_exporter.snapshot import Snapshot

SIGNAL = "deadlocks"
# The JVM pauses for a moment to look, so it is asked only as often as a page in 5 minutes needs.
_EVERY_SECONDS = 85


class _Answer:
    until = -math.inf
    threads: int | None = None
    refusal: str | None = None


async def collect(context: BrokerContext, reads: PacedReads, snapshot: Snapshot) -> None:
    answer, now = context.memory.recall(_Answer), clock.now()
    if now >= answer.until:
        answer.until = now + _EVERY_SECONDS
        with reads.optional(SIGNAL):
            found = await reads.one(Exec("java.lang:type=Threading", "findDeadlockedThreads"))
            answer.threads = len(found) if isinstance(found, list) else 0
        # A policy that refuses it writes each try to the broker's log.
        if refusal := reads.missing.get(SIGNAL):
            answer.until, answer.threads = now + context.settings.settings_max_age, None
        answer.refusal = refusal
    snapshot.deadlocked_threads = answer.threads
    if answer.refusal:
        reads.missing[SIGNAL] = answer.refusal


COLLECTOR = Collector(
    "deadlocks",
    "threads that are deadlocked, asked every 90 s",
    collect,
    budget=0.3,
    shares_requests=False,
    # Reads that wait for a deadlocked thread's lock may have taken every other connection.
    may_hang=True,
)
