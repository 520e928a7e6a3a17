import pytest

from tests.lab.watch import Alert


def shared_store_pair(lab, warm=False):
    """The active broker, and a standby that has been launched."""
    first, second = lab.new_broker(), lab.new_broker()
    store = lab.folder / "shared"
    if lab.flavor == "classic":
        first.configure(store=store).start()
        second.configure(store=store, early_agent=warm).launch()
        second.process.wait_until(
            lambda: (
                "could not be locked" in second.process.output()
                or "slave mode" in second.process.output()
            ),
            "the lock",
        )
    else:
        policy = "<ha-policy><shared-store><{}/></shared-store></ha-policy>"
        first.configure(store=store, elements=policy.format("primary")).start()
        second.configure(store=store, elements=policy.format("backup")).launch()
        second.wait_until_standby()
    return first, second


@pytest.mark.heavy
def test_a_failover_is_quiet_and_an_outage_pages_once(lab):
    first, second = shared_store_pair(lab)
    first.dead_letter("orders", 5)
    first.send("orders", 5)
    flags = "--broker.ha-group=pair", "--alerts.threshold=max_age_seconds=1h"
    exporter = lab.exporter(first, second, flags=flags)
    watch = lab.watch(exporter, history=16)

    first.kill()
    watch.minutes(1)
    second.wait_until_active()
    watch.minutes(12)

    assert exporter.scrape().get("activemq_queue_messages", "orders", broker=second.address) == 5
    assert watch.fired() == set()

    second.kill()
    watch.minutes(4)

    assert watch.fired() == {Alert("ActiveMQNoActiveBroker")}


@pytest.mark.brokers("classic")
@pytest.mark.heavy
def test_a_warm_standby_behind_its_own_sidecar_is_healthy(lab):
    pair = shared_store_pair(lab, warm=True)
    sidecars = [lab.exporter(broker, flags=["--broker.ha-group=pair"]) for broker in pair]
    metrics = sidecars[1].wait_for("activemq_broker_active", value=0)
    watch = lab.watch(*sidecars, history=17)

    assert metrics.get("activemq_up") == 1
    assert metrics.get("activemq_broker_temp_usage_ratio") is None
    assert watch.fired(info=True) == set()
    assert "level=error" not in sidecars[1].process.output()


@pytest.mark.heavy
def test_two_active_members_page_but_two_exporters_of_one_do_not(lab, broker):
    flags = ["--broker.ha-group=pair"]
    replicas = lab.watch(
        lab.exporter(broker, flags=flags), lab.exporter(broker, flags=flags), history=4
    )

    assert replicas.fired() == set()

    split = lab.watch(replicas.exporters[0], lab.exporter(lab.broker(), flags=flags), history=4)

    assert split.fired() == {Alert("ActiveMQMultipleActiveBrokers")}


def test_a_lone_broker_that_dies_pages(broker, exporter, watch):
    broker.kill()
    watch.minutes(3)

    assert exporter.scrape().get("activemq_scrape_error", reason="connection_refused") == 1
    assert watch.fired() == {Alert("ActiveMQBrokerDown")}
