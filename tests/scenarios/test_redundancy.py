"""Replicas, mirrors, and links that fail in other ways than by being cut."""

import pytest

from tests.diagnosis.commands import Check
from tests.lab.processes import free_port
from tests.lab.watch import Alert
from tests.scenarios.test_networks import ARTEMIS_LINK, ORDERS

pytestmark = pytest.mark.heavy


def joined(own, peer):
    return ARTEMIS_LINK.format(own=own.port, peer=peer.port)


@pytest.mark.brokers("artemis")
def test_a_replicated_pair_is_quiet_until_the_replica_dies(lab):
    primary, backup = lab.new_broker(), lab.new_broker()
    policy = "<ha-policy><replication><{}/></replication></ha-policy>"
    primary.configure(elements=joined(primary, backup) + policy.format("primary")).start()
    backup.configure(elements=joined(backup, primary) + policy.format("backup")).launch()
    backup.wait_until_standby()
    exporter = lab.exporter(primary, backup, flags=["--broker.ha-group=pair"])
    exporter.wait_for("activemq_broker_replica_in_sync", value=1)
    watch = lab.watch(exporter, history=16)

    assert watch.fired() == set()

    backup.kill()
    exporter.wait_for("activemq_broker_replica_in_sync", value=0)
    watch.minutes(6)

    assert watch.fired() == {Alert("ActiveMQReplicaNotInSync")}
    assert "replica_not_in_sync" in Check(f"--broker.url={primary.address}").findings.above_info


@pytest.mark.brokers("artemis-2.31")
def test_a_cluster_whose_forwarding_queues_have_no_mbeans(lab):
    near, far = lab.new_broker(), lab.new_broker()
    for name, own, peer in (("far", far, near), ("near", near, far)):
        own.configure(name=name, elements=joined(own, peer), addresses=ORDERS).start()
    exporter = lab.exporter(near)
    exporter.wait_for("activemq_link_up", link="link", value=1)
    watch = lab.watch(exporter, history=16)

    assert near.jolokia(type="search", mbean=f'{near.mbean},queue="$.artemis.internal.*",*') == []
    assert watch.fired() == set()

    far.kill()
    exporter.wait_for("activemq_link_up", link="link", value=0)
    watch.minutes(6)

    assert watch.fired() == {Alert("ActiveMQLinkDown")}


@pytest.mark.brokers("artemis-2.40")
def test_a_mirror_and_a_federation_whose_peer_dies(lab):
    far = lab.broker(name="far")
    kinds = {
        "mirror": "<mirror/>",
        "federation": '<federation><local-queue-policy name="all"><include address-match="#" '
        'queue-match="orders"/></local-queue-policy></federation>',
    }
    connections = "".join(
        f'<amqp-connection name="{name}" uri="tcp://127.0.0.1:{far.port}">{xml}</amqp-connection>'
        for name, xml in kinds.items()
    )
    near = lab.broker(elements=f"<broker-connections>{connections}</broker-connections>")
    exporter = lab.exporter(near)
    for name in kinds:
        exporter.wait_for("activemq_link_up", link=name, value=1)
    watch = lab.watch(exporter, history=6)

    assert watch.fired() == set()

    far.kill()
    for name in kinds:
        exporter.wait_for("activemq_link_up", link=name, value=0)
    near.send("orders", 3)
    exporter.wait_for("activemq_link_pending_messages", link="mirror", value=lambda n: n >= 3)
    watch.minutes(6)

    assert watch.fired() == {Alert("ActiveMQLinkDown")}
    assert Check(f"--broker.url={near.address}").findings.subjects("link_down") == {*kinds}


@pytest.mark.brokers("classic-6.3")
def test_a_bridge_that_one_message_breaks_again_and_again(lab):
    port = free_port()
    picky = f"tcp://127.0.0.1:{port}?wireFormat.maxFrameSize=50000"
    lab.broker(name="far", connectors=f'<transportConnector name="picky" uri="{picky}"/>')
    uri = (
        f"static:(tcp://127.0.0.1:{port})?initialReconnectDelay=200&amp;useExponentialBackOff=false"
    )
    near = lab.broker(
        elements=f"""<networkConnectors><networkConnector name="link" uri="{uri}">
          <staticallyIncludedDestinations><queue physicalName="orders"/>
          </staticallyIncludedDestinations></networkConnector></networkConnectors>"""
    )
    exporter = lab.exporter(near)
    exporter.wait_for("activemq_link_up", value=1)
    watch = lab.watch(exporter)
    near.send("orders", size=100_000)
    exporter.wait_for("activemq_link_errors_total", value=lambda errors: errors >= 3)
    watch.minutes(6)

    assert Alert("ActiveMQLinkFailing") in watch.fired()


@pytest.mark.brokers("classic")
@pytest.mark.xml(guest="guest")
def test_two_brokers_in_one_jvm_count_as_one_active_member(lab, broker):
    watch = lab.watch(lab.exporter(broker, flags=["--broker.ha-group=pair"]), history=4)

    assert watch.fired() == set()

    broker.kill()
    watch.minutes(4)

    assert watch.fired() == {Alert("ActiveMQNoActiveBroker")}
