"""Named logins, names and groups for brokers that Prometheus has found."""

import base64
import html
import re

import pytest
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer
from pydantic import ValidationError

from amq_exporter.metrics.own import OwnMetrics
from amq_exporter.scrape import fleet as fleet_module
from amq_exporter.scrape.fleet import Fleet
from amq_exporter.settings import Settings
from amq_exporter.web.routes import Routes
from tests.fake.server import serve_classic
from tests.lab.exporter import Metrics
from tests.lab.processes import free_port


class Site:
    """One broker each for the default login, a named one and an anonymous one."""

    def __init__(self, own):
        self.plain, self.billing, self.open = (own(serve_classic()) for _ in range(3))
        billing = {"allow": self.billing.address, "username": "billing", "password": "b"}
        self.config = {
            "brokers": [],
            "username": "default",
            "password": "d",
            "probe": {
                "allow": self.plain.address,
                "logins": {"billing": billing, "open": {"allow": self.open.address}},
            },
        }
        self.fleet = Fleet(Settings.model_validate(self.config))
        app = web.Application()
        app.add_routes(Routes(self.fleet, OwnMetrics(dict)).table())
        self.client = TestClient(TestServer(app))

    async def probe(self, server, **query):
        return await self.client.get("/probe", params={"target": server.address, **query})

    async def page(self):
        return await (await self.client.get("/")).text()


@pytest.fixture
async def site(own):
    site = Site(own)
    async with site.client:
        yield site
    await site.fleet.close()


def logins(server):
    return {login and base64.b64decode(login.split()[1]).decode() for login in server.logins}


async def test_a_login_goes_only_to_its_own_hosts(site):
    for server, own in ((site.plain, ""), (site.billing, "billing"), (site.open, "open")):
        for login in ("", "billing", "open", "unknown"):
            assert (await site.probe(server, login=login)).status == (200 if login == own else 403)
    seen = [logins(server) for server in (site.plain, site.billing, site.open)]
    assert seen == [{"default:d"}, {"billing:b"}, {None}]


async def test_a_reload_that_withdraws_a_login_withdraws_its_brokers(site):
    await site.probe(site.billing, login="billing")
    await site.probe(site.plain)
    del site.config["probe"]["logins"]["billing"]
    site.fleet.reconfigure(Settings.model_validate(site.config))
    assert (await site.probe(site.billing, login="billing")).status == 403
    assert re.findall("<h2>(.*)</h2>", await site.page()) == [site.plain.address]


async def test_a_name_and_a_group_reach_the_metrics_and_the_page(site, monkeypatch):
    name = '<b>"shop"/mq-0'
    response = await site.probe(site.billing, login="billing", name=name, ha_group="a&b")
    metrics = Metrics(await response.text())
    assert {sample.labels["broker"] for sample in metrics.samples} == {name}
    assert metrics.get("activemq_broker_ha_info", ha_group="a&b", member=name) == 1

    page = await site.page()
    assert name not in page
    assert f"<h2>{name}</h2>" in html.unescape(page)
    assert f"discovered at {site.billing.url} · Classic 6.3.3 · group a&amp;b" in page
    again = await site.client.get("/" + html.unescape(re.search('href="(probe.*?)"', page)[1]))
    assert Metrics(await again.text()).get("activemq_broker_ha_info", member=name) == 1

    unnamed = Metrics(await (await site.probe(site.billing, login="billing")).text())
    assert unnamed.by("broker", "activemq_up") == {site.billing.address: 1}
    assert not unnamed.select("activemq_broker_ha_info")
    monkeypatch.setattr(fleet_module, "SHOWN_SECONDS", 0)
    assert "<h2>" not in await site.page()


async def test_another_name_does_not_end_the_wait_after_a_refused_login(site):
    asked = []
    site.plain.fault = lambda text: asked.append(text) or 401
    for name in "abc":
        metrics = Metrics(await (await site.probe(site.plain, name=name, ha_group=name)).text())
        assert metrics.get("activemq_scrape_error", broker=name, reason="unauthorized") == 1
        assert metrics.get("activemq_broker_ha_info", ha_group=name) == 1
    assert len(asked) == 1


async def test_a_broker_that_has_left_discovery_is_forgotten(site, monkeypatch):
    old = site.fleet.find(site.plain.address)
    assert site.fleet.find(site.plain.address) is old
    monkeypatch.setattr(fleet_module, "KEPT_SECONDS", 0)
    current = site.fleet.find(site.open.address, "open")
    assert [target for *_, target in site.fleet.discovered()] == [current]
    assert site.fleet.find(site.plain.address) is not old


@pytest.mark.parametrize(("group", "level"), [("orders", "info"), ("", "error")])
async def test_a_closed_port_is_no_error_in_a_failover_group(site, logs, group, level):
    address = site.config["probe"]["allow"] = f"127.0.0.1:{free_port()}"
    site.fleet.reconfigure(Settings.model_validate(site.config))
    await site.client.get("/probe", params={"target": address, "ha_group": group})
    assert [(log["reason"], log["log_level"]) for log in logs] == [("connection_refused", level)]


async def test_a_bad_parameter_is_refused(site):
    for query in ("name=a&name=b", "ha_group=a%0Ab", "name=" + "a" * 321):
        assert (await site.client.get(f"/probe?target={site.plain.address}&{query}")).status == 400
    assert not site.plain.connections


def test_a_login_that_cannot_work_is_named():
    def settings(**login):
        return Settings.model_validate({"probe": {"logins": {"a": login}}})

    with pytest.raises(ValidationError, match="both a username and a password"):
        settings(allow="mq", username="me")
    with pytest.raises(ValidationError, match=r"logins\.a\.allow"):
        settings(username="me", password="secret")
    with pytest.raises(ValidationError, match="is a CIDR range"):
        settings(allow="192.0.2.0/24")
