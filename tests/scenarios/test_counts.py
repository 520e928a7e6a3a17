"""/metrics against what the clients themselves counted."""

import subprocess

import pytest

from tests.lab.prometheus import tool

SWEEP_OFTEN = '<policyEntry queue=">" expireMessagesPeriod="200"/>'


@pytest.mark.every_release
def test_counters_and_depths_equal_the_clients_counts(broker, exporter):
    producer = broker.producer("orders")
    sent = producer.send(40)["sent"]
    completed = broker.consume("orders", 15)["completed"]
    broker.consumer("orders").receive(then="hold")
    broker.dead_letter("payments", 3)
    subscriber = broker.consumer("prices", "topic")
    published = broker.send("prices", 7, "topic")["sent"]
    subscriber.receive(published)
    broker.consumer("", "temporary")

    metrics = exporter.wait_for(
        "activemq_queue_inflight_messages", "orders", value=sent - completed
    )

    assert metrics.get("activemq_up", broker=broker.address) == 1
    assert metrics.get("activemq_broker_info", flavor=broker.flavor, name="lab") == 1
    assert metrics.get("activemq_queue_enqueued_total", "orders") == sent
    assert metrics.get("activemq_queue_dequeued_total", "orders") == completed
    assert metrics.get("activemq_queue_messages", "orders") == sent - completed
    assert metrics.get("activemq_queue_consumers", "orders") == 1
    assert metrics.get("activemq_queue_dead_lettered_total", "orders") == 0
    assert metrics.get("activemq_queue_dead_lettered_total", "payments") == 3
    assert metrics.get("activemq_queue_dequeued_total", "payments") == 3
    assert metrics.get("activemq_queue_messages", broker.dlq) == 3
    assert {q for q, v in metrics.by("destination", "activemq_queue_dlq").items() if v} == {
        broker.dlq
    }
    assert metrics.by("destination", "activemq_topic_enqueued_total") == {"prices": published}
    assert metrics.get("activemq_temporary_destinations", kind="queue") == 1
    assert set(metrics.by("destination", "activemq_queue_messages")) - {"ExpiryQueue"} == {
        "orders",
        "payments",
        broker.dlq,
    }
    assert set(metrics.by("collector", "activemq_scrape_collector_success").values()) == {1}
    # The lab's Classic policy denies the Memory bean.
    assert (
        0 < metrics.get("activemq_jvm_heap_used_bytes") < metrics.get("activemq_jvm_heap_max_bytes")
    )
    assert 0 < metrics.get("activemq_jvm_open_fds") < metrics.get("activemq_jvm_max_fds")
    assert "BODYBODY" not in metrics.text
    lint = subprocess.run(
        [tool("promtool"), "check", "metrics"], input=metrics.text, text=True, capture_output=True
    )
    assert (lint.returncode, lint.stdout + lint.stderr) == (0, "")


@pytest.mark.brokers("classic")
@pytest.mark.xml(policies=SWEEP_OFTEN)
def test_classic_figures_of_consumers_store_and_connectors(broker, exporter):
    broker.send("stale", 4, ttl_ms=500)
    exporter.wait_for("activemq_queue_dequeued_total", "stale", value=4)
    broker.producer("orders").send(30, size=1000)
    for _ in range(2):
        broker.consumer("orders", prefetch=10)
    broker.execute(broker.queue_mbean("stale"), "pause")

    exporter.wait_for("activemq_queue_inflight_messages", "orders", value=20)
    metrics = exporter.scrape()

    assert metrics.get("activemq_queue_expired_total", "stale") == 4
    assert metrics.get("activemq_queue_dead_lettered_total", "stale") == 4
    assert metrics.by("destination", "activemq_queue_paused") == {
        "stale": 1,
        "orders": 0,
        broker.dlq: 0,
    }
    assert metrics.get("activemq_queue_dispatched_total", "orders") == 20
    assert metrics.get("activemq_queue_producers", "orders") == 1
    assert metrics.get("activemq_queue_prefetch_capacity_messages", "orders") == 20
    assert metrics.get("activemq_queue_prefetch_saturation_ratio", "orders") == 1
    assert 30_000 < metrics.get("activemq_queue_stored_bytes", "orders") < 45_000
    assert metrics.get("activemq_broker_memory_limit_bytes") == 32 << 20
    assert metrics.get("activemq_connector_connections", connector="openwire") == 3
    assert metrics.get("activemq_store_journal_files") == 1
    assert metrics.get("activemq_store_writes_total") >= 34


def test_an_offline_durable_subscribers_backlog_is_exact(broker, exporter):
    labels = {"destination": "prices", "client_id": "shop.eu", "subscription": "ticker"}
    with broker.consumer("prices", "topic", durable="ticker", client_id="shop.eu") as subscriber:
        broker.send("prices", 5, "topic")
        subscriber.receive(2)
        online = exporter.wait_for("activemq_durable_subscription_pending_messages", value=3)
    broker.send("prices", 120, "topic")

    offline = exporter.scrape()

    assert online.get("activemq_durable_subscription_active", **labels) == 1
    assert offline.get("activemq_durable_subscription_active", **labels) == 0
    assert offline.get("activemq_durable_subscription_pending_messages", **labels) == 123


def test_a_sidecar_measures_the_data_directory(lab, broker):
    exporter = lab.exporter(broker, flags=[f"--broker.data-directory={broker.data}"])
    store, folder = {"classic": ("temp", "lab/tmp_storage"), "artemis": ("paging", "paging")}[
        broker.flavor
    ]
    broker.send("ticks", 300, size=100_000, persistent=False)

    def on_disk():
        return sum(f.stat().st_size for f in (broker.data / folder).rglob("*") if f.is_file())

    metrics = exporter.wait_for(
        "activemq_directory_size_bytes", store=store, value=lambda size: size == on_disk() > 10e6
    )

    assert metrics.get("activemq_directories_share_filesystem") == 1
    assert metrics.get("activemq_directory_filesystem_free_bytes", store=store) > 0


@pytest.mark.brokers("classic")
@pytest.mark.xml(attributes='advisorySupport="false"')
def test_without_advisories_dead_letters_by_source_are_unknown(broker, exporter):
    broker.dead_letter("orders")

    metrics = exporter.scrape()

    assert metrics.get("activemq_queue_messages", broker.dlq) == 1
    assert not metrics.select("activemq_queue_dead_lettered_total")


@pytest.mark.brokers("classic")
@pytest.mark.xml(attributes='enableStatistics="false"')
def test_without_statistics_counts_are_unknown_and_not_zero(broker, exporter):
    broker.send("orders", 5)

    metrics = exporter.scrape()

    assert metrics.get("activemq_scrape_collector_success", collector="queues") == 0
    assert metrics.get("activemq_queue_memory_bytes", "orders") > 0
    for name in ("messages", "consumers", "enqueued_total", "dead_lettered_total"):
        assert metrics.get(f"activemq_queue_{name}", "orders") is None


@pytest.mark.brokers("classic")
@pytest.mark.xml(attributes='schedulerSupport="true"')
def test_the_scheduler_store_has_a_ratio_once_it_has_a_limit(lab, broker):
    exporter = lab.exporter(broker, flags=[f"--broker.data-directory={broker.data}"])
    assert exporter.scrape().get("activemq_broker_scheduler_usage_ratio") is None

    broker.jolokia(
        type="write", mbean=broker.mbean, attribute="JobSchedulerStoreLimit", value=100_000
    )
    metrics = exporter.scrape()

    assert metrics.get("activemq_broker_scheduler_limit_bytes") == 100_000
    assert metrics.get("activemq_broker_scheduler_usage_ratio") > 0
    assert metrics.get("activemq_directory_size_bytes", store="scheduler") > 0
