"""A broker that answers the exporter, and does not serve its clients as it should."""

import itertools
import re

import pytest

from tests.diagnosis.commands import Check
from tests.lab import artemis, classic
from tests.lab.broker import STRICT_POLICY
from tests.lab.exporter import faster, http_get
from tests.lab.processes import ROOT, wait_until
from tests.lab.watch import Alert

NOT_SERVING, GROWING = Alert("ActiveMQBrokerNotServing"), Alert("ActiveMQConnectionsGrowing")
FAULTS = "org.apache.activemq:lab=Faults"
ALLOWED = """<allow><mbean><name>java.lang:type=Threading</name>
  <operation>findDeadlockedThreads</operation></mbean>"""


@pytest.mark.heavy
def test_connectors_that_have_stopped(lab, broker, exporter, check):
    broker.send("orders")
    watch = lab.watch(exporter)
    assert "deadlocks" in exporter.scrape().by("signal", "activemq_signal_missing")
    assert watch.fired() == set()

    if broker.flavor == "classic":
        broker.execute(FAULTS, "stopConnectors")
    else:
        broker.execute(f'{broker.mbean},component=acceptors,name="artemis"', "stop")
    watch.minutes(3)

    assert watch.fired() == {NOT_SERVING}
    assert check().subjects("not_serving") == {"connectors stopped"}


@pytest.mark.heavy
@pytest.mark.brokers("classic", "artemis-2.57")
@pytest.mark.parametrize("plugin", [False, True], ids=["allowed", "plugin"])
def test_threads_that_are_deadlocked(lab, plugin):
    policy = lab.folder / "policy.xml"
    policy.write_text(
        STRICT_POLICY.read_text().replace("<allow>", "<allow>" if plugin else ALLOWED)
    )
    broker = lab.new_broker(jolokia={"policyLocation": policy.as_uri()})
    counters = (classic if lab.flavor == "classic" else artemis).WITH_COUNTERS
    broker.configure(plugins=counters if plugin else "").start()
    broker.send("orders")
    exporter = lab.exporter(broker)
    exporter.scrape_seconds = 1.5
    watch = lab.watch(exporter)
    assert exporter.scrape().get("activemq_jvm_deadlocked_threads") == 0
    assert watch.fired() == set()

    broker.execute(FAULTS, "deadlock", "orders" if broker.flavor == "classic" else "")
    if plugin:
        mbean = f"{broker.mbean},service=AmqExporter"
        wait_until(lambda: broker.read(mbean, "DeadlockedThreads"), "the plugin to look again")
    watch.minutes(4.5)

    assert NOT_SERVING in watch.firing()
    assert watch.minutes_until(NOT_SERVING) <= 4
    findings = Check(f"--broker.url={broker.address}", "--scrape.timeout=3").findings
    assert findings.subjects("not_serving") == {"threads deadlocked"}


@pytest.mark.heavy
def test_connections_that_leak_and_those_that_come_and_go(lab, broker, exporter):
    watch = lab.watch(exporter, history=0)
    leaked = [broker.producer("orders") for _ in range(10)]
    for step in range(120):
        broker.producer("orders").close()
        if step >= 40:
            leaked += [broker.producer(kind="temporary", name="") for _ in range(2)]
        if step == 39:
            assert watch.fired() == set()
            watch.incident_starts()
        watch.minutes(0.5)
    watch.minutes(1)

    [fired] = watch.query('ALERTS{alertstate="firing", severity!="info"}')
    assert {(labels["alertname"], labels["what"]) for labels, _ in fired} == {
        (GROWING.name, what) for what in ("connections", "temporary destinations")
    }
    busiest = exporter.scrape().by("client_address", "activemq_broker_busiest_client_connections")
    assert busiest == {"127.0.0.1": pytest.approx(len(leaked), rel=0.11)}
    assert "127.0.0.1 has most connections" in http_get(f"{exporter.url}/api/status")


ADDRESSES = """
  <address name="orders"><anycast><queue name="orders"/></anycast></address>
  <address name="filtered"><anycast><queue name="filtered"><filter string="wanted = true"/>
  </queue></anycast></address>
  <address name="diverted"><anycast><queue name="diverted"/></anycast></address>
  <address name="target"><anycast><queue name="target"/></anycast></address>
  <address name="relay"><anycast/></address>
  <address name="unheard"><multicast/></address>"""
DIVERT = """<diverts><divert name="away"><address>diverted</address>
  <forwarding-address>target</forwarding-address><exclusive>true</exclusive></divert>
  <divert name="on"><address>relay</address><forwarding-address>target</forwarding-address>
  <exclusive>true</exclusive></divert></diverts>"""
SETTINGS = """
  <address-setting match="relay"><auto-create-queues>false</auto-create-queues></address-setting>
  <address-setting match="dropping"><max-size-bytes>20K</max-size-bytes>
    <page-size-bytes>10K</page-size-bytes><address-full-policy>DROP</address-full-policy>
  </address-setting>
  <address-setting match="fleeting.#"><auto-delete-queues>true</auto-delete-queues>
    <auto-delete-queues-message-count>-1</auto-delete-queues-message-count></address-setting>"""


@pytest.mark.heavy
@pytest.mark.brokers("artemis")
@pytest.mark.xml(
    addresses=ADDRESSES,
    address_settings=SETTINGS,
    elements=f"{DIVERT}<address-queue-scan-period>200</address-queue-scan-period>",
)
def test_messages_that_reach_no_queue_or_go_with_it(lab, broker):
    exporter = lab.exporter(broker, config={"critical": ".*"})
    senders = [
        broker.producer("orders", "topic", url=f"amqp://127.0.0.1:{broker.port}"),
        broker.producer("unheard", "topic"),
        *(broker.producer(name) for name in ("filtered", "diverted", "dropping")),
        broker.producer("uncommitted", transacted=True),
    ]
    target = broker.consumer("target")
    fleeting = {name: broker.consumer(f"fleeting.{name}") for name in ("full", "emptied")}
    broker.send("fleeting.full", 50)
    broker.send("dropping", 30, size=1000)
    rounds = itertools.count(1)

    def traffic():
        for sender in senders:
            sender.send(10)
        with broker.producer("rolled.back", transacted=True) as giving_up:
            giving_up.send(10)
        broker.send_to_address("relay")
        assert target.receive(11)["received"] == 11 * next(rounds)

    watch = lab.watch(exporter, history=0)
    watch.minutes(2, traffic)
    for consumer in fleeting.values():
        consumer.close()
    wait_until(lambda: "fleeting" not in str(broker.read(broker.mbean, "QueueNames")), "deletion")
    watch.minutes(2, traffic)

    page = "ActiveMQCriticalQueueFailing"
    assert watch.fired() == {
        Alert("ActiveMQMessagesUnrouted", "orders"),
        Alert(page, "orders"),
        Alert("ActiveMQMessagesLost", "fleeting.full"),
        Alert(page, "fleeting.full"),
        Alert("ActiveMQAddressFull", "dropping"),
    }
    metrics = exporter.scrape()
    assert metrics.get("activemq_destination_lost_messages", "fleeting.full") == 50
    for name in ("orders", "dropping"):
        assert 50 <= metrics.get("activemq_address_unqueued_total", name) <= 80

    for sender in senders[:-1]:
        sender.send(1000, background=True, pause_ms=20)
    findings = Check(f"--broker.url={broker.address}", "--interval=4", env=faster(50)).findings
    assert findings.subjects("messages_unrouted") == {"orders"}


@pytest.mark.heavy
@pytest.mark.brokers("artemis-2.57")
@pytest.mark.parametrize("plugins", ["", artemis.WITH_COUNTERS], ids=["plain", "plugin"])
def test_an_address_that_an_operator_has_blocked(lab, plugins):
    broker = lab.broker(addresses=ADDRESSES, plugins=plugins)
    watch = lab.watch(lab.exporter(broker, config={"critical": "orders"}))
    broker.execute(f'{broker.mbean},component=addresses,address="orders"', "block")
    watch.minutes(2)

    assert watch.fired() == {Alert("ActiveMQAddressFull", "orders")}
    findings = Check(f"--broker.url={broker.address}").findings
    assert "blocked by an operator" in findings.one("address_full", "orders")["evidence"]


@pytest.mark.heavy
@pytest.mark.brokers("artemis-2.40")
def test_the_manuals_entry_lets_a_stock_artemis_be_asked_for_deadlocks(lab):
    broker = lab.new_broker().configure()
    [entry] = re.findall("`(<match domain.*)`", (ROOT / "docs/security.md").read_text())
    file = broker.instance / "etc/management.xml"
    file.write_text(file.read_text().replace("<role-access>", f"<role-access>{entry}"))

    assert lab.exporter(broker.start()).scrape().get("activemq_jvm_deadlocked_threads") == 0
