"""/probe must not send the login wherever a caller likes."""

from urllib.parse import quote

import pytest

from amq_exporter.scrape import fleet as fleet_module
from amq_exporter.scrape.fleet import Fleet
from amq_exporter.settings import Settings
from tests.faults.fixtures import DEPTHS, depths
from tests.faults.proxy import Proxy
from tests.web.requests import get


def test_only_configured_and_allowed_targets_are_contacted(broker, own, start):
    configured, allowed, stranger = (own(Proxy(broker)) for _ in range(3))
    exporter = start(
        config={
            "brokers": [{"name": "main", "url": configured.address}],
            "probe": {"allow": [f"127.0.0.*:{allowed.port}"]},
        }
    )

    def probe(target):
        return f"/probe?target={quote(target, safe='')}"

    for target in ("main", configured.address, f"https://{allowed.address}/other/jolokia"):
        assert depths(exporter.scrape(probe(target))) == DEPTHS
    assert {request.path.partition("?")[0] for request in allowed.requests} == {"/api/jolokia/"}

    for target in (
        stranger.address,
        f"http://{stranger.address}/api/jolokia",
        f"http://{allowed.address}@{stranger.address}",
        f"http://{stranger.address}#@{allowed.address}",
        f"http://{stranger.address}/{configured.address}",
        f"main@{stranger.address}",
        "<script>",
    ):
        response = get(exporter.address, probe(target))
        assert response.status == 403
        assert target not in response.text
    for query in ("", "?target=", f"?target=main&target={stranger.address}"):
        assert get(exporter.address, f"/probe{query}").status == 400
    assert stranger.connections == 0


@pytest.fixture
async def fleet():
    """Never read, so nothing is contacted."""
    allow = ["https://*.mq.example:8443/console/jolokia", "192.0.2.*:8161", "[2001:db8::1]:8161"]
    fleet = Fleet(Settings.model_validate({"brokers": [], "probe": {"allow": allow}}))
    yield fleet
    await fleet.close()


@pytest.mark.parametrize(
    ("target", "url"),
    [
        ("a-1.mq.example:8443", "https://a-1.mq.example:8443/console/jolokia"),
        ("http://me@A.MQ.example:8443/x", "https://a.mq.example:8443/console/jolokia"),
        ("192.0.2.7", "http://192.0.2.7:8161"),
        ("[2001:db8::1]:8161", "http://[2001:db8::1]:8161"),
        ("a.mq.example:8444", None),
        ("a.b.mq.example:8443", None),
        ("a.mq.example.other.example:8443", None),
        ("a.mqxexample:8443", None),
        ("*.mq.example:8443", None),
        ("192.0.2.example", None),
        ("192.0.2.999", None),
        ("192.0.2.7.example", None),
    ],
)
async def test_what_a_wildcard_admits(fleet, target, url):
    found = fleet.find(target)
    assert (found and str(found.settings.url)) == url


async def test_only_so_many_allowed_targets_are_remembered(fleet, monkeypatch):
    monkeypatch.setattr(fleet_module, "MOST_UNLISTED", 2)
    first, second = fleet.find("192.0.2.1"), fleet.find("192.0.2.2")
    assert fleet.find("192.0.2.1") is first
    fleet.find("192.0.2.3")
    assert fleet.find("192.0.2.1") is first
    assert fleet.find("192.0.2.2") is not second
