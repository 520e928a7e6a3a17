import pytest

from tests.fake.brokers import FakeClassic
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
        *(
            (path, "root")
            for path in ("", "/jolokia", "/admin/", "/admin/queues.jsp", "/index.html")
        ),
        *((path, "root") for path in ("/console", "/console/artemis/artemisQueues", "/hawtio")),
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


async def test_a_path_that_was_given_is_returned_to(classic, server, reader):
    classic.queue("own")
    server.brokers["/console/jolokia/"] = FakeClassic()
    exporter = reader(f"{server.address}/api/jolokia")
    del server.brokers["/api/jolokia/"]
    await exporter.scrape()
    server.brokers["/api/jolokia/"] = classic
    assert depths(await exporter.scrape()) == {"own": 0}
