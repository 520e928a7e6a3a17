"""One configured URL, and the snapshots of the brokers behind it."""

import asyncio
import contextlib
import socket
import time
from collections.abc import Awaitable, Callable, Sequence
from functools import cached_property, partial

from amq_exporter import clock
from amq_exporter.brokers import jvm
from amq_exporter.brokers.alert_settings import alert_settings
from amq_exporter.brokers.collector import BrokerContext, Subject
from amq_exporter.brokers.discovery import BrokerBean, Discovery
from amq_exporter.brokers.failures import failure_of
from amq_exporter.brokers.memory import Memory
from amq_exporter.brokers.registry import READERS
from amq_exporter.history.broker import History
from amq_exporter.jolokia.batching import Batching
from amq_exporter.jolokia.client import Client, Limits, Traffic
from amq_exporter.jolokia.login import Login
from amq_exporter.scrape.endpoint_memory import EndpointMemory
from amq_exporter.scrape.fault_log import FaultLog
from amq_exporter.scrape.heap_guard import HeapGuard
from amq_exporter.scrape.runner import CollectorRunner, chosen
from amq_exporter.settings import BrokerSettings
from amq_exporter.settings.files import read_password
from amq_exporter.settings.values import is_loopback
from amq_exporter.snapshot import Declared, HaMember, Snapshot
from amq_exporter.symptoms.judge import Judge

# The heap's figures are awaited for this share of the time left. Then the last ones are used.
_HEAP_WAIT = 0.25


class Endpoint:
    """Create it inside the event loop."""

    def __init__(
        self,
        settings: BrokerSettings,
        overall: asyncio.Semaphore,
        memory: EndpointMemory | None = None,
    ) -> None:
        self.settings = settings
        self.memory = memory or EndpointMemory()
        # Of the last scrape that found brokers, by their label.
        self.memories: dict[str, Memory] = {}
        # One for each Classic broker in broker_config_file, from whoever has read that.
        self.declared: Sequence[Declared] = ()
        # Whether the last probe named a failover group, so that it may be a cold standby.
        self.probed_in_group = False
        self._login = Login(settings.login_name, self._password, file=settings.password_file)
        self._client = Client(
            self._login,
            Limits(settings.max_reply_bytes, settings.max_requests, overall),
            settings.tls.context if settings.url.scheme == "https" else None,
            settings.tls.server_name,
            settings.tls.files,
        )
        self._discovery = Discovery(self._client, settings)
        self._batching = Batching(self._client)
        self._faults = FaultLog()
        if not jvm.COLLECTOR.is_on(settings):
            self.memory.heap = HeapGuard()

    @property
    def traffic(self) -> Traffic:
        return self._client.traffic

    async def read(self, seconds: float) -> list[Snapshot]:
        """Never raises. The first snapshot has the configured name.

        A JVM with several brokers adds one snapshot each, called NAME/BROKER.
        """
        started = time.monotonic()
        snapshots = [self.blank()]
        async with contextlib.AsyncExitStack() as held:
            try:
                async with asyncio.timeout(seconds):
                    await held.enter_async_context(self.memory.in_use)
                    self.memory.count_attempt()
                    beans = await self._discovery.brokers(reuse=self._searching_is_dear())
            except Exception as error:
                snapshots[0].failure = failure_of(error)
            else:
                snapshots += await self._read_brokers(beans, snapshots[0], started + seconds)
        self.settings.matcher.forget_absent()
        if snapshots[0].failure:
            self._discovery.forget()
        for snapshot in snapshots:
            if snapshot.failure or not snapshot.queues_read:
                self._hold(snapshot, hosts_others=snapshot is snapshots[0] and len(snapshots) > 1)
            snapshot.url, snapshot.member = self._discovery.url, self.member
            snapshot.duration_seconds = round(time.monotonic() - started, 4)
            self._faults.record(snapshot, self.probed_in_group)
        return snapshots

    def blank(self) -> Snapshot:
        """What is known without asking the broker."""
        group = self.settings.ha_group
        ha = HaMember(group, self.member) if group else None
        snapshot = Snapshot(self.settings.label, time.time(), ha=ha, member=self.member)
        # The rules must not fall back to their default thresholds while the broker is down.
        snapshot.alerts = alert_settings(self.settings, snapshot)
        return snapshot

    def history(self, snapshot: Snapshot) -> History:
        return self._judge(snapshot).history

    def _judge(self, snapshot: Snapshot) -> Judge:
        name = snapshot.label.removeprefix(self.settings.label).removeprefix("/")
        return self.memory.judges.get(name or None) or Judge()

    def _hold(self, snapshot: Snapshot, hosts_others: bool) -> None:
        is_standby = bool(snapshot.broker and not snapshot.broker.active)
        may_be_cold = bool(snapshot.failure and (snapshot.ha or self.probed_in_group))
        self._judge(snapshot).hold(snapshot, clock.now(), hosts_others or is_standby or may_be_cold)

    def retry_login(self) -> None:
        """Try a refused login again at the next read."""
        self._login.retry()

    async def close(self) -> None:
        await self._client.close()

    def _searching_is_dear(self) -> bool:
        return self._client.is_distant or any(each.is_large for each in self.memories.values())

    async def _read_brokers(
        self, beans: list[BrokerBean], own: Snapshot, deadline: float
    ) -> list[Snapshot]:
        alone = len(beans) == 1
        # The JVM is the group's member, and is active while one of its brokers is.
        names = [] if alone else [f"{own.label}/{bean.name}" for bean in beans]
        hosted = [Snapshot(name, own.taken_at, ha=own.ha) for name in names]
        snapshots = hosted or [own]
        memories = self.memory.of_brokers(beans)
        self.memories = {s.label: memory for s, memory in zip(snapshots, memories, strict=True)}
        process = BrokerContext(beans[0] if alone else beans[0]._replace(name=""), self.settings)
        runner = CollectorRunner(self._client, self.memory.pacing, deadline, self._batching)
        async with asyncio.TaskGroup() as running:
            tasks = {
                collector: running.create_task(runner.run(collector, process, own))
                for collector in chosen(process, Subject.PROCESS)
            }
            now = time.monotonic()
            until = now + _HEAP_WAIT * (deadline - now)
            judge_heap = partial(self._judge_heap, tasks.get(jvm.COLLECTOR), own, until)
            process_read = running.create_task(_once_filled(own, list(tasks.values())))
            for snapshot, bean in zip(snapshots, beans, strict=True):
                context = self._new_context(snapshot.label, bean)
                context.process = process_read
                running.create_task(self._read_broker(context, snapshot, runner, judge_heap))
        self.memory.heap.observe(own.jvm)
        return hosted

    def _new_context(self, label: str, bean: BrokerBean) -> BrokerContext:
        own = (d for d in self.declared if len(self.declared) == 1 or d.broker_name == bean.name)
        return READERS[bean.flavor].context(
            bean, self.settings, memory=self.memories[label], declared=next(own, Declared())
        )

    async def _judge_heap(
        self, reading: asyncio.Task[None] | None, own: Snapshot, until: float
    ) -> None:
        if reading and not reading.done():
            await asyncio.wait([reading], timeout=until - time.monotonic())
        self.memory.heap.observe(own.jvm)
        # Sizes are estimates, so they keep well clear of the limit on replies.
        limit = self.settings.max_reply_bytes // 2
        self.memory.pacing.most_bytes = min(self.memory.heap.most_reply_bytes, limit)

    async def _read_broker(
        self,
        context: BrokerContext,
        snapshot: Snapshot,
        runner: CollectorRunner,
        judge_heap: Callable[[], Awaitable[None]],
    ) -> None:
        if await runner.read_broker(context, snapshot):
            await judge_heap()
            collectors = chosen(context, Subject.BROKER, Subject.KEPT_DESTINATIONS)
            pressure = self.memory.heap.pressure
            snapshot.heap_pressure = bool(pressure)
            if pressure:
                snapshot.collectors |= {collector.name: pressure for collector in collectors}
            else:
                judge = self._judge(snapshot)
                await runner.run_all(collectors, context, snapshot, judge)
                if self.settings.lean:
                    snapshot.idle_queues = judge.history.idleness.idle_queues(snapshot, clock.now())
        snapshot.alerts = alert_settings(self.settings, snapshot)

    def _password(self) -> str:
        if self.settings.password_file:
            return read_password(self.settings.password_file)
        return self.settings.password.get_secret_value() if self.settings.password else ""

    @cached_property
    def member(self) -> str:
        """The same for two exporters that watch one broker, and different for two sidecars."""
        url = self.settings.url
        return f"{socket.gethostname()}:{url.port}" if is_loopback(url.host) else url.address


async def _once_filled(snapshot: Snapshot, readings: list[asyncio.Task[None]]) -> Snapshot:
    for reading in readings:
        await reading
    return snapshot
