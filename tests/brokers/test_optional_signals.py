"""A refusal of anything but the first release's requests is a missing signal, and fails nothing."""

import pytest

from tests.fake.agent import ForbiddenError, NullPointerError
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


async def test_a_consumer_that_closes_while_it_is_listed_fails_nothing(artemis, exporter):
    artemis.queue("orders", MessageCount=1, MessagesAdded=1, ConsumerCount=1)
    listing, calls = artemis.operations["listConsumers"], []

    def throws_once(*arguments):
        calls.append(arguments)
        if len(calls) == 1:
            raise NullPointerError
        return listing(*arguments)

    artemis.operations["listConsumers"] = throws_once

    assert failed_collectors(await exporter.scrape()) == set()
    assert len(calls) == 2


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


@pytest.mark.parametrize("limit", [0, 50 << 30])
async def test_a_scheduler_that_can_grow_unseen_is_never_counted(
    classic, scheduler, exporter, limit
):
    classic.bean.update(JobSchedulerStoreLimit=limit, JobSchedulerStorePercentUsage=0)
    scheduler["NextScheduleTime"] = "1969-12-31 23:59:59"
    await exporter.scrape()
    scheduler["NextScheduleTime"] = LATER
    metrics = await exporter.scrape()

    assert counts_asked_for(classic) == 0
    assert metrics.get("activemq_signal_missing", signal="scheduled messages") == 1


async def test_a_count_that_cannot_be_measured_is_not_repeated(classic, scheduler, exporter):
    classic.bean.update(JobSchedulerStoreLimit=2 << 30, JobSchedulerStorePercentUsage=0)
    scheduler["NextScheduleTime"] = "1969-12-31 23:59:59"
    counts = [(await exporter.scrape()).get("activemq_broker_scheduled_messages")]
    scheduler["NextScheduleTime"] = LATER
    for _ in range(2):
        counts.append((await exporter.scrape()).get("activemq_broker_scheduled_messages"))

    assert (counts, counts_asked_for(classic)) == ([0, 7, None], 1)


async def test_a_burst_that_shows_in_the_store_is_not_counted(classic, scheduler, exporter):
    classic.bean.update(JobSchedulerStoreLimit=2 << 30, JobSchedulerStorePercentUsage=0)
    scheduler["NextScheduleTime"] = "1969-12-31 23:59:59"
    await exporter.scrape()
    classic.bean["JobSchedulerStorePercentUsage"] = 10
    scheduler["NextScheduleTime"] = LATER
    await exporter.scrape()

    assert counts_asked_for(classic) == 0


async def test_small_files_let_a_scheduler_be_counted(scheduler, server, reader, tmp_path):
    (tmp_path / "lab/scheduler").mkdir(parents=True)
    metrics = await reader(server.address, data_directory=str(tmp_path)).scrape()

    assert metrics.get("activemq_broker_scheduled_messages") == 7


async def test_files_of_an_empty_scheduler_are_no_growth(scheduler, server, reader, tmp_path):
    (tmp_path / "lab/scheduler").mkdir(parents=True)
    with (tmp_path / "lab/scheduler/db-1.log").open("wb") as journal:
        journal.truncate(100 << 20)
    exporter = reader(server.address, data_directory=str(tmp_path))
    scheduler["NextScheduleTime"] = "1969-12-31 23:59:59"
    await exporter.scrape()
    scheduler["NextScheduleTime"] = LATER

    assert (await exporter.scrape()).get("activemq_broker_scheduled_messages") == 7


@pytest.mark.parametrize(("sends", "listings"), [(100, 3), (100_000, 2)])
async def test_large_transactions_are_listed_less_often(classic, exporter, sends, listings):
    classic.store["Transactions"] = f"[;XID:[1,a];type: QUEUE\nname: orders\n+{sends},-0;]"
    for _ in range(3):
        metrics = await exporter.scrape()

    assert metrics.get("activemq_xa_transaction_age_seconds") > 0
    assert sum("Transactions" in each.get("attribute", ()) for each in classic.requests) == listings
