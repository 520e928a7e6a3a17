"""The HTTP routes, and the deadline of each scrape."""

import asyncio
import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import starmap

import msgspec
from aiohttp import hdrs, web
from msgspec import structs
from prometheus_client import CollectorRegistry

from amq_exporter.metrics.own import OwnMetrics
from amq_exporter.scrape.fleet import Fleet, Unlisted
from amq_exporter.scrape.probe_labels import ProbeLabels
from amq_exporter.scrape.target import Target
from amq_exporter.status.model import Query, Status
from amq_exporter.status.survey import Source, survey
from amq_exporter.web.exposition import respond
from amq_exporter.web.pages import HEADERS, render_page
from amq_exporter.web.sender import Sender
from amq_exporter.web.status_findings import Findings
from amq_exporter.web.status_json import json_pieces

TIMEOUT_HEADER = "X-Prometheus-Scrape-Timeout-Seconds"
# Seconds of the scraper's timeout kept for rendering and sending, as in blackbox_exporter.
_RESERVE = 0.5
# A name is repeated in every series, so it is bounded. This fits any DNS name with a port.
_LONGEST_PARAMETER = 320


class Routes:
    def __init__(
        self, fleet: Fleet, own: OwnMetrics, has_login: Callable[[], bool] = lambda: False
    ) -> None:
        self._fleet = fleet
        self._own = own
        self._has_login = has_login
        self._findings = Findings()
        self._sender = Sender()

    def table(self) -> list[web.RouteDef]:
        return [
            web.get("/", self.status_page),
            web.get("/api/status", self.status_json),
            web.get("/metrics", self.metrics),
            web.get("/probe", self.probe),
            web.get("/sd", self.service_discovery),
            # Never about a broker: an unready sidecar would take the broker's pod out of service.
            web.get("/-/healthy", self.ok),
            web.get("/-/ready", self.ok),
        ]

    async def status_page(self, request: web.Request) -> web.StreamResponse:
        query, answer = self._survey(request)
        return await self._send(
            request, lambda: [render_page(answer(), query)], "text/html", HEADERS
        )

    async def status_json(self, request: web.Request) -> web.StreamResponse:
        _, answer = self._survey(request)
        return await self._send(request, lambda: json_pieces(answer()), "application/json", HEADERS)

    def _survey(self, request: web.Request) -> tuple[Query, Callable[[], Status]]:
        """Lists the targets now, and returns the rest of the work for the reply's thread to do."""
        try:
            query = msgspec.convert(dict(request.query), Query, strict=False)
        except msgspec.ValidationError as error:
            raise web.HTTPBadRequest(text=f"A parameter is wrong: {error}\n") from None
        sources = [_source(target) for target in self._fleet.targets.values()]
        # A pod that comes back at another address takes the place of its old self.
        latest = {each.name: each for each in starmap(_discovered, self._fleet.discovered())}
        sources += (latest[name] for name in sorted(latest))
        return query, partial(survey, sources, query, self._has_login())

    async def metrics(self, request: web.Request) -> web.StreamResponse:
        seconds, targets = self._seconds(request), list(self._fleet.targets.values())
        # For a sharded fleet, whose brokers are read through /probe.
        if request.query.get("brokers") == "none":
            targets = []
        results = await asyncio.gather(*(self._findings.read(t, seconds) for t in targets))
        snapshots = [snapshot for result in results for snapshot in result]
        return await respond(request, snapshots, self._own.registry, self._sender)

    async def probe(self, request: web.Request) -> web.StreamResponse:
        names = request.query.getall("target", [])
        if len(names) != 1 or not names[0]:
            raise web.HTTPBadRequest(text="Give one target: /probe?target=NAME\n")
        login = _parameter(request, "login")
        labels = ProbeLabels(_parameter(request, "name"), _parameter(request, "ha_group"))
        target = self._fleet.find(names[0], login, labels)
        if not target:
            raise web.HTTPForbidden(
                text="No login of that name in probe.logins allows that target.\n"
                if login
                else "That is neither a configured broker nor in probe.allow.\n"
            )
        target.source.probed_in_group = bool(labels.ha_group)
        snapshots = labels.applied(
            target, await self._findings.read(target, self._seconds(request))
        )
        if "listed" in request.query:
            snapshots = [structs.replace(each, listed=True) for each in snapshots]
        return await respond(request, snapshots, CollectorRegistry(), self._sender)

    async def service_discovery(self, request: web.Request) -> web.StreamResponse:
        """One probe of this exporter for each broker, usable without relabelling."""
        groups = [
            {
                "targets": [request.host],
                "labels": {
                    "__metrics_path__": "/probe",
                    "__param_target": name,
                    "__param_listed": "true",
                    "__meta_activemq_ha_group": target.settings.ha_group or "",
                    "instance": name,
                },
            }
            for name, target in self._fleet.targets.items()
        ]
        return await self._send(request, lambda: json_pieces(groups), "application/json", {})

    async def ok(self, _request: web.Request) -> web.Response:
        return web.Response(text="OK\n")

    async def _send(
        self,
        request: web.Request,
        write: Callable[[], Iterable[bytes]],
        kind: str,
        headers: dict[str, str],
    ) -> web.StreamResponse:
        def chunks() -> Iterator[bytes]:
            yield from write()

        headers = {**headers, hdrs.CONTENT_TYPE: f"{kind}; charset=utf-8"}
        return await self._sender.send(request, web.StreamResponse(headers=headers), chunks())

    def _seconds(self, request: web.Request) -> float:
        try:
            timeout = float(request.headers.get(TIMEOUT_HEADER, "nan"))
        except ValueError:
            timeout = math.nan
        if not 0 < timeout < math.inf:
            timeout = self._fleet.settings.scrape.timeout
        return max(timeout - _RESERVE, timeout / 2)


def _source(target: Target) -> Source:
    histories = [target.source.history(snapshot) for snapshot in target.latest]
    return Source(target.settings.label, target.settings, target.latest, histories)


def _discovered(unlisted: Unlisted, labels: ProbeLabels, target: Target) -> Source:
    query = {"target": str(unlisted.url), "login": unlisted.login, **labels._asdict()}
    return _source(target)._replace(
        name=labels.label(target, target.settings.label),
        snapshots=labels.applied(target, target.latest),
        discovered={key: value for key, value in query.items() if value},
    )


def _parameter(request: web.Request, name: str) -> str:
    """Empty if it is not given."""
    value, *others = request.query.getall(name, [""])
    if others or len(value) > _LONGEST_PARAMETER or not value.isprintable():
        raise web.HTTPBadRequest(
            text=f"Give {name} once, as at most {_LONGEST_PARAMETER} printable characters.\n"
        )
    return value
