"""Reading the Artemis plugin, against the fake."""

from tests.brokers.test_plugin_collector import REDELIVERED, install
from tests.faults.fixtures import failed_collectors

COMPLETED, DEAD = "activemq_queue_acknowledged_total", "activemq_queue_dead_lettered_total"


async def test_without_it_its_counts_are_absent_and_nothing_fails(artemis, exporter):
    artemis.queue("orders", MessagesAcknowledged=9)
    metrics = await exporter.scrape()

    assert [metrics.get(name, "orders") for name in (REDELIVERED, COMPLETED)] == [None, 9]
    assert metrics.get("activemq_queue_purged_total", "orders") is None
    assert failed_collectors(metrics) == set()


async def test_a_failed_read_brings_back_no_count_that_the_plugin_has_corrected(artemis, exporter):
    artemis.queue("moved", MessagesAcknowledged=9, MessagesKilled=4)
    artemis.queue("plain", MessagesAcknowledged=5)
    bean = install(artemis, "queue=moved&completed=2&moved=7&purged=4\n")
    read = await exporter.scrape()
    bean["Destinations"] = None
    unread = await exporter.scrape()

    assert read.by("destination", COMPLETED) == {"DLQ": 0, "moved": 2, "plain": 5}
    assert read.get(DEAD, "moved") == 0
    assert unread.by("destination", COMPLETED) == {"DLQ": 0, "plain": 5}
    assert unread.get(DEAD, "moved") is None
    assert failed_collectors(unread) == {"plugin", "dead-letters"}
