"""`top NAME` on real brokers."""

import json

import pytest

from amq_exporter.brokers.clients import Client, Clients
from tests.diagnosis.commands import Top
from tests.faults.proxy import Proxy
from tests.lab.broker import USER
from tests.lab.processes import wait_until
from tests.reviewed import unreviewed

NAME = "orders: 'a'=b"
ODD_CLIENT = "[b]till:7\x1b"
# What `top NAME` asks beyond a scrape. docs/broker-calls.md says what it costs.
BEYOND_A_SCRAPE = {"classic": {"UserName", "SentCount"}, "artemis": {"listProducers"}}


@pytest.mark.every_release
def test_a_destination_has_its_own_consumers_and_producers(lab):
    is_classic = lab.flavor == "classic"
    broker = lab.broker(**{"attributes": 'populateUserNameInMBeans="true"'} if is_classic else {})
    broker.send(NAME, 3)
    broker.consumer(NAME, client_id=ODD_CLIENT).receive(3, then="hold")
    broker.consumer(f"{NAME}2", client_id="elsewhere")
    broker.producer(f"{NAME}2", client_id="elsewhere too").send()
    broker.listener("busy", consumers=1, client_id="worker")
    sender = broker.producer("busy", client_id="shop")
    sender.send(1_000_000, pause_ms=50, background=True)
    broker.consumer("prices", "topic", client_id="screen")
    broker.consumer("prices", "topic", client_id="away", durable="cache").close()
    wait_until(lambda: sender.counts()["sent"] > 5, "traffic")
    proxy = lab.own(Proxy(broker))

    def clients(name):
        top = Top(name, f"--broker.url={proxy.address}", "--interval=1")
        assert top.status == 0, top.output
        return {(row.pop("ROLE"), row.pop("CLIENT")): row for row in top.clients}

    [(who, holder)] = clients(NAME).items()
    assert who == ("consumer", r"[b]till:7\x1b")
    assert holder.pop("HOST").startswith("127.0.0.1:")
    protocol = "OPENWIRE" if is_classic else "CORE"
    assert holder == {"USER": USER, "PROTOCOL": protocol, "HELD": "3", "PACE/S": "0"}

    busy = clients("busy")
    assert busy.keys() == {("consumer", "worker"), ("producer", "shop")}
    assert all(float(row["PACE/S"]) > 0 for row in busy.values()), busy
    assert clients("prices").keys() == {("consumer", "screen")}

    sent = [item for request in proxy.requests for item in json.loads(request.body)]
    assert unreviewed(sent, lab.flavor) == BEYOND_A_SCRAPE[lab.flavor]


def test_a_pace_takes_two_counts_of_the_same_client():
    def listed(**counts):
        return Clients(
            {key: Client("consumer", key, None, messages=n) for key, n in counts.items()}
        )

    now = listed(steady=30, reset=1, new=50, uncounted=None)
    now.set_rates(listed(steady=10, reset=9, uncounted=None), 5)
    assert [client.per_second for client in now.listed.values()] == [4, None, None, None]
