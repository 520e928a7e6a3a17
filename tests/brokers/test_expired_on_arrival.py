"""Without the plugin, the advisory topic for expiry tells of messages that arrive expired."""

import pytest

from tests.brokers.test_plugin_collector import install

ON_ARRIVAL = "activemq_queue_expired_on_arrival_total"


# Each read is the queue's own count of expired messages, and the topic's, or None without a topic.
@pytest.mark.parametrize(
    ("reads", "expected"),
    [
        pytest.param([(0, None), (0, 50), (0, 50)], 50, id="all arrive expired"),
        pytest.param([(0, None), (10, 60), (20, 70), (20, 70)], 50, id="beside others"),
        pytest.param([(0, None), (5, 9), (9, 14), (14, 14)], None, id="the topic is read later"),
        pytest.param([(0, 30), (0, 30), (0, 30)], None, id="of an earlier queue"),
        pytest.param([(30, 30), (0, 30), (0, 30), (0, 30)], None, id="the queue is reset"),
        pytest.param([(0, None), (9, 16), (9, 16), (0, 16), (0, 19), (0, 19)], 3, id="and goes on"),
    ],
)
async def test_only_an_excess_that_is_certain_counts(classic, exporter, reads, expected):
    classic.topic("ActiveMQ.Advisory.MasterBroker")
    for own, advised in reads:
        classic.queue("quotes", ExpiredCount=own)
        if advised is not None:
            classic.topic("ActiveMQ.Advisory.Expired.Queue.quotes", EnqueueCount=advised)
        metrics = await exporter.scrape()

    assert metrics.get(ON_ARRIVAL, "quotes") == expected


@pytest.mark.parametrize("report", ["", "&expired_on_arrival=50"], ids=["older jar", "newer jar"])
async def test_the_topic_serves_until_a_plugin_shows_that_it_counts(classic, exporter, report):
    bean = install(classic, "")
    classic.topic("ActiveMQ.Advisory.MasterBroker")
    classic.queue("quotes", ExpiredCount=0)
    await exporter.scrape()
    classic.topic("ActiveMQ.Advisory.Expired.Queue.quotes", EnqueueCount=50)
    for figures in ("", report, report):
        bean["Destinations"] = f"queue=quotes&completed=1{figures}\n"
        metrics = await exporter.scrape()

    assert metrics.get(ON_ARRIVAL, "quotes") == 50


async def test_the_plugin_s_count_outlasts_a_failed_read_and_not_a_reset(classic, exporter):
    bean, seen = install(classic, ""), []
    for own, counted in ((9, 50), (9, "unreadable"), (0, 50), (0, 53)):
        classic.queue("quotes", ExpiredCount=own)
        bean["Destinations"] = f"queue=quotes&expired_on_arrival={counted}\n"
        seen.append((await exporter.scrape()).get(ON_ARRIVAL, "quotes"))

    assert seen == [50, 50, None, 3]
