"""Sends snapshots in the format and encoding that the scraper asks for."""

import asyncio
import contextlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from aiohttp import hdrs, web
from isal import isal_zlib
from prometheus_client import CollectorRegistry, exposition
from prometheus_client.openmetrics import exposition as openmetrics_exposition

from amq_exporter.metrics.render import render
from amq_exporter.snapshot import Snapshot

TEXT = "text/plain; version=0.0.4; charset=utf-8"
OPENMETRICS = "application/openmetrics-text; version=1.0.0; charset=utf-8"
_BATCH_BYTES = 1 << 20


def _quality(header: str, wanted: str) -> float:
    """The weight that an Accept or Accept-Encoding header gives to one value."""
    best = 0.0
    for offer in header.lower().split(","):
        value, *parameters = (part.strip() for part in offer.split(";"))
        if value == wanted:
            with contextlib.suppress(ValueError):
                best = max(best, next((float(p[2:]) for p in parameters if p[:2] == "q="), 1.0))
    return best


async def respond(
    request: web.Request, snapshots: Sequence[Snapshot], own: CollectorRegistry
) -> web.StreamResponse:
    accept = request.headers.get(hdrs.ACCEPT, "")
    openmetrics = _quality(accept, "application/openmetrics-text") > _quality(accept, "text/plain")
    tail = (openmetrics_exposition if openmetrics else exposition).generate_latest(own)
    chunks: Iterator[bytes] = chain(render(snapshots, openmetrics), [tail])

    response = web.StreamResponse()
    response.headers[hdrs.CONTENT_TYPE] = OPENMETRICS if openmetrics else TEXT
    response.headers[hdrs.VARY] = "Accept, Accept-Encoding"
    if _quality(request.headers.get(hdrs.ACCEPT_ENCODING, ""), "gzip"):
        response.headers[hdrs.CONTENT_ENCODING] = "gzip"
        chunks = _gzip(chunks)
    with contextlib.suppress(ConnectionError):  # The scraper has given up.
        await response.prepare(request)
        # In a thread and in batches: the loop stays free, and the whole text is never in memory.
        while request.method != hdrs.METH_HEAD and (
            batch := await asyncio.to_thread(_batch, chunks)
        ):
            await response.write(batch)
        await response.write_eof()
    return response


def _gzip(chunks: Iterable[bytes]) -> Iterator[bytes]:
    # At 10,000 queues, zlib would take longer than rendering does.
    compressor = isal_zlib.compressobj(level=1, wbits=isal_zlib.MAX_WBITS | 16)
    for chunk in chunks:
        yield compressor.compress(chunk)
    yield compressor.flush()


def _batch(chunks: Iterator[bytes]) -> bytearray:
    batch = bytearray()
    for chunk in chunks:
        batch += chunk
        if len(batch) >= _BATCH_BYTES:
            break
    return batch
