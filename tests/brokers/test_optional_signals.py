"""A refusal of anything but the first release's requests is a missing signal, and fails nothing."""

import pytest

from tests.fake.agent import ForbiddenError
from tests.faults.fixtures import failed_collectors

SCHEDULER = "org.apache.activemq:type=Broker,brokerName=lab,service=JobScheduler,name=JMS"
LATER = "2030-01-01 00:00:00"


def forbidden(*_):
    raise ForbiddenError


async def test_refused_operations_on_artemis(artemis, exporter):
    acceptor = {"Parameters": {"port": "61616", "connectionsAllowed": "5"}}
    artemis.add(f'{artemis.mbean},component=acceptors,name="core"', acceptor)
    artemis.operations |= dict.fromkeys(["listPreparedTransactions", "listConnections"], forbidden)

    metrics = await exporter.scrape()

    assert failed_collectors(metrics) == set()
    missing = metrics.by("signal", "activemq_signal_missing")
    assert missing.keys() == {"XA transactions", "connection limits"}
    assert metrics.get("activemq_xa_transactions") is None


@pytest.fixture
def scheduler(classic):
    classic.bean["JMSJobScheduler"] = {"objectName": SCHEDULER}
    return classic.add(SCHEDULER, {"NextScheduleTime": LATER, "ScheduledMessageCount": 7})


def counts_asked_for(classic):
    return sum("ScheduledMessageCount" in each.get("attribute", ()) for each in classic.requests)


async def test_a_scheduler_of_unknown_size_is_never_counted(classic, scheduler, exporter):
    metrics = await exporter.scrape()

    assert counts_asked_for(classic) == 0
    assert metrics.get("activemq_signal_missing", signal="scheduled messages") == 1


async def test_a_count_that_cannot_be_measured_is_not_repeated(classic, scheduler, exporter):
    scheduler["NextScheduleTime"] = "1969-12-31 23:59:59"
    counts = [(await exporter.scrape()).get("activemq_broker_scheduled_messages")]
    scheduler["NextScheduleTime"] = LATER
    for _ in range(2):
        counts.append((await exporter.scrape()).get("activemq_broker_scheduled_messages"))

    assert (counts, counts_asked_for(classic)) == ([0, 7, None], 1)
