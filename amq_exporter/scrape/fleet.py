"""The brokers that are served."""

import asyncio
import ipaddress
import re
import time
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from amq_exporter import descriptors
from amq_exporter.brokers.discovery import mount_point
from amq_exporter.scrape.probe_labels import ProbeLabels
from amq_exporter.scrape.target import Target
from amq_exporter.settings import BrokerSettings, Settings
from amq_exporter.settings.values import BrokerUrl, parse_url

# So many targets admitted by probe.allow keep their connections and their history.
MOST_UNLISTED = 1000
# Prometheus does not say when it drops a target; it only stops asking.
SHOWN_SECONDS = 600
KEPT_SECONDS = 3600


class Unlisted(NamedTuple):
    """A broker that is not configured, and the named login that it is read with, if any."""

    url: BrokerUrl
    login: str = ""


class _Probe(NamedTuple):
    given: ProbeLabels
    at: float


def request_slots(settings: Settings) -> asyncio.Semaphore:
    """For requests in flight to all brokers."""
    return asyncio.Semaphore(min(settings.scrape.max_requests, descriptors.share()))


class Fleet:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._overall = request_slots(settings)
        self.targets = {b.label: Target(b, self._overall) for b in settings.targets()}
        self._unlisted: dict[Unlisted, Target] = {}
        self._probes: dict[Unlisted, _Probe] = {}
        self._retiring: dict[asyncio.Task[None], Target] = {}

    def reconfigure(self, settings: Settings) -> None:
        """Scrapes under way finish with the old settings. What is remembered stays."""
        before = [*self.targets.values(), *self._unlisted.values()]
        resized = settings.scrape.max_requests != self.settings.scrape.max_requests
        if resized:
            self._overall = request_slots(settings)
        self.settings = settings
        admitted = [key for key in self._unlisted if key.url in self._allowed_for(*key)]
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
        self._unlisted = {key: successor(self._unlisted_settings(key)) for key in admitted}
        self._probes = {key: self._probes[key] for key in admitted}
        for target in set(before) - {*self.targets.values(), *self._unlisted.values()}:
            self._retire(target)

    def find(self, name: str, login: str = "", given: ProbeLabels | None = None) -> Target | None:
        """A configured broker by name or address, or a target that probe.allow admits.

        With a login, only a target that this login's own list admits.
        """
        if name in self.targets and not login:
            return self.targets[name]
        try:
            asked = parse_url(name)
        except ValueError:
            return None
        listed = () if login else self.targets.values()
        here = [target for target in listed if target.settings.url.address == asked.address]
        allowed = self._allowed_for(asked, login)
        meant = _meant(asked, [*(target.settings.url for target in here), *allowed])
        if not meant and not here and {mount_point(url.path) for url in allowed} == {""}:
            meant = allowed[0]  # The host is a broker, not a proxy, so a path picks nothing.
        configured = next((target for target in here if target.settings.url == meant), None)
        return configured or (self._admit(Unlisted(meant, login), given) if meant else None)

    def discovered(self) -> list[tuple[Unlisted, ProbeLabels, Target]]:
        """The unlisted brokers that were lately probed, as last named, the latest last."""
        since = time.monotonic() - SHOWN_SECONDS
        probes = ((key, self._probes[key], target) for key, target in self._unlisted.items())
        return [(key, probe.given, target) for key, probe, target in probes if probe.at > since]

    def _allowed_for(self, asked: BrokerUrl, login: str) -> list[BrokerUrl]:
        """Only the host is the caller's: scheme, path and login are the operator's."""
        section = self.settings.probe.logins.get(login) if login else self.settings.probe
        patterns = section.allow if section else []
        return [
            replace(pattern, host=asked.host) for pattern in patterns if _admits(pattern, asked)
        ]

    def _unlisted_settings(self, key: Unlisted) -> BrokerSettings:
        login = self.settings.probe.logins.get(key.login)
        own = login.for_broker(key.url) if login else BrokerSettings(url=key.url)
        return own.inherit(self.settings)

    def _admit(self, unlisted: Unlisted, given: ProbeLabels | None) -> Target:
        target = self._unlisted.pop(unlisted, None) or Target(
            self._unlisted_settings(unlisted), self._overall
        )
        self._make_room()
        self._unlisted[unlisted] = target
        self._probes[unlisted] = _Probe(given or ProbeLabels(), time.monotonic())
        return target

    def _make_room(self) -> None:
        """Makes room for one more target. Each restart of a pod leaves an unused one behind."""
        since = time.monotonic() - KEPT_SECONDS
        while oldest := next(iter(self._unlisted), None):
            if len(self._unlisted) < MOST_UNLISTED and self._probes[oldest].at > since:
                return
            del self._probes[oldest]
            self._retire(self._unlisted.pop(oldest))

    def _retire(self, target: Target) -> None:
        closing = asyncio.create_task(target.close(patient=True))
        self._retiring[closing] = target
        closing.add_done_callback(self._retiring.pop)

    async def close(self) -> None:
        for target in (*self.targets.values(), *self._unlisted.values(), *self._retiring.values()):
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
    numeric = allowed.is_numeric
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
