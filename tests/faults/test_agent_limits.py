"""An agent's own limits cut replies without saying so."""

import json

import pytest

from tests.faults.fixtures import depths, failed_collectors
from tests.faults.proxy import Proxy

NAMES = [f"q{number}" for number in range(45)]


@pytest.mark.brokers("classic", "artemis-2.57")
async def test_limits_on_size_depth_and_objects_are_lifted(lab, reader):
    broker = lab.new_broker(jolokia={"maxCollectionSize": 30, "maxDepth": 3, "maxObjects": 200})
    broker.configure().start()
    for name in NAMES:
        broker.send(name)
    search = {"type": "search", "mbean": broker.queue_mbean("q*")}
    assert len(json.loads(broker.post(search))["value"]) < len(NAMES)

    metrics = await reader(broker.address).scrape()
    assert dict.fromkeys(NAMES, 1).items() <= depths(metrics).items()
    assert failed_collectors(metrics) == set()

    def drop_options(exchange):
        exchange.path = exchange.path.partition("?")[0]
        exchange.forward()

    proxy = lab.own(Proxy(broker))
    proxy.fail(drop_options)
    metrics = await reader(proxy.address).scrape()
    assert dict.fromkeys(NAMES, 1).items() <= depths(metrics).items()
    assert failed_collectors(metrics) == set()
