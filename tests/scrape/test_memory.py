"""What is remembered outlives failed reads and reloads, and ends with the broker's run."""

import time

import pytest

from amq_exporter.scrape.fleet import Fleet
from amq_exporter.settings import Settings


@pytest.fixture(params=["configured", "allowed"])
async def served(request, classic, server):
    """A topic has discarded 500 messages for a subscriber that has left."""

    def settings(**more):
        listed = {"brokers": [server.address]}
        allowed = {"brokers": [], "probe": {"allow": [server.address]}}
        return Settings.model_validate(
            (listed if request.param == "configured" else allowed) | more
        )

    class Served:
        fleet = Fleet(settings())

        def reload(self, **more):
            self.fleet.reconfigure(settings(**more))

        async def discarded(self):
            (snapshot,) = await self.fleet.find(server.address).read(30)
            return [topic.discarded for topic in snapshot.topics]

    classic.topic("prices")
    subscriber = classic.consumer("prices", "Topic", DiscardedCount=500)
    served = Served()
    assert await served.discarded() == [500]
    classic.remove(subscriber)
    yield served
    await served.fleet.close()


@pytest.mark.parametrize("failing", ["", "Topic,destinationName=*", "ForwardCount", "Discarded"])
async def test_a_failed_read(served, server, failing):
    server.fail(500, only=failing)
    assert await served.discarded() in ([], [None])
    server.heal()
    assert await served.discarded() == [500]


async def test_a_topic_that_is_missing_from_one_answer(served, classic):
    classic.topic("other")
    classic.remove(next(bean for bean in classic.beans.values() if bean.get("Name") == "prices"))
    assert await served.discarded() == [0]
    classic.topic("prices")
    assert await served.discarded() == [0, 500]


@pytest.mark.parametrize(
    "change",
    [{"thresholds": {"heap_ratio": 0.5}}, {"scrape": {"max_requests": 7}}, {"exclude": "x"}, {}],
    ids=str,
)
async def test_a_reload(served, change):
    served.reload(**change)
    assert await served.discarded() == [500]


@pytest.mark.parametrize("uptime", [1, 1e6], ids=["restart", "failover to an older broker"])
async def test_another_run_of_the_broker_starts_afresh(served, classic, uptime):
    classic.started_at = time.monotonic() - uptime
    assert await served.discarded() == [0]


async def test_cached_queues_follow_new_settings(served, classic, server):
    for number in range(250):
        classic.queue(f"q{number}")
    await served.discarded()
    served.reload(dlq_patterns="q.*")
    (snapshot,) = await served.fleet.find(server.address).read(30)
    assert [queue.dlq for queue in snapshot.queues] == [True] * 250
