import pytest

from amq_exporter.scrape.fleet import Fleet
from amq_exporter.settings import Settings
from tests.fake.brokers import FakeArtemis, FakeClassic
from tests.faults.fixtures import depths, reason


@pytest.fixture
def billing(classic, server):
    """A second broker on the same host, behind a proxy's prefix."""
    classic.queue("root")
    broker = server.brokers["/billing/api/jolokia/"] = FakeClassic()
    broker.queue("billing")


@pytest.mark.usefixtures("billing")
@pytest.mark.parametrize(
    ("path", "queue"),
    [
        *((path, "root") for path in ("", "/admin/", "/admin/queues.jsp", "/index.html")),
        *((f"/billing{path}", "billing") for path in ("", "/admin/queues.jsp", "/api/jolokia")),
    ],
)
async def test_a_path_leads_to_its_own_broker(server, reader, path, queue):
    assert depths(await reader(server.address + path).scrape()) == {queue: 0}


@pytest.mark.usefixtures("billing")
@pytest.mark.parametrize("path", ["/billing", "/billing/admin/", "/billing/api/jolokia"])
async def test_a_prefix_that_answers_404_never_gives_another_broker(server, reader, path):
    before = reader(server.address + path)
    await before.scrape()
    broker = server.brokers.pop("/billing/api/jolokia/")
    after = reader(server.address + path)

    assert [reason(await each.scrape()) for each in (before, after)] == ["not_found"] * 2
    server.brokers["/billing/api/jolokia/"] = broker
    assert [depths(await each.scrape()) for each in (before, after)] == [{"billing": 0}] * 2


async def test_a_prefix_that_looks_like_a_console_is_kept_once_it_has_answered(
    classic, server, reader
):
    server.brokers["/admin/api/jolokia/"] = FakeClassic()
    exporter = reader(f"{server.address}/admin")
    assert reason(await exporter.scrape()) is None
    del server.brokers["/admin/api/jolokia/"]
    assert reason(await exporter.scrape()) == "not_found"


async def test_a_broker_name_that_is_not_there(classic, server, reader):
    exporter = reader(server.address, broker_name="other")
    assert reason(await exporter.scrape()) == "no_broker"
    assert "found lab" in exporter.snapshot.failure.detail


@pytest.mark.parametrize("page", ["/console", "/console/artemis/artemisQueues", "/console/jolokia"])
async def test_a_path_that_was_given_is_the_only_one_read(classic, server, reader, page):
    exporter = reader(server.address + page)
    assert reason(await exporter.scrape()) == "not_found"
    assert (
        "/api/jolokia does answer, for the Classic broker lab" in exporter.snapshot.failure.detail
    )
    assert {request["type"] for request in classic.requests} == {"search"}

    own = server.brokers["/console/jolokia/"] = FakeClassic()
    own.queue("own")
    assert depths(await exporter.scrape()) == {"own": 0}


async def test_another_brokers_path_is_never_tried(classic, server):
    server.brokers = {"/console/jolokia/": FakeArtemis()}
    paths = {"old": "/api/jolokia", "new": "/console/jolokia"}
    brokers = [{"name": name, "url": server.url + path} for name, path in paths.items()]
    fleet = Fleet(Settings.model_validate({"brokers": brokers}))
    failures = {name: await failure(fleet, name) for name in paths}
    await fleet.close()

    assert failures == {"old": "not_found", "new": None}


async def failure(fleet, name):
    [snapshot] = await fleet.targets[name].read(30)
    return snapshot.failure and snapshot.failure.reason


async def test_a_refusal_at_a_path_that_was_not_given_is_no_refusal_of_the_login(
    classic, server, reader
):
    server.fail(401)
    exporter = reader(server.address + "/console/jolokia", password="another broker's")
    assert [reason(await exporter.scrape()) for _ in range(3)] == ["not_found"] * 3
