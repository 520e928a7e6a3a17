"""The plugin's table of queues is a shortcut: without it the queues are read as ever."""

import json

import pytest

from tests.brokers.test_plugin_collector import install
from tests.faults.fixtures import depths, failed_collectors

# The table and the queue's own bean disagree, to show which was read.
IN_TABLE, IN_BEAN = {"orders": 7}, {"orders": 3}


@pytest.fixture
def plugin(classic):
    queue = classic.queue("orders", 3)
    row = {"Name": "orders"} | queue | {"QueueSize": 7, "FromTheFuture": 1}
    bean = install(classic, "")
    bean["Queues"] = json.dumps([list(row), list(row.values())])
    return bean


async def test_once_the_plugin_is_known_the_queues_come_from_it(plugin, exporter):
    assert [depths(await exporter.scrape()) for _ in range(3)] == [IN_BEAN, IN_TABLE, IN_TABLE]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda table: None,
        lambda table: {".error": True, "error_type": "java.lang.SecurityException"},
        lambda table: table[:-5],
        lambda table: "[]",
        lambda table: table.replace('"Paused"', '"Renamed"'),
        lambda table: table.replace('["orders", ', "["),
        lambda table: table.replace('"orders"', "null"),
        lambda table: table.replace('"FromTheFuture"', "[]"),
    ],
    ids=["null", "refused", "cut", "empty", "lacking", "short row", "nameless", "odd heading"],
)
async def test_an_unusable_table_costs_nothing_and_is_left_alone(plugin, classic, exporter, spoil):
    plugin["Queues"] = spoil(plugin["Queues"])
    for _ in range(4):
        metrics = await exporter.scrape()
        assert (depths(metrics), failed_collectors(metrics)) == (IN_BEAN, set())
    assert sum("Queues" in request.get("attribute", ()) for request in classic.requests) == 1


async def test_a_table_that_hangs_leaves_time_for_the_beans(plugin, server, exporter):
    await exporter.scrape()
    server.fail("hang", only='"Queues"')

    assert depths(await exporter.scrape(4)) == IN_BEAN


async def test_a_table_that_is_too_large_is_left_to_the_beans(plugin, server, reader):
    exporter = reader(server.address, max_reply_bytes=100_000)
    plugin["Queues"] += " " * 100_000

    assert [depths(await exporter.scrape()) for _ in range(2)] == [IN_BEAN, IN_BEAN]


async def test_no_table_is_asked_for_that_the_heap_cannot_spare(plugin, classic, exporter):
    plugin["Queues"] += " " * 800_000
    assert [depths(await exporter.scrape()) for _ in range(3)][-1] == IN_TABLE
    classic.fill_heap(0.89, size=128 << 20)

    assert depths(await exporter.scrape()) == IN_BEAN


async def test_switching_the_collector_off_stops_the_table_too(plugin, server, exporter, reader):
    await exporter.scrape()
    reloaded = reader(server.address, collectors={"plugin": False})
    reloaded.source.memory = exporter.source.memory

    assert depths(await reloaded.scrape()) == IN_BEAN


async def test_after_a_table_that_hangs_excluded_queues_stay_unread(
    plugin, classic, server, reader
):
    for number in range(300):
        classic.queue(f"q{number}")
    classic.queue("locked")
    exporter = reader(server.address, exclude="locked")
    assert [depths(await exporter.scrape())["orders"] for _ in range(2)] == [3, 7]
    server.fail("hang", only='"Queues"')
    classic.requests.clear()

    assert [len(depths(await exporter.scrape(6))) for _ in range(2)] == [301, 301]
    in_full = [r["mbean"] for r in classic.requests if "CacheEnabled" in r.get("attribute", ())]
    assert not any("*" in name or "locked" in name for name in in_full)
