"""Which requests to a distant agent travel together, and what one of them can cost the others."""

import asyncio

import pytest

from amq_exporter.jolokia.batching import Batching
from amq_exporter.jolokia.client import Reply
from amq_exporter.jolokia.errors import JolokiaError, Reason


class Agent:
    """In the client's place. A request is one letter, and its answer the capital."""

    is_distant, round_trip = True, 0.3

    def __init__(self):
        self.sent, self.slow, self.large, self.failing = [], "", "", ""
        self.hanging, self.hung, self.freed = "", asyncio.Event(), asyncio.Event()

    async def until_free(self):
        pass

    async def post(self, payload):
        return (await self.exchange(payload)).items

    async def exchange(self, payload):
        self.sent.append("".join(payload))
        if self.hanging in payload:
            self.hung.set()
            await self.freed.wait()
        if self.failing in payload:
            raise JolokiaError(Reason.HTTP_ERROR, "HTTP 500")
        size, seconds = 1 << 20 if self.large in payload else 100, 9 if self.slow in payload else 0
        return Reply([each.upper() for each in payload], size, seconds)


@pytest.fixture
def agent():
    return Agent()


@pytest.fixture
def ask(agent):
    batching = Batching(agent)

    async def ask(*bulks):
        agent.sent.clear()
        posts = (batching.post(list(bulk)) for bulk in bulks)
        return await asyncio.gather(*posts, return_exceptions=True)

    return ask


async def test_requests_join_once_they_have_been_small_and_prompt(agent, ask):
    agent.slow, agent.large = "s", "l"
    await ask("ab", "c", "s", "l")
    assert agent.sent == ["ab", "c", "s", "l"]

    assert await ask("ab", "s", "l", "n", "c") == [["A", "B"], ["S"], ["L"], ["N"], ["C"]]
    assert agent.sent == ["s", "l", "n", "abc"]


async def test_to_a_near_agent_each_goes_alone(agent, ask):
    agent.is_distant = False
    for _ in range(2):
        await ask("a", "b")
    assert agent.sent == ["a", "b"]


async def test_one_that_fails_fails_alone(agent, ask):
    await ask("a", "b", "c")
    agent.failing = "b"

    first, second, third = await ask("a", "b", "c")

    assert (first, type(second), third) == (["A"], JolokiaError, ["C"])
    await ask("a", "b", "c")
    assert agent.sent == ["b", "ac"]


async def test_one_that_is_given_up_while_it_waits_is_not_sent(agent, ask):
    await ask("a", "b")
    waiting = asyncio.Event()

    async def until_free():
        waiting.set()
        await agent.freed.wait()

    agent.until_free = until_free
    given_up, kept = asyncio.create_task(ask("a")), asyncio.create_task(ask("b"))
    await waiting.wait()
    given_up.cancel()
    await asyncio.wait([given_up])
    agent.freed.set()

    assert (await kept, agent.sent) == ([["B"]], ["b"])


async def test_one_that_hangs_holds_one_connection_and_then_goes_alone(agent, ask):
    await ask("a", "b")
    agent.hanging = agent.slow = "b"
    given_up = asyncio.create_task(ask("a", "b"))
    await agent.hung.wait()
    given_up.cancel()

    next_scrape = asyncio.create_task(ask("a", "b"))
    await ask("other")
    assert agent.sent == ["other"]

    agent.freed.set()
    assert await next_scrape == [["A"], ["B"]]
    assert agent.sent == ["other", "a", "b"]
