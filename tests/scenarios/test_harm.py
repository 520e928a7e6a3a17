"""A watched broker behaves as an unwatched one, where a browse is seen to hurt it."""

import json

import pytest

from tests.diagnosis.commands import Check
from tests.faults.proxy import Proxy
from tests.lab.processes import wait_until
from tests.reviewed import unreviewed
from tests.scenarios import harm

classic = pytest.mark.brokers("classic")
EXPIRING = """<policyEntry queue=">" expireMessagesPeriod="0"><deadLetterStrategy>
  <individualDeadLetterStrategy queuePrefix="DLQ." expiration="2000"/>
  </deadLetterStrategy></policyEntry>"""


@classic
def test_check_expires_no_dead_letter(lab):
    broker = lab.broker(policies=EXPIRING)
    dlqs = [broker.queue_mbean(f"DLQ.{name}") for name in ("paused", "unswept")]
    for name in ("paused", "unswept"):
        broker.dead_letter(name, 5)
    wait_until(lambda: [broker.read(dlq, "QueueSize") for dlq in dlqs] == [5, 5], "dead letters")
    broker.execute(dlqs[0], "pause")
    # The first run lasts as long as the dead letters may live.
    flags = f"--broker.url={broker.address}", "--interval=2"

    plain = Check(*flags)
    without_file = Check(*flags, "--browse")
    with_file = Check(*flags, "--browse", f"--broker.config-file={broker.config_file}")

    assert [broker.read(dlq, "QueueSize") for dlq in dlqs] == [5, 5]
    assert "came from paused (5)" in plain.findings.one("dead_letters", "DLQ.paused")["evidence"]
    assert "skipped DLQ.paused: a browse could expire" in without_file.output
    assert "skipped DLQ.unswept: only the broker's file" in without_file.output
    assert "a browse could expire" in with_file.output
    for name in ("DLQ.paused", "DLQ.unswept"):
        harm.browse(broker, name)
    assert [broker.read(dlq, "QueueSize") for dlq in dlqs] == [0, 0]


@pytest.mark.heavy
def test_fast_text_messages_arrive_intact(lab, broker):
    scrape, traffic = lab.exporter(broker).scrape, harm.FastTraffic(broker)

    for _ in range(15):
        assert scrape().get("activemq_up") == 1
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
    watched = harm.place_of_the_urgent_message(broker, "watched", lab.exporter(broker).scrape)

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

    for name in names:
        harm.browse(broker, name)
    assert broker.read(broker.mbean, attribute) >= 70


@pytest.mark.every_release
def test_a_scrape_and_check_ask_only_for_what_has_been_reviewed(lab, broker):
    broker.send("idle", 3)
    broker.send("held")
    broker.consumer("held").receive(then="hold")
    broker.send("ticks", count=400, size=100_000, persistent=False)
    broker.consumer("ticks", prefetch=0)
    broker.dead_letter("orders")
    broker.consumer("prices", "topic", durable="ticker", client_id="shop")
    broker.producer("prices", "topic").send()
    broker.consumer("", "temporary")

    proxy = lab.own(Proxy(broker))
    exporter = lab.exporter(proxy)
    assert [exporter.scrape().get("activemq_up") for _ in range(3)] == [1] * 3
    assert Check(f"--broker.url={proxy.address}", "--interval=1").failed == []

    sent = [item for request in proxy.requests for item in json.loads(request.body)]
    assert unreviewed(sent, lab.flavor) == set()
