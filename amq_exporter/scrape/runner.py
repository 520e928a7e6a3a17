"""Runs collectors, each after those it needs and within its budget, each failing alone."""

import asyncio
import time
from collections.abc import Callable, Coroutine, Sequence
from functools import partial
from typing import Any, NamedTuple

from amq_exporter import clock
from amq_exporter.brokers.alert_settings import match_destinations
from amq_exporter.brokers.collector import BrokerContext, Collector, Subject
from amq_exporter.brokers.failures import failure_of
from amq_exporter.brokers.precedence import settle
from amq_exporter.brokers.registry import COLLECTORS, READERS
from amq_exporter.brokers.selection import Selection, wanted
from amq_exporter.jolokia.client import Client
from amq_exporter.jolokia.errors import ItemError
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.pacing import Pacing
from amq_exporter.jolokia.reads import Transport
from amq_exporter.jolokia.replies import Item
from amq_exporter.off_loop import off_loop
from amq_exporter.snapshot import Snapshot
from amq_exporter.symptoms.judge import Judge

# A collector stops reading at this share of its time, to use what it has got.
_READING_SHARE = 0.9
# The collectors that need another, and those that another needs.
_LINKED = {each for last in COLLECTORS if last.needs for each in (last, *last.needs)}


class _Aside(NamedTuple):
    post: Callable[[list[dict[str, Any]]], Coroutine[Any, Any, list[Item]]]


def chosen(context: BrokerContext, *subjects: Subject) -> list[Collector]:
    return [
        collector
        for collector in COLLECTORS
        if collector.subject in subjects
        and collector.flavor in (None, context.bean.flavor)
        and collector.is_on(context.settings)
    ]


class CollectorRunner:
    """For one scrape."""

    def __init__(
        self,
        client: Client,
        pacing: Pacing,
        deadline: float,
        batching: Transport,
    ) -> None:
        self._transport = client
        self._batching = batching
        self._pacing = pacing
        self._deadline = deadline

    async def read_broker(self, context: BrokerContext, snapshot: Snapshot) -> bool:
        """Whether the broker has answered and is active."""
        reads, asked_at = PacedReads(self._transport), time.monotonic()
        try:
            async with asyncio.timeout(self._deadline - asked_at):
                broker = await READERS[context.bean.flavor].read_broker(context, reads)
        except Exception as error:
            snapshot.failure = failure_of(error)
            return False
        snapshot.broker, now = broker, time.monotonic()
        if broker.uptime_seconds is not None:
            context.memory.note_uptime(broker.uptime_seconds, asked_at)
            broker.uptime_seconds = clock.age(broker.uptime_seconds)
        if not broker.active:
            context.memory.forget()
        # A standby's getters throw by design.
        snapshot.collectors["broker"] = reads.problem if broker.active else None
        snapshot.collector_seconds["broker"] = round(now - asked_at, 4)
        return bool(broker.active)

    async def run(self, collector: Collector, context: BrokerContext, snapshot: Snapshot) -> None:
        began = time.monotonic()
        share = collector.budget * (self._deadline - began)
        # What is essential may overrun its share rather than get nothing.
        limit = self._deadline - began if collector.essential else share
        alone = collector.essential or not collector.shares_requests
        usual = self._transport if alone else self._batching
        reads = PacedReads(
            _Aside(self._transport.post_aside) if collector.may_hang else usual,
            self._pacing,
            began + min(share, _READING_SHARE * limit),
            began + limit,
        )
        try:
            async with asyncio.timeout(limit):
                await collector.collect(context, reads, snapshot)
        except Exception as error:
            cause = failure_of(error)
            reads.problem = cause.detail
            if collector.essential and not isinstance(error, ItemError):
                snapshot.failure = cause
        snapshot.collectors[collector.name] = reads.problem
        snapshot.missing_signals |= reads.missing
        snapshot.collector_seconds[collector.name] = round(time.monotonic() - began, 4)

    async def run_all(
        self,
        collectors: Sequence[Collector],
        context: BrokerContext,
        snapshot: Snapshot,
        judge: Judge,
    ) -> None:
        tasks: dict[Collector, asyncio.Task[None]] = {}
        # A first scrape has patterns to measure, and on a slow broker that takes the time.
        first = [each for each in collectors if each.essential] if self._pacing.is_new else []

        async def run_after(needed: list[asyncio.Task[None]], collector: Collector) -> None:
            for task in needed:
                await task
            await self.run(collector, context, snapshot)

        def start(collector: Collector) -> None:
            needs = (*collector.needs, *first) if collector.shares_requests else collector.needs
            needed = [tasks[each] for each in needs if each in tasks]
            tasks[collector] = running.create_task(run_after(needed, collector))

        async with asyncio.TaskGroup() as running:
            for collector in collectors:
                if collector.subject is not Subject.KEPT_DESTINATIONS:
                    start(collector)
            # A collector that hangs holds up the history only if it adds to the destinations.
            for collector in _LINKED.intersection(tasks):
                await tasks[collector]
            await match_destinations(context.settings, snapshot)
            await _compute(_record_and_choose, context, snapshot, judge)
            for collector in collectors:
                if collector.subject is Subject.KEPT_DESTINATIONS:
                    start(collector)
        await _compute(_settle_and_judge, context, snapshot, judge)


def _record_and_choose(context: BrokerContext, snapshot: Snapshot, judge: Judge) -> None:
    settings, memory = context.settings, context.memory
    if snapshot.queues_read:
        memory.queue_count = len(snapshot.queues) + snapshot.omitted["deadline"]
    try:
        judge.history.record(
            snapshot,
            clock.now(),
            memory.attempts,
            (memory, memory.restarts),
            partial(wanted, settings),
            (settings.include, settings.exclude),
        )
    finally:
        Selection(settings, memory, judge.alerting).choose(snapshot)


def _settle_and_judge(context: BrokerContext, snapshot: Snapshot, judge: Judge) -> None:
    settle(snapshot)
    if snapshot.queues_read and not snapshot.failure:
        judge.judge(snapshot, context.settings)


async def _compute(
    work: Callable[[BrokerContext, Snapshot, Judge], None],
    context: BrokerContext,
    snapshot: Snapshot,
    judge: Judge,
) -> None:
    """A bug in the work fails this one broker, and no other."""
    try:
        await off_loop(len(snapshot.queues) + len(snapshot.topics), work, context, snapshot, judge)
    except Exception as error:
        snapshot.failure = failure_of(error)
