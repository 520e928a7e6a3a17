"""What a large broker is spared changes nothing that is exported.

An exporter's first scrape takes no shortcut, so a new one gives the truth to compare with.
"""

import json

import pytest

from amq_exporter.brokers import memory, two_passes
from amq_exporter.brokers.classic import rare_beans
from tests.faults.fixtures import depths, failed_collectors
from tests.faults.proxy import Proxy
from tests.lab.artemis import anycast_queues
from tests.lab.classic import NO_SWEEP, WITH_COUNTERS
from tests.reviewed import unreviewed

NAMES = [f"app.{number}" for number in range(40)]
SUBJECTS = ("queue_", "topic_", "address_", "durable_", "temporary_", "destinations_", "store_")
# These come from what an exporter remembers, or from the clock.
HISTORIC = ("_age_", "_cause_", "_recent_", "_stuck_", "_store_read", "_store_write", "_store_size")


@pytest.fixture(autouse=True)
def forty_queues_are_many(monkeypatch):
    monkeypatch.setattr(memory, "LARGE_QUEUES", len(NAMES))
    monkeypatch.setattr(two_passes, "FEW_BEANS", len(NAMES))
    monkeypatch.setattr(rare_beans, "_COST_BY_NAME", 1)


def figures(metrics):
    assert (metrics.get("activemq_up"), failed_collectors(metrics)) == (1, set())
    # On Artemis, dead letters are told from other killed messages by their history.
    artemis = metrics.select("activemq_broker_info", flavor="artemis")
    historic = (*HISTORIC, "_dead_letter") if artemis else HISTORIC
    return {
        (sample.name, *sorted(sample.labels.items())): sample.value
        for sample in metrics.samples
        if sample.name.removeprefix("activemq_").startswith(SUBJECTS)
        and not any(part in sample.name for part in historic)
        and "member" not in sample.labels
    }


class Comparison:
    def __init__(self, lab, broker, reader):
        self._proxy, self._flavor = lab.own(Proxy(broker)), lab.flavor
        self._seasoned = reader(self._proxy.address, name="mq")
        self._new = lambda: reader(broker.address, name="mq")

    async def scrape(self):
        """The seasoned exporter's scrape, at a moment when the broker stood still around it."""
        after = figures(await self._new().scrape())
        for _ in range(100):
            self._proxy.requests.clear()
            metrics = await self._seasoned.scrape()
            before, after = after, figures(await self._new().scrape())
            if before == after:
                break
        assert figures(metrics) == after
        self.asked = [item for each in self._proxy.requests for item in json.loads(each.body)]
        assert unreviewed(self.asked, self._flavor) == set()
        return metrics

    def patterns(self):
        """For each that goes through the broker's beans, the number of its attributes."""
        return sorted(
            len(item.get("attribute", ()))
            for item in self.asked
            if "*" in item["mbean"] and item["mbean"].startswith("org.apache")
        )

    async def least_patterns(self):
        """Some searches come round now and then."""
        found = []
        for _ in range(4):
            await self.scrape()
            found.append(self.patterns())
        return min(found, key=len)


def application_life(broker):
    """Stops after each thing that a shortcut could miss."""
    broker.send("app.1", 3)
    yield
    broker.consume("app.1", 3)
    yield
    broker.send("app.2", 2)
    broker.consume("app.2", 2)
    yield
    broker.dead_letter("app.3")
    yield
    with broker.consumer("app.4") as holder, broker.producer("app.4") as producer:
        yield
        producer.send(2)
        holder.receive(then="hold")
        yield
    yield
    broker.purge("app.4")
    yield
    broker.reset_statistics("app.2")
    yield
    with broker.consumer("prices", "topic", durable="ticker", client_id="shop"):
        yield
    broker.send("prices", 2, "topic")
    yield
    with broker.consumer("news", "topic"), broker.consumer("", "temporary"):
        yield
    broker.send("news", 1, "topic")
    broker.send("newcomer")
    yield


async def follow(lab, broker, reader):
    """Gives the patterns of a scrape of the broker at rest."""
    comparison = Comparison(lab, broker, reader)
    at_rest = await comparison.least_patterns()
    for _ in application_life(broker):
        metrics = await comparison.scrape()
    assert depths(metrics)["newcomer"] == 1
    assert metrics.get("activemq_queue_dead_lettered_total", "app.3") == 1
    assert metrics.get("activemq_durable_subscription_pending_messages", "prices") == 2
    return at_rest


def classic(lab, **xml):
    broker = lab.broker(policies=NO_SWEEP, **xml)
    broker.create_queues(NAMES)
    return broker


@pytest.mark.brokers("classic")
async def test_classic_is_gone_through_once(lab, reader):
    assert await follow(lab, classic(lab), reader) == [4]


@pytest.mark.brokers("classic")
@pytest.mark.heavy
async def test_classic_with_the_plugin_is_not_gone_through(lab, reader):
    assert await follow(lab, classic(lab, plugins=WITH_COUNTERS), reader) == []


@pytest.mark.brokers("artemis")
async def test_artemis_has_two_narrow_passes(lab, reader):
    assert await follow(lab, lab.broker(addresses=anycast_queues(NAMES)), reader) == [2, 3]


@pytest.mark.brokers("classic")
async def test_the_plugins_table_has_the_queues_that_jmx_shows(lab, reader):
    hiding = 'suppressMBean="destinationName=hidden"'
    broker = classic(lab, plugins=WITH_COUNTERS, management=hiding)
    odd = ["a:b", 'say "hi"', "back\\slash", "tab\there", "Ünï 队列 🐇", "x=y&z"]
    broker.create_queues(["hidden"])
    for depth, name in enumerate(odd, 1):
        broker.send(name, depth, persistent=depth % 2 == 0, size=100 * depth)
    broker.execute(broker.queue_mbean("app.1"), "pause")
    comparison = Comparison(lab, broker, reader)

    assert await comparison.least_patterns() == []
    assert set(depths(await comparison.scrape())) == {*NAMES, *odd}

    # It gets no MBean, because a:b has that name already.
    broker.send("a_b", 9)
    assert set(depths(await comparison.scrape())) == {*NAMES, *odd}
