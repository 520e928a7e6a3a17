"""Limits at which a broker turns clients away."""

import resource
from pathlib import Path

import pytest

from tests.lab.processes import free_port
from tests.lab.watch import Alert

pytestmark = pytest.mark.heavy
REFUSED = {Alert("ActiveMQClientsRefused")}


def test_a_connector_at_its_limit(lab):
    port = free_port()
    url = f"tcp://127.0.0.1:{port}"
    if lab.flavor == "classic":
        xml = {"connectors": f'<transportConnector name="few" uri="{url}?maximumConnections=2"/>'}
    else:
        xml = {"acceptors": f'<acceptor name="few">{url}?connectionsAllowed=2</acceptor>'}
        url += "?callTimeout=2000"
    broker = lab.broker(**xml)
    exporter = lab.exporter(broker)
    broker.consumer("orders", url=url)
    watch = lab.watch(exporter)

    assert watch.fired() == set()

    broker.consumer("orders", url=url)
    with pytest.raises(RuntimeError):
        broker.consumer("orders", url=url)
    watch.minutes(3)

    assert watch.fired() == REFUSED
    metrics = exporter.scrape()
    assert metrics.by("connector", "activemq_connector_connection_limit") == {"few": 2}
    counted = 1 if lab.release == "classic-6.3" else None
    assert metrics.get("activemq_connector_refused_total", connector="few") == counted


@pytest.mark.brokers("classic-6.3")
@pytest.mark.xml(attributes='maxUncommittedCount="5"')
def test_a_transaction_with_too_many_messages(broker, watch):
    producer = broker.producer("orders", transacted=True)
    assert producer.send(8, tolerate_refusal=True)["send_errors"]
    watch.minutes(3)

    assert watch.fired() == REFUSED


@pytest.mark.brokers("classic-6.3")
def test_a_broker_that_is_nearly_out_of_descriptors(lab, broker, check):
    for _ in range(200):
        broker.consumer("orders")
    pid = broker.process.child.pid
    limit = len(list(Path(f"/proc/{pid}/fd").iterdir())) + 12
    resource.prlimit(pid, resource.RLIMIT_NOFILE, (limit, limit))

    assert check().subjects("clients_refused") == {"file descriptors"}
    assert lab.watch(lab.exporter(broker)).fired() == REFUSED
