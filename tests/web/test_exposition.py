"""Content negotiation and gzip."""

import gzip

import pytest
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer
from prometheus_client import CollectorRegistry, Gauge
from prometheus_client.openmetrics import parser as openmetrics_parser

from amq_exporter.snapshot import Queue, Snapshot
from amq_exporter.web.exposition import OPENMETRICS, TEXT, respond
from amq_exporter.web.sender import Sender
from tests.lab.exporter import Metrics

PROMETHEUS_2 = (
    "application/openmetrics-text;version=1.0.0,application/openmetrics-text;version=0.0.1;q=0.75,"
    "text/plain;version=0.0.4;q=0.5,*/*;q=0.1"
)
# Enough for several batches.
QUEUES = [Queue(f"{'q' * 1000}{number}", messages=number) for number in range(1500)]


@pytest.fixture
async def client():
    own = CollectorRegistry()
    Gauge("amq_exporter_example", "An example.", registry=own).set(7)

    async def metrics(request):
        return await respond(request, [Snapshot("lab", 0, queues=QUEUES)], own, Sender())

    app = web.Application()
    app.router.add_get("/metrics", metrics)
    options = {"auto_decompress": False, "skip_auto_headers": ["Accept", "Accept-Encoding"]}
    async with TestClient(TestServer(app, host="127.0.0.1"), **options) as client:
        yield client


@pytest.mark.parametrize(
    ("accept", "expected"),
    [
        ("", TEXT),
        ("*/*", TEXT),
        ("text/html,application/xml;q=0.9", TEXT),
        (PROMETHEUS_2, OPENMETRICS),
        ("application/openmetrics-text", OPENMETRICS),
    ],
)
async def test_the_format_follows_accept(client, accept, expected):
    response = await client.get("/metrics", headers={"Accept": accept})
    assert response.headers["Content-Type"] == expected
    assert (await response.text()).count("# EOF\n") == (expected == OPENMETRICS)


@pytest.mark.parametrize(
    ("offer", "compressed"),
    [("gzip", True), ("br, GZIP;q=0.5", True), ("br", False), ("", False)],
)
async def test_gzip_only_on_request_and_with_the_same_text(client, offer, compressed):
    plain = await (await client.get("/metrics")).read()
    response = await client.get("/metrics", headers={"Accept-Encoding": offer})
    assert response.headers.get("Content-Encoding") == ("gzip" if compressed else None)
    body = await response.read()
    assert (gzip.decompress(body) if compressed else body) == plain


async def test_both_formats_hold_everything(client):
    text = Metrics(await (await client.get("/metrics")).text())
    assert len(text.select("activemq_queue_messages")) == len(QUEUES)
    assert text.get("amq_exporter_example") == 7
    response = await client.get("/metrics", headers={"Accept": PROMETHEUS_2})
    families = openmetrics_parser.text_string_to_metric_families(await response.text())
    assert [sample for family in families for sample in family.samples] == text.samples


async def test_head_has_no_body_and_leaves_the_connection_usable(client):
    response = await client.head("/metrics")
    assert (response.status, await response.read()) == (200, b"")
    assert (await (await client.get("/metrics")).read()).startswith(b"# HELP")
