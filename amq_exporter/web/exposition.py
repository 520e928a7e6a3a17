"""Sends snapshots in the format and encoding that the scraper asks for."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from aiohttp import hdrs, web
from isal import isal_zlib
from msgspec import structs
from prometheus_client import CollectorRegistry, exposition
from prometheus_client.openmetrics import exposition as openmetrics_exposition

from amq_exporter.metrics.lean import thinned
from amq_exporter.metrics.named import render_named
from amq_exporter.metrics.render import render
from amq_exporter.snapshot import Snapshot
from amq_exporter.web.sender import Sender

TEXT = "text/plain; version=0.0.4; charset=utf-8"
OPENMETRICS = "application/openmetrics-text; version=1.0.0; charset=utf-8"
_BROKER_ROWS = 30
_SERIES_IN_A_ROW = 20


async def respond(
    request: web.Request,
    snapshots: Sequence[Snapshot],
    own: CollectorRegistry,
    sender: Sender,
) -> web.StreamResponse:
    snapshots = [thinned(snapshot) for snapshot in snapshots]
    _, content_type = exposition.choose_encoder(request.headers.get(hdrs.ACCEPT, ""))
    openmetrics = "openmetrics" in content_type
    tail = (openmetrics_exposition if openmetrics else exposition).generate_latest(own)
    chunks: Iterator[bytes] = chain(
        render(snapshots, openmetrics), render_named(snapshots, openmetrics), [tail]
    )

    response = web.StreamResponse()
    response.headers[hdrs.CONTENT_TYPE] = OPENMETRICS if openmetrics else TEXT
    response.headers[hdrs.VARY] = "Accept, Accept-Encoding"
    if exposition.gzip_accepted(request.headers.get(hdrs.ACCEPT_ENCODING, "")):
        response.headers[hdrs.CONTENT_ENCODING] = "gzip"
        chunks = _gzip(chunks)
    return await sender.send(request, response, chunks, sum(map(_rows, snapshots)))


def _rows(snapshot: Snapshot) -> int:
    """Roughly: its destinations, subscriptions and the like, and a share for the broker itself."""
    fields = structs.astuple(snapshot)
    named = sum(len(metric.series) for metric in snapshot.named_metrics) // _SERIES_IN_A_ROW
    return _BROKER_ROWS + named + sum(len(field) for field in fields if isinstance(field, list))


def _gzip(chunks: Iterable[bytes]) -> Iterator[bytes]:
    # At 10,000 queues, zlib would take longer than rendering does.
    compressor = isal_zlib.compressobj(level=1, wbits=isal_zlib.MAX_WBITS | 16)
    for chunk in chunks:
        yield compressor.compress(chunk)
    yield compressor.flush()
