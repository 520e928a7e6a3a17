"""The Artemis plugin forgets what has gone, and its tables are what the MBeans say."""

import pytest

from tests.lab import stomp
from tests.lab.artemis import WITH_COUNTERS, anycast_queues
from tests.lab.processes import wait_until
from tests.lab.watch import Alert
from tests.plugin.artemis_cases import with_fitting_clients
from tests.plugin.test_safety import heap
from tests.scenarios.test_shortcuts import NAMES, Comparison, follow, forty_queues_are_many

__all__ = ["forty_queues_are_many"]
pytestmark = [pytest.mark.brokers("artemis"), pytest.mark.heavy]

MOST_REMEMBERED = 40_000
CYCLES = 25
ODD = {"odd.a:b,c=d", 'odd.say "hi"', "odd.back\\slash", "odd.Ünï 队列 🐇"}
RINGS = '<address-setting match="odd.#"><default-ring-size>9</default-ring-size></address-setting>'
LOSSY = """<address-setting match="drop"><max-size-bytes>100K</max-size-bytes>
  <address-full-policy>DROP</address-full-policy></address-setting>
<address-setting match="no_dlq.*"><dead-letter-address>nowhere</dead-letter-address>
</address-setting>"""


def churn(broker, batch):
    """Queues, topics and connections, with something counted for each."""
    for name in (f"churn.{batch}.{number}" for number in range(CYCLES)):
        for protocol in ("core", "openwire"):
            with broker.speaking(protocol).producer(name) as unaware:
                unaware.send(2, persistent=False)
        stomp.work(broker.port, name)
        with broker.consumer(f"{name}.topic", "topic") as subscriber:
            broker.send(f"{name}.topic", kind="topic")
            subscriber.receive(2, then="rollback")
        with broker.consumer(name) as outliving:
            outliving.receive(2, then="rollback")
            for address in (name, f"{name}.topic"):
                remove = "deleteAddress(java.lang.String,boolean)"
                broker.execute(broker.mbean, remove, address, True)
    wait_until(lambda: not broker.read(broker.mbean, "ConnectionCount"), "all to leave")


@pytest.mark.xml(plugins=WITH_COUNTERS, memory="256M")
def test_churn_and_a_stop_leave_nothing_behind(broker):
    number = MOST_REMEMBERED + 5000
    with broker.producer("many", sync=False) as producer:
        producer.send(number, size=4, persistent=False)
    for _ in range(2):
        with broker.consumer("many") as consumer:
            consumer.receive(number, then="hold")
    plugin = f"{broker.mbean},service=AmqExporter"
    assert f"redelivered={number}" in broker.read(plugin, "Destinations")
    broker.execute(broker.mbean, "deleteAddress(java.lang.String,boolean)", "many", True)

    heaps = []
    for batch in range(2):
        churn(broker, batch)
        report = broker.read(plugin, ["Destinations", "Errors"])
        assert report == {"Destinations": "", "Errors": 0}
        heaps.append(heap(broker).plugin_objects)

    for objects in heaps:
        for kind in ("Key", "Seen"):
            assert 0 < objects.pop(f"RecentRetries${kind}") <= MOST_REMEMBERED
        # There is one for each of the broker's threads.
        assert objects.pop("Routes$Latest") < 100
        assert set(objects.values()) == {1}, objects

    broker.execute(broker.mbean, "forceFailover")
    search = {"type": "search", "mbean": "*:service=AmqExporter,*"}
    wait_until(lambda: not broker.jolokia(**search), "the MBean to go with its broker")


@pytest.mark.brokers("artemis", "artemis-2.18")
async def test_its_tables_are_what_the_beans_say(lab, reader):
    broker = lab.broker(
        plugins=WITH_COUNTERS, addresses=anycast_queues(NAMES), address_settings=RINGS
    )
    broker = with_fitting_clients(lab, broker)
    assert await follow(lab, broker, reader) == []

    comparison = Comparison(lab, broker, reader)
    assert await comparison.least_patterns() == []
    for name in ODD:
        broker.send(name)
    # Only a read of a queue's own MBean, by a name made from the table, shows that it is a ring.
    rings = (await comparison.scrape()).by("destination", "activemq_queue_replaced_total")
    assert rings.keys() == ODD


@pytest.mark.xml(plugins=WITH_COUNTERS, address_settings=LOSSY)
def test_losses_alert_and_a_purge_does_not(lab, broker, check):
    watch = lab.watch(lab.exporter(broker))
    broker.send("drop", 100, size=2000)
    broker.purge("drop")
    broker.dead_letter("no_dlq.failing", 2)
    broker.send("no_dlq.purged", 50)
    broker.consume("no_dlq.purged", 3, then="rollback")
    broker.purge("no_dlq.purged")
    watch.minutes(5)

    assert watch.fired() == {Alert("ActiveMQMessagesLost", n) for n in ("drop", "no_dlq.failing")}
    findings = check()
    assert (
        "dropped by a full address" in findings.one("messages_vanished_earlier", "drop")["evidence"]
    )
    assert "redeliveries" not in findings.subjects("signal_missing")
