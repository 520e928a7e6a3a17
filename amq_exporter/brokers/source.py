"""One configured URL, and the snapshots of the brokers behind it."""

import asyncio
import ipaddress
import socket
import time

from amq_exporter.brokers import jvm
from amq_exporter.brokers.discovery import BrokerBean, Discovery
from amq_exporter.brokers.faults import FaultLog
from amq_exporter.brokers.filesystem import Filesystem
from amq_exporter.brokers.memory import Memory
from amq_exporter.brokers.reader import Collector, Stage
from amq_exporter.brokers.survey import Survey, failure_of, run_collector
from amq_exporter.jolokia.client import Client, Limits, Traffic
from amq_exporter.jolokia.login import Login
from amq_exporter.settings import BrokerSettings
from amq_exporter.settings.files import read_password
from amq_exporter.snapshot import HaMember, Snapshot


class Memories:
    """Of the brokers behind one URL. A reload hands them on."""

    def __init__(self) -> None:
        self.by_broker: dict[BrokerBean, Memory] = {}


class BrokerSource:
    """Create it inside the event loop, and call `read` one at a time."""

    def __init__(
        self, settings: BrokerSettings, overall: asyncio.Semaphore, memories: Memories | None = None
    ) -> None:
        self.settings = settings
        self.memories = memories or Memories()
        self._login = Login(settings.login_name, self._password)
        self._client = Client(
            self._login,
            Limits(settings.max_reply_bytes, settings.max_requests, overall),
            settings.tls.context if settings.url.scheme == "https" else None,
            settings.tls.server_name,
        )
        self._discovery = Discovery(self._client, settings)
        self._surveys: dict[BrokerBean, Survey] = {}
        self._faults = FaultLog()
        self._process_collectors = [Collector("jvm", Stage.DESTINATIONS, jvm.collect)]
        if settings.data_directory:
            collect = Filesystem(settings.data_directory).collect
            self._process_collectors.append(Collector("filesystem", Stage.DESTINATIONS, collect))

    @property
    def traffic(self) -> Traffic:
        return self._client.traffic

    async def read(self, seconds: float) -> list[Snapshot]:
        """Never raises. The first snapshot has the configured name.

        A JVM with several brokers adds one snapshot each, called NAME/BROKER.
        """
        loop = asyncio.get_running_loop()
        started = loop.time()
        snapshots = [self.blank()]
        for memory in self.memories.by_broker.values():
            memory.attempts += 1
        try:
            async with asyncio.timeout_at(started + seconds):
                beans = await self._discovery.brokers()
        except Exception as error:
            snapshots[0].failure = failure_of(error)
        else:
            snapshots += await self._survey(beans, snapshots[0], started + seconds)
        for snapshot in snapshots:
            snapshot.url = self._discovery.url
            snapshot.duration_seconds = round(loop.time() - started, 4)
            self._faults.record(snapshot)
        return snapshots

    def blank(self) -> Snapshot:
        """What is known without asking the broker."""
        group = self.settings.ha_group
        ha = HaMember(group, self._member()) if group else None
        return Snapshot(self.settings.label, time.time(), ha=ha)

    def retry_login(self) -> None:
        """Try a refused login again at the next read."""
        self._login.retry()

    async def close(self) -> None:
        await self._client.close()

    async def _survey(
        self, beans: list[BrokerBean], own: Snapshot, deadline: float
    ) -> list[Snapshot]:
        memories = self.memories.by_broker = {
            bean: self.memories.by_broker.get(bean) or Memory() for bean in beans
        }
        self._surveys = {
            bean: self._surveys.get(bean)
            or Survey(bean, self.settings, self._client, memories[bean])
            for bean in beans
        }
        if len(beans) == 1:
            await self._surveys[beans[0]].fill(own, deadline, self._process_collectors)
            return []
        hosted = [Snapshot(f"{own.label}/{bean.name}", own.taken_at) for bean in beans]
        await asyncio.gather(
            *(self._surveys[b].fill(s, deadline, []) for b, s in zip(beans, hosted, strict=True)),
            *(
                run_collector(collector, self._client, own, deadline)
                for collector in self._process_collectors
                if self.settings.collects(collector.name)
            ),
        )
        return hosted

    def _password(self) -> str:
        if self.settings.password_file:
            return read_password(self.settings.password_file)
        return self.settings.password.get_secret_value() if self.settings.password else ""

    def _member(self) -> str:
        """The same for two exporters that watch one broker, and different for two sidecars."""
        url = self.settings.url
        try:
            local = ipaddress.ip_address(url.host).is_loopback
        except ValueError:
            local = url.host == "localhost"
        return f"{socket.gethostname()}:{url.port}" if local else url.address
