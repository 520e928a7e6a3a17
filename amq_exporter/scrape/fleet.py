"""The brokers that are served."""

import asyncio
import ipaddress
import re
from collections import defaultdict
from dataclasses import replace

from amq_exporter.brokers.discovery import mount_point
from amq_exporter.scrape.target import Target
from amq_exporter.settings import BrokerSettings, Settings
from amq_exporter.settings.values import BrokerUrl, parse_url

# Targets admitted by probe.allow whose connections and caches are kept.
MOST_GUESTS = 1000


class Fleet:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._overall = asyncio.Semaphore(settings.scrape.max_requests)
        self.targets = {b.label: Target(b, self._overall) for b in settings.targets()}
        self._guests: dict[BrokerUrl, Target] = {}
        self._retiring: dict[asyncio.Task[None], Target] = {}

    def reconfigure(self, settings: Settings) -> None:
        """Scrapes under way finish with the old settings. What is remembered stays."""
        before = [*self.targets.values(), *self._guests.values()]
        resized = settings.scrape.max_requests != self.settings.scrape.max_requests
        if resized:
            self._overall = asyncio.Semaphore(settings.scrape.max_requests)
        self.settings = settings
        admitted = [url for url in self._guests if url in self._allowed_for(url)]
        labels = {broker.label for broker in settings.brokers}
        unclaimed: dict[tuple[str, str], list[Target]] = defaultdict(list)
        for target in before:
            unclaimed[_place(target.settings.url)].append(target)

        def successor(broker: BrokerSettings) -> Target:
            candidates = unclaimed[_place(broker.url)]
            own = [target for target in candidates if target.settings.label == broker.label]
            renamed = [target for target in candidates if target.settings.label not in labels]
            old = next(iter(own + renamed), None)
            if old:
                candidates.remove(old)
            if old and old.settings == broker and not resized:
                old.source.retry_login()
                return old
            return Target(broker, self._overall, old.source.memory if old else None)

        self.targets = {broker.label: successor(broker) for broker in settings.targets()}
        self._guests = {url: successor(self._guest_settings(url)) for url in admitted}
        for target in set(before) - {*self.targets.values(), *self._guests.values()}:
            self._retire(target)

    def find(self, name: str) -> Target | None:
        """A configured broker by name or address, or a target that probe.allow admits."""
        if name in self.targets:
            return self.targets[name]
        try:
            asked = parse_url(name)
        except ValueError:
            return None
        here = [t for t in self.targets.values() if t.settings.url.address == asked.address]
        allowed = self._allowed_for(asked)
        meant = _meant(asked, [*(target.settings.url for target in here), *allowed])
        if not meant and not here and {mount_point(url.path) for url in allowed} == {""}:
            meant = allowed[0]  # The host is a broker, not a proxy, so a path picks nothing.
        configured = next((target for target in here if target.settings.url == meant), None)
        return configured or (self._guest(meant) if meant else None)

    def _allowed_for(self, asked: BrokerUrl) -> list[BrokerUrl]:
        """Only the host is the caller's: scheme, path and login are the operator's."""
        patterns = self.settings.probe.allow
        return [
            replace(pattern, host=asked.host) for pattern in patterns if _admits(pattern, asked)
        ]

    def _guest_settings(self, url: BrokerUrl) -> BrokerSettings:
        return BrokerSettings(url=url).inherit(self.settings)

    def _guest(self, url: BrokerUrl) -> Target:
        target = self._guests.pop(url, None) or Target(self._guest_settings(url), self._overall)
        self._guests[url] = target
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


def _place(url: BrokerUrl) -> tuple[str, str]:
    return url.address, mount_point(url.path)


def _meant(asked: BrokerUrl, offered: list[BrokerUrl]) -> BrokerUrl | None:
    """Of URLs with the address that was asked for, the one that the path points to."""
    same_place = [url for url in offered if _place(url) == _place(asked)]
    if same_place:
        return min(same_place, key=lambda url: url.path != asked.path)
    # A bare address does for a host that has one broker, wherever that is.
    unambiguous = not asked.path and len({_place(url) for url in offered}) == 1
    return offered[0] if unambiguous else None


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
