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
_JOLOKIA_OF = {
    "admin": "/api/jolokia",
    "api": "/api/jolokia",
    "console": "/console/jolokia",
    "hawtio": "/hawtio/jolokia",
}
_WRONG_PLACE = (Reason.NOT_FOUND, Reason.NOT_JOLOKIA)


class BrokerBean(NamedTuple):
    name: str
    flavor: Flavor
    mbean: str


class Discovery:
    def __init__(self, client: Client, settings: BrokerSettings) -> None:
        self._client = client
        self._settings = settings
        self.url: str | None = None
        self._path: str | None = None
        self._hint: str | None = None
        self._origin: str | None = None
        self._chosen: list[BrokerBean] = []
        self._reuse = Reuse()

    def forget(self) -> None:
        """Makes the next scrape search for the broker again."""
        self._reuse.end()

    async def brokers(self, reuse: bool = False) -> list[BrokerBean]:
        """Searches with one request, unless the path or the Origin is unknown or has changed.

        With `reuse`, the last answer serves a few more times if the JVM has only one broker.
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
        errors = []
        for path in _first(self._path, paths):
            self._client.url = f"{base.root}{path}/"
            try:
                found = await self._search_origins()
            except JolokiaError as error:
                if error.reason not in _WRONG_PLACE:
                    raise
                errors.append(error)
            else:
                self.url, self._path, self._hint = self._client.url, path, None
                return found
        clearest = next((e for e in errors if e.reason is Reason.NOT_JOLOKIA), errors[0])
        if self._hint is None:
            self._client.is_guessing = True
            try:
                self._hint = await self._other_path(paths)
            finally:
                self._client.is_guessing = False
        raise JolokiaError(clearest.reason, clearest.detail + self._hint)

    async def _other_path(self, tried: list[str]) -> str:
        """A hint that names a stock path that answers, which may be another broker's."""
        base = self._settings.url
        for path in (mount_point(base.path) + ending for ending in STOCK_PATHS):
            if path not in tried and path not in self._settings.neighbours:
                self._client.url = f"{base.root}{path}/"
                try:
                    found = await self._search_origins()
                except JolokiaError as error:
                    if error.reason not in _WRONG_PLACE:
                        break
                else:
                    names = "".join(
                        f", for the {b.flavor.capitalize()} broker {b.name}" for b in found
                    )
                    return f"; {path} does answer{names}"
        return ""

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
    """The prefix that a proxy has put before the console's paths. Each prefix is another broker."""
    for ending in STOCK_PATHS:
        if path.endswith(ending):
            return path.removesuffix(ending)
    return _CONSOLE_PAGE.sub("", path)


def _paths(given: str) -> list[str]:
    """The paths to try for the user's URL. On any other, a proxy may serve another broker."""
    if "jolokia" in given:
        return [given]
    paths = [given + path for path in STOCK_PATHS]
    if not given:
        return paths
    # The given path is a proxy's prefix, an agent's own context, or a page of a console.
    console = given.removeprefix(mount_point(given)).partition("/")[2].partition("/")[0]
    beside = [_JOLOKIA_OF[console]] if console in _JOLOKIA_OF else STOCK_PATHS
    return [*paths, given, *(mount_point(given) + path for path in beside)]


def _origins(url: BrokerUrl) -> list[str]:
    """A stock Artemis admits only the host that it was created with."""
    own = f"http://{host_and_port(url.host, url.port)}"
    return ["http://localhost", own, "http://127.0.0.1", "http://0.0.0.0"]
