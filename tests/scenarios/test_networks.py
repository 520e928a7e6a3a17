import pytest

from tests.diagnosis.commands import Check
from tests.lab.exporter import faster
from tests.lab.watch import Alert

CLASSIC_LINK = """<networkConnectors>
  <networkConnector name="link" uri="static:(tcp://127.0.0.1:{peer})" duplex="true"/>
</networkConnectors>"""
ARTEMIS_LINK = """<connectors>
  <connector name="self">tcp://127.0.0.1:{own}</connector>
  <connector name="peer">tcp://127.0.0.1:{peer}</connector>
</connectors>
<cluster-connections><cluster-connection name="link">
  <connector-ref>self</connector-ref>
  <static-connectors><connector-ref>peer</connector-ref></static-connectors>
</cluster-connection></cluster-connections>"""
ARTEMIS_BRIDGE = """<connectors><connector name="peer">tcp://127.0.0.1:{peer}</connector></connectors>
<bridges><bridge name="link">
  <queue-name>orders</queue-name>
  <static-connectors><connector-ref>peer</connector-ref></static-connectors>
</bridge></bridges>"""
ORDERS = '<address name="orders"><anycast><queue name="orders"/></anycast></address>'
PAGE = "ActiveMQCriticalQueueFailing"


def connected(near, far, exporter):
    """A producer on the one, whose messages reach a consumer on the other."""
    exporter and exporter.wait_for("activemq_link_up", link="link", value=1)
    producer, consumer = near.producer("orders"), far.consumer("orders")

    # The near broker hears of the far consumer a little later.
    def knows_the_consumer():
        producer.send()
        return consumer.receive(timeout_ms=200)["received"]

    near.process.wait_until(knows_the_consumer, "the first forwarded message")
    return producer, consumer


def forward_then_cut(lab, near, far):
    exporter = lab.exporter(near)
    producer, consumer = connected(near, far, exporter)

    def forward():
        producer.send(20)
        consumer.receive(20)

    watch = lab.watch(exporter, history=0)
    watch.minutes(12, forward)
    exporter.wait_for("activemq_link_forwarded_total", value=lambda forwarded: forwarded >= 480)

    assert watch.fired(info=True) == set()

    far.kill()
    exporter.wait_for("activemq_link_up", link="link", value=0)
    watch.minutes(6)

    assert watch.fired() == {Alert("ActiveMQLinkDown")}


def linked(lab, near_xml=None, far_xml=None):
    near, far = lab.new_broker(), lab.new_broker()
    if lab.flavor == "classic":
        far.configure(name="far", **far_xml or {}).start()
        link = CLASSIC_LINK.format(peer=far.port)
        near.configure(name="near", elements=link, **near_xml or {}).start()
    else:
        for name, own, peer, xml in (("far", far, near, far_xml), ("near", near, far, near_xml)):
            link = ARTEMIS_LINK.format(own=own.port, peer=peer.port)
            own.configure(name=name, elements=link, addresses=ORDERS, **xml or {}).start()
    return near, far


@pytest.mark.heavy
def test_forwarding_is_no_redelivery_and_a_cut_link_alerts(lab):
    forward_then_cut(lab, *linked(lab))


def page_of(broker, exporter):
    """Its destination and text, which `check` must give too."""
    pieces = exporter.scrape().select("activemq_symptom_detail", alert=PAGE)
    [destination] = {piece.labels["destination"] for piece in pieces}
    flags = f"--broker.url={broker.address}", f"--config.file={exporter.config_file}"
    findings = Check(*flags, "--interval=6", env=faster(170)).findings
    assert findings.subjects("critical_queue_failing") == {destination}
    return destination, "".join(piece.labels["text"] for piece in pieces)


FULL_AT_ONCE = """<policyEntry queue="orders" memoryLimit="100kb">
  <pendingQueuePolicy><vmQueueCursor/></pendingQueuePolicy></policyEntry>"""


@pytest.mark.heavy
def test_a_link_that_is_connected_and_forwards_nothing_pages_on_the_sender(lab):
    near, far = linked(lab, far_xml={"policies": FULL_AT_ONCE} if lab.flavor == "classic" else {})
    exporter = lab.exporter(near, config={"critical": "orders"})
    producer, consumer = connected(near, far, exporter)
    watch = lab.watch(exporter, history=0)
    watch.minutes(6, lambda: (producer.send(20), consumer.receive(20)))
    assert watch.fired() == set()

    watch.incident_starts()
    if lab.flavor == "artemis":
        pattern = near.queue_mbean("*").replace('"anycast"', "*").replace('"*"', "*")
        [queue] = (name for name in near.jolokia(type="search", mbean=pattern) if ".sf." in name)
        near.execute(queue, "pause()")
    watch.minutes(7, lambda: producer.send(20, size=10_000))

    destination, text = page_of(near, exporter)
    assert {alert.destination for alert in watch.fired()} == {destination}
    assert watch.minutes_until(Alert(PAGE, destination)) <= 6
    assert "Cause: a link that does not forward." in text
    assert exporter.scrape().get("activemq_link_up", link="link") == 1


@pytest.mark.heavy
def test_messages_that_are_stranded_away_from_their_consumer(lab):
    near, far = linked(lab)
    exporter = lab.exporter(far, config={"critical": "orders"})
    producer, consumer = connected(near, far, lab.exporter(near))
    producer.send(30)
    exporter.wait_for("activemq_queue_messages", "orders", value=lambda depth: depth >= 30)
    consumer.close()
    producer, consumer = connected(far, near, None)
    watch = lab.watch(exporter, history=0)
    watch.minutes(17, lambda: (producer.send(5), consumer.receive(5)))

    assert Alert(PAGE, "orders") in watch.firing()
    pieces = exporter.scrape().select("activemq_symptom_detail", alert=PAGE)
    assert "Cause: stranded away from its consumers." in str(pieces)


@pytest.mark.brokers("artemis")
@pytest.mark.heavy
def test_a_cut_core_bridge_alerts(lab):
    far = lab.broker(name="far", addresses=ORDERS)
    near = lab.broker(name="near", addresses=ORDERS, elements=ARTEMIS_BRIDGE.format(peer=far.port))

    forward_then_cut(lab, near, far)


@pytest.mark.brokers("classic")
@pytest.mark.xml(guest="guest")
def test_two_brokers_in_one_jvm_are_told_apart(lab, broker, exporter):
    broker.send("orders", 3)
    guest = "org.apache.activemq:type=Broker,brokerName=guest"
    broker.execute(guest, "addQueue", "orders")

    metrics = exporter.scrape()
    chosen = lab.exporter(broker, flags=["--broker.broker-name=guest"]).scrape()

    assert metrics.by("broker", "activemq_queue_messages") == {
        f"{broker.address}/lab": 3,
        f"{broker.address}/guest": 0,
    }
    series = [(sample.name, *sample.labels.items()) for sample in metrics.samples]
    assert len(series) == len(set(series))
    assert list(metrics.by("broker", "activemq_jvm_threads")) == [broker.address]
    assert chosen.by("broker", "activemq_queue_messages") == {broker.address: 0}
