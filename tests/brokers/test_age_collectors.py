"""What the collectors together make of a queue's age."""

import time

import pytest

from amq_exporter.brokers import two_passes
from tests.fake.brokers import MB
from tests.scenarios.test_ages import AGE, PARTIAL


async def test_what_a_selector_left_stays_partial_when_its_consumer_has_gone(classic, exporter):
    await exporter.scrape()
    queue = classic.queue("orders", 5, ConsumerCount=1, InFlightCount=1)
    consumer = classic.consumer("orders", Selector="region = 'eu'")
    assert (await exporter.scrape()).get(PARTIAL, "orders") is None
    queue.update(EnqueueCount=6, DequeueCount=1)
    assert (await exporter.scrape()).get(PARTIAL, "orders") == 1

    classic.remove(consumer)
    queue.update(ConsumerCount=0, InFlightCount=0)

    assert (await exporter.scrape()).get(PARTIAL, "orders") == 1


@pytest.mark.parametrize(
    ("flavor", "way"), [("classic", "two passes"), ("classic", "by name"), ("artemis", "by name")]
)
async def test_a_queue_that_fails_to_answer_once_keeps_its_age(
    flavor, way, fake, server, reader, monkeypatch
):
    monkeypatch.setattr(two_passes, "FEW_BEANS", 5 if way == "two passes" else 1000)
    exporter = reader(server.address, max_reply_bytes=MB if way == "two passes" else 40_000)
    for number in range(100):
        fake.queue(f"idle.{number}")
    await exporter.scrape()
    fake.queue("orders", 5)
    await exporter.scrape()
    seen_at, answer = time.monotonic(), fake.answer

    def without_orders(payload):
        items = zip(payload, answer(payload), strict=True)
        return [{"status": 500} if "orders" in asked["mbean"] else item for asked, item in items]

    fake.answer = without_orders
    assert (await exporter.scrape()).get("activemq_queue_messages", "orders") is None
    fake.answer, waited = answer, time.monotonic() - seen_at

    metrics = await exporter.scrape()
    assert metrics.get(AGE, "orders") >= waited - 0.001
    assert metrics.get(PARTIAL, "orders") is None
