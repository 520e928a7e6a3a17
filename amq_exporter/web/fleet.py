"""The brokers that are served, and reads that simultaneous scrapes share."""

import asyncio
import ipaddress
import re
import time
from dataclasses import replace

from amq_exporter.brokers.source import BrokerSource, Memories
from amq_exporter.brokers.survey import failure_of
from amq_exporter.settings import BrokerSettings, Settings
from amq_exporter.settings.values import BrokerUrl, parse_url
from amq_exporter.snapshot import Snapshot

# Targets admitted by probe.allow whose connections and caches are kept.
MOST_GUESTS = 1000
# A read ends by its own deadline; this is for handing its result over.
_HANDOVER = 0.2
_CLOCK_SLACK = 0.001


class Target:
    def __init__(
        self, settings: BrokerSettings, overall: asyncio.Semaphore, memories: Memories | None = None
    ) -> None:
        self.settings = settings
        self.source = BrokerSource(settings, overall, memories)
        # The newest snapshots, for showing without troubling the broker.
        self.latest: list[Snapshot] = []
        self._reading: asyncio.Task[list[Snapshot]] | None = None
        self._allowed_seconds = 0.0
        self._closing = False

    async def read(self, seconds: float) -> list[Snapshot]:
        """Join the read under way, or start one. A scraper that gives up does not end it."""
        if not self._reading or self._reading.done():
            self._reading = asyncio.create_task(self._read(seconds))
            self._allowed_seconds = seconds
        reading, allowed = self._reading, self._allowed_seconds
        deadline = time.monotonic() + seconds
        await asyncio.wait([reading], timeout=seconds + _HANDOVER)
        if reading.done():
            snapshots = reading.result()
            left = deadline - time.monotonic()
            cut_short = snapshots[0].duration_seconds >= allowed - _CLOCK_SLACK
            # One scraper's short timeout must not fail another that has more time.
            if cut_short and left > allowed and not self._closing:
                return await self.read(left)
            return snapshots
        late = self.source.blank()
        late.failure, late.duration_seconds = failure_of(TimeoutError()), seconds
        return [late]

    async def _read(self, seconds: float) -> list[Snapshot]:
        self.latest = await self.source.read(seconds)
        return self.latest

    async def close(self, patient: bool) -> None:
        self._closing = True
        if self._reading:
            if not patient:
                self._reading.cancel()
            await asyncio.wait([self._reading])
        await self.source.close()


class Fleet:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._overall = asyncio.Semaphore(settings.scrape.max_requests)
        self.targets = {b.label: Target(b, self._overall) for b in settings.targets()}
        self._guests: dict[str, Target] = {}
        self._retiring: dict[asyncio.Task[None], Target] = {}

    def reconfigure(self, settings: Settings) -> None:
        """Scrapes under way finish with the old settings. Unchanged brokers keep their state."""
        old = reusable = self.targets
        if settings.scrape.max_requests != self.settings.scrape.max_requests:
            self._overall = asyncio.Semaphore(settings.scrape.max_requests)
            reusable = {}
        memories = {target.settings.url: target.source.memories for target in old.values()}
        self.settings = settings
        self.targets = {}
        for broker in settings.targets():
            kept = reusable.get(broker.label)
            if kept and kept.settings == broker:
                kept.source.retry_login()
                self.targets[broker.label] = kept
            else:
                self.targets[broker.label] = Target(
                    broker, self._overall, memories.pop(broker.url, None)
                )
        for target in {*old.values(), *self._guests.values()} - set(self.targets.values()):
            self._retire(target)
        self._guests = {}

    def find(self, name: str) -> Target | None:
        """A configured broker by name or address, or a target that probe.allow admits."""
        if name in self.targets:
            return self.targets[name]
        try:
            asked = parse_url(name)
        except ValueError:
            return None
        same_address = [t for t in self.targets.values() if t.settings.url.address == asked.address]
        if same_address:
            return min(same_address, key=lambda target: target.settings.url.path != asked.path)
        for allowed in self.settings.probe.allow:
            if _admits(allowed, asked):
                # Only the host is the caller's: scheme, path and login are the operator's.
                return self._guest(replace(allowed, host=asked.host))
        return None

    def _guest(self, url: BrokerUrl) -> Target:
        target = self._guests.pop(url.address, None)
        if not target:
            target = Target(BrokerSettings(url=url).inherit(self.settings), self._overall)
        self._guests[url.address] = target
        if len(self._guests) > MOST_GUESTS:
            self._retire(self._guests.pop(next(iter(self._guests))))
        return target

    def _retire(self, target: Target) -> None:
        closing = asyncio.create_task(target.close(patient=True))
        self._retiring[closing] = target
        closing.add_done_callback(self._retiring.pop)

    async def close(self) -> None:
        for target in (*self.targets.values(), *self._guests.values(), *self._retiring.values()):
            await target.close(patient=False)


def _admits(allowed: BrokerUrl, asked: BrokerUrl) -> bool:
    """`*` stands for one label of a name, or one number of an IPv4 address."""
    numeric = re.fullmatch(r"[0-9*]+(\.[0-9*]+){3}", allowed.host)
    if numeric and not _is_address(asked.host):  # The resolver would take 10.0.0.999 for a name.
        return False
    pattern = re.escape(allowed.host).replace(r"\*", "[0-9]{1,3}" if numeric else "[a-z0-9-]+")
    return allowed.port == asked.port and re.fullmatch(pattern, asked.host) is not None


def _is_address(host: str) -> bool:
    try:
        ipaddress.IPv4Address(host)
    except ValueError:
        return False
    return True
