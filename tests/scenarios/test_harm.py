"""A watched broker behaves as an unwatched one, where a browse is seen to hurt it."""

import json

import pytest

from tests.faults.proxy import Proxy
from tests.lab.processes import wait_until
from tests.reviewed import unreviewed
from tests.scenarios import harm

classic = pytest.mark.brokers("classic")
# Only a queue without a whole age from counters is browsed.
BROWSING = ["--collector.browse", "--no-collector.age", "--collector.settings-max-age=0"]


def both_exporters(lab, broker):
    """Scrapes with the defaults, then with browsing on."""
    exporters = lab.exporter(broker), lab.exporter(broker, flags=BROWSING)
    return lambda: [exporter.scrape() for exporter in exporters]


@pytest.mark.heavy
def test_fast_text_messages_arrive_intact(lab, broker):
    scrape, traffic = both_exporters(lab, broker), harm.FastTraffic(broker)

    for _ in range(15):
        assert [metrics.get("activemq_up") for metrics in scrape()] == [1, 1]
    wait_until(lambda: traffic.received() > 10_000 or traffic.damage(), "traffic")

    assert traffic.damage() == {}


@classic
@pytest.mark.by_chance
def test_a_browse_in_a_loop_damages_them(broker):
    traffic = harm.FastTraffic(broker)
    wait_until(traffic.received, "traffic")

    def browse_and_look():
        harm.browse(broker, "fast")
        return traffic.damage()

    assert wait_until(browse_and_look, "damage", timeout=280, interval=0)


@pytest.mark.heavy
def test_an_urgent_message_stays_first(lab):
    broker = lab.broker(**harm.PRIORITIES[lab.flavor])

    unwatched = harm.place_of_the_urgent_message(broker, "unwatched", lambda: None)
    watched = harm.place_of_the_urgent_message(broker, "watched", both_exporters(lab, broker))

    assert (unwatched, watched) == (1, 1)
    if lab.flavor == "classic":
        browsed = harm.place_of_the_urgent_message(broker, "b", lambda: harm.browse(broker, "b"))
        assert browsed > 100


@pytest.mark.heavy
def test_idle_backlogs_stay_on_disk(lab):
    broker, names = harm.restart_with_idle_backlogs(lab)
    attribute = "MemoryPercentUsage" if lab.flavor == "classic" else "AddressMemoryUsage"
    unwatched = broker.read(broker.mbean, attribute)

    exporter = lab.exporter(broker)
    for _ in range(5):
        ages = exporter.scrape().by("destination", "activemq_queue_oldest_message_age_seconds")
    assert set(ages) == set(names)
    assert broker.read(broker.mbean, attribute) == unwatched
    assert harm.passes_through(broker) == 1000
    if lab.flavor == "artemis":
        return

    # Each exporter has a budget, and all of them together stop at the broker's own figure.
    used = []
    for _ in range(8):
        browsing = lab.exporter(broker, flags=BROWSING)
        for _ in range(2):
            browsing.scrape()
        browsing.kill()
        used.append(broker.read(broker.mbean, attribute))
    assert unwatched == 0 < used[0] <= 100 * 4 / 64
    assert used[-1] == used[-2] <= 30
    assert harm.passes_through(broker) == 1000

    for name in names:
        harm.browse(broker, name)
    assert broker.read(broker.mbean, attribute) >= 70


def test_a_default_scrape_asks_only_for_what_has_been_reviewed(lab, broker):
    broker.send("idle", 3)
    broker.send("held")
    broker.consumer("held").receive(then="hold")
    broker.send("ticks", count=400, size=100_000, persistent=False)
    broker.consumer("ticks", prefetch=0)
    broker.dead_letter("orders")
    broker.consumer("prices", "topic", durable="ticker", client_id="shop")
    broker.producer("prices", "topic").send()
    broker.consumer("", "temporary")

    def sent_by(flags):
        proxy = lab.own(Proxy(broker))
        exporter = lab.exporter(proxy, flags=flags)
        assert [exporter.scrape().get("activemq_up") for _ in range(3)] == [1] * 3
        return [item for request in proxy.requests for item in json.loads(request.body)]

    assert unreviewed(sent_by([]), lab.flavor) == set()
    browse = {"classic": "browse()", "artemis": "FirstMessageTimestamp"}[lab.flavor]
    assert unreviewed(sent_by(BROWSING), lab.flavor) == {browse}
