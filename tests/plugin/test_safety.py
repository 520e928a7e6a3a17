"""The plugin forgets what has gone, and goes with its broker."""

import re
import subprocess
from typing import NamedTuple

import pytest

from tests.lab.classic import WITH_COUNTERS
from tests.lab.processes import wait_until

pytestmark = [
    pytest.mark.brokers("classic"),
    pytest.mark.heavy,
    pytest.mark.xml(
        plugins=WITH_COUNTERS,
        memory="128 mb",
        policies='<policyEntry queue="many" maxPageSize="30000"/>',
    ),
]
MOST_REMEMBERED = 20_000
CYCLES = 100


class Heap(NamedTuple):
    live_bytes: int
    plugin_objects: dict


def heap(broker):
    command = ["jcmd", str(broker.process.pid), "GC.class_histogram"]
    histogram = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    rows = re.findall(r"(\d+) +\d+ +amqexporter\.([A-Za-z]+(?:\$[A-Z][a-z]+)?)$", histogram, re.M)
    return Heap(int(histogram.split()[-1]), {name: int(number) for number, name in rows})


def churn(broker, batch):
    """Queues, temporary queues, connections, and transactions that end in every way."""
    names = [f"churn.{batch}.{number}" for number in range(CYCLES)]
    for name in names:
        broker.send(name, 2, persistent=False)
        with broker.producer("reply", "temporary") as temporary:
            temporary.send()
        dying = broker.consumer(name)
        dying.receive(then="rollback")
        dying.receive()
        dying.receive(then="rollback")
        dying.receive(then="hold")
        dying.command("die")
        broker.consume(name)
    wait_until(lambda: not broker.read(broker.mbean, "CurrentConnectionsCount"), "all to leave")
    for name in names:
        broker.execute(broker.mbean, "removeQueue", name)


def test_churn_leaves_the_heap_flat(broker):
    number = MOST_REMEMBERED + 500
    with broker.producer("many", sync=False) as producer:
        producer.send(number, persistent=False)
    for _ in range(2):
        with broker.consumer("many", transacted=False, prefetch=30_000) as consumer:
            consumer.receive(number, then="hold")
    broker.execute(broker.mbean, "removeQueue", "many")

    heaps = []
    for batch in range(4):
        churn(broker, batch)
        heaps.append(heap(broker))

    singles = dict.fromkeys(
        ["CountersPlugin", "CountingFilter", "Deadlocks", "Ledger", "Redispatches"], 1
    )
    remembered = {
        "Guard": 1,
        "Report": 1,
        "Sends": 1,
        "Sends$Origin": 3,
        "Redispatches$Seen": MOST_REMEMBERED,
    }
    assert heaps[-1].plugin_objects == singles | remembered
    assert heaps[-1].live_bytes < 1.02 * heaps[1].live_bytes
    report = broker.read(f"{broker.mbean},service=AmqExporter")
    assert (report["Destinations"], report["Errors"]) == ("", 0)
    assert "churn." not in report["Queues"]


def test_it_unregisters_when_the_broker_stops(broker):
    def registered():
        return broker.jolokia(type="search", mbean="*:service=AmqExporter,*")

    assert registered()
    broker.execute(broker.mbean, "stop")
    assert not registered()
