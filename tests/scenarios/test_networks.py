import pytest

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


def forward_then_cut(lab, near, far):
    exporter = lab.exporter(near)
    exporter.wait_for("activemq_link_up", link="link", value=1)
    producer, consumer = near.producer("orders"), far.consumer("orders")

    def forward():
        producer.send(20)
        consumer.receive(20)

    # The near broker hears of the far consumer a little later.
    def knows_the_consumer():
        producer.send()
        return consumer.receive(timeout_ms=200)["received"]

    near.process.wait_until(knows_the_consumer, "the first forwarded message")
    watch = lab.watch(exporter, history=0)
    watch.minutes(12, forward)
    exporter.wait_for("activemq_link_forwarded_total", value=lambda forwarded: forwarded >= 480)

    assert watch.fired(info=True) == set()

    far.kill()
    exporter.wait_for("activemq_link_up", link="link", value=0)
    watch.minutes(6)

    assert watch.fired() == {Alert("ActiveMQLinkDown")}


@pytest.mark.heavy
def test_forwarding_is_no_redelivery_and_a_cut_link_alerts(lab):
    near, far = lab.new_broker(), lab.new_broker()
    if lab.flavor == "classic":
        far.configure(name="far").start()
        near.configure(name="near", elements=CLASSIC_LINK.format(peer=far.port)).start()
    else:
        for name, own, peer in (("far", far, near), ("near", near, far)):
            link = ARTEMIS_LINK.format(own=own.port, peer=peer.port)
            own.configure(name=name, elements=link, addresses=ORDERS).start()

    forward_then_cut(lab, near, far)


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
