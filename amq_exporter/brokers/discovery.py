"""Finds the Jolokia path, an Origin that the policy admits, and the brokers in the JVM."""

import re
from typing import NamedTuple

from amq_exporter.brokers.failures import NO_BROKER, BrokerError
from amq_exporter.brokers.reuse import Reuse
from amq_exporter.jolokia import objectname
from amq_exporter.jolokia.client import Client
from amq_exporter.jolokia.errors import JolokiaError, Reason
from amq_exporter.jolokia.reads import Bulk, Search
from amq_exporter.settings import BrokerSettings
from amq_exporter.settings.values import BrokerUrl, host_and_port
from amq_exporter.snapshot import Flavor

STOCK_PATHS = ("/api/jolokia", "/console/jolokia", "/jolokia")
# What a browser's address bar shows in the stock consoles.
_CONSOLE_PAGE = re.compile(
    r"/(admin(/[\w/]+\.(jsp|action))?|(console|hawtio)(/(artemis|auth|jmx|login)\b.*)?|api)"
    r"(/index\.html)?$|/index\.html$"
)
_WRONG_PLACE = (Reason.NOT_FOUND, Reason.NOT_JOLOKIA)


class BrokerBean(NamedTuple):
    name: str
    flavor: Flavor
    mbean: str


class Discovery:
    def __init__(
        self,
        client: Client,
        settings: BrokerSettings,
        flavors_at: dict[str, set[Flavor]] | None = None,
    ) -> None:
        """`flavors_at` says what each path last showed, and is kept up to date."""
        self._flavors_at = {} if flavors_at is None else flavors_at
        self._client = client
        self._settings = settings
        self.url: str | None = None
        self._path: str | None = None
        self._origin: str | None = None
        self._chosen: list[BrokerBean] = []
        self._reuse = Reuse()

    def forget(self) -> None:
        """The broker did not answer, so the next scrape looks for it."""
        self._reuse.end()

    async def brokers(self, reuse: bool = False) -> list[BrokerBean]:
        """One request, unless the path or the Origin has yet to be found or has changed.

        With `reuse`, a broker that is alone in its JVM is mostly taken to be where it was.
        """
        if reuse and len(self._chosen) == 1 and self._reuse.take():
            return self._chosen
        self.forget()
        found = await self._search_paths()
        wanted = self._settings.broker_name
        if chosen := [bean for bean in found if wanted in (None, bean.name)]:
            self._chosen = sorted(chosen)
            self._reuse.begin()
            return self._chosen
        if found:
            names = ", ".join(bean.name for bean in found)
            raise BrokerError(NO_BROKER, f"no broker is called {wanted}; found {names}")
        raise BrokerError(NO_BROKER, "Jolokia answers, but shows no ActiveMQ broker")

    async def _search_paths(self) -> list[BrokerBean]:
        base = self._settings.url
        paths = _paths(base.path)
        if self._path is not None:
            # Once it has answered, a broker that is gone must not be looked for elsewhere.
            paths = [path for path in paths if mount_point(path) == mount_point(self._path)]
        pinned = base.path in STOCK_PATHS
        if pinned:
            paths = [path for path in paths if path not in self._settings.neighbours]
        errors = []
        # A Jolokia path that the user has given always comes first, in case it is back.
        for path in _first(base.path if pinned else self._path, _first(self._path, paths)):
            self._client.url = f"{base.root}{path}/"
            try:
                found = await self._search_origins()
            except JolokiaError as error:
                if error.reason not in _WRONG_PLACE:
                    raise
                errors.append(error)
                continue
            flavors = {bean.flavor for bean in found}
            # Only a move to the other flavour changes a broker's path.
            if pinned and path != base.path and flavors & self._flavors_at.get(base.path, set()):
                continue
            if flavors:
                self._flavors_at[path] = flavors
            self.url, self._path = self._client.url, path
            return found
        raise next((e for e in errors if e.reason is Reason.NOT_JOLOKIA), errors[0])

    async def _search_origins(self) -> list[BrokerBean]:
        configured = self._settings.origin
        candidates = _first(
            self._origin, [configured] if configured else _origins(self._settings.url)
        )
        for origin in candidates:
            self._client.origin = origin
            try:
                found = await self._search()
            except JolokiaError as error:
                if error.reason is not Reason.ORIGIN_REFUSED:
                    raise
            else:
                self._origin = origin
                return found
        tried = ", ".join(candidates)
        raise JolokiaError(Reason.ORIGIN_REFUSED, f"Jolokia's policy refused the Origin {tried}")

    async def _search(self) -> list[BrokerBean]:
        domain = self._settings.jmx_domain
        classic, artemis = await Bulk(self._client).bulk(
            Search(f"{domain or 'org.apache.activemq'}:type=Broker,brokerName=*"),
            Search(f"{domain or 'org.apache.activemq.artemis'}:broker=*"),
        )
        return [
            *(BrokerBean(objectname.key(name, "brokerName"), "classic", name) for name in classic),
            *(BrokerBean(objectname.key(name, "broker"), "artemis", name) for name in artemis),
        ]


def _first(known: str | None, others: list[str]) -> list[str]:
    return list(dict.fromkeys([known, *others] if known else others))


def mount_point(path: str) -> str:
    """What a proxy has put before the console's own paths. Behind another, lies another broker."""
    for ending in STOCK_PATHS:
        if path.endswith(ending):
            return path.removesuffix(ending)
    return _CONSOLE_PAGE.sub("", path)


def _paths(given: str) -> list[str]:
    if not given or given in STOCK_PATHS:
        # Any stock path stands for all, so one configuration survives a move to Artemis.
        return [given or STOCK_PATHS[0], *STOCK_PATHS]
    if "jolokia" in given:
        return [given]
    # A proxy's prefix, an agent's own context, or a page of the console.
    return [
        *(given + path for path in STOCK_PATHS),
        given,
        *(mount_point(given) + path for path in STOCK_PATHS),
    ]


def _origins(url: BrokerUrl) -> list[str]:
    """A stock Artemis admits only the host that it was created with."""
    own = f"http://{host_and_port(url.host, url.port)}"
    return ["http://localhost", own, "http://127.0.0.1", "http://0.0.0.0"]
