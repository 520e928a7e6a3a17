"""Where Classic answers 0, or forgets, when it cannot say."""

import pytest

from tests.lab.classic import JDBC
from tests.lab.watch import Alert

pytestmark = [pytest.mark.heavy, pytest.mark.brokers("classic")]
HIDE = "endpoint=dynamicProducer,endpoint=Producer,destinationName=ActiveMQ.Advisory.*"


@pytest.mark.xml(
    policies="""<policyEntry queue=">"><deadLetterStrategy>
      <individualDeadLetterStrategy queuePrefix="failed."/></deadLetterStrategy></policyEntry>"""
)
def test_a_dlq_of_any_name_is_still_one_after_a_restart(lab, broker, exporter):
    broker.dead_letter("orders")
    exporter.wait_for("activemq_queue_dlq", "failed.orders", value=1)
    broker.restart()
    given_the_file = lab.exporter(broker, flags=[f"--broker.config-file={broker.config_file}"])

    assert broker.read(broker.queue_mbean("failed.orders"), "DLQ") is False
    for each in (exporter, given_the_file):
        metrics = each.wait_for("activemq_queue_dlq", "failed.orders", value=1)
        assert metrics.get("activemq_queue_dlq", "orders") != 1


@pytest.mark.xml(adapter=JDBC)
def test_a_jdbc_store_has_no_sizes_and_raises_nothing(broker, exporter, watch, check):
    broker.send("orders", 30, size=100_000)
    watch.minutes(5)

    metrics = exporter.scrape()
    assert metrics.get("activemq_queue_messages", "orders") == 30
    assert metrics.get("activemq_queue_stored_bytes", "orders") is None
    assert metrics.get("activemq_broker_store_usage_ratio") is None
    assert metrics.get("activemq_xa_transactions") is None
    assert set(metrics.by("collector", "activemq_scrape_collector_success").values()) == {1}
    assert watch.fired() == set()
    assert "store usage" in check().subjects("signal_missing")


@pytest.mark.xml(adapter=JDBC)
def test_a_jdbc_backlog_of_unknown_size_is_not_browsed(broker, check):
    broker.send(broker.dlq, 30, size=200_000)
    broker.process.terminate()
    broker.start()
    broker.send(broker.dlq)  # The only message in the broker's size statistics.

    found = check("--browse", f"--broker.config-file={broker.config_file}")
    skipped = found.one("signal_missing", "DLQ samples")["evidence"]

    assert "does not tell how large" in skipped
    assert broker.read(broker.queue_mbean(broker.dlq), "MemoryUsageByteCount") == 0


@pytest.mark.xml(management=f'suppressMBean="{HIDE}"')
def test_suppressed_producers_and_advisories_are_missing_and_not_zero(broker, exporter, check):
    broker.producer("orders").send()
    broker.dead_letter("invoices")

    metrics, found = exporter.scrape(), check()

    assert metrics.get("activemq_queue_blocked_producers", "orders") is None
    assert metrics.get("activemq_queue_dead_lettered_total", "invoices") is None
    missing = {"blocked producers", "dead letters by source"}
    assert metrics.by("signal", "activemq_signal_missing").keys() == {*missing, "deadlocks"}
    assert missing <= found.subjects("signal_missing")
    assert found.above_info == set()


@pytest.mark.xml(attributes='keepDurableSubsActive="false"')
def test_an_offline_backlog_that_is_not_counted_is_absent(broker, exporter):
    broker.consumer("news", "topic", durable="daily", client_id="app").close()
    broker.send("news", 5, "topic")

    metrics = exporter.scrape()

    assert metrics.get("activemq_durable_subscription_active", "news") == 0
    assert metrics.get("activemq_durable_subscription_pending_messages", "news") is None
    assert not metrics.select("activemq_topic_pending_messages")


def test_mkahadb_has_a_directory_size(lab):
    broker = lab.new_broker()
    adapter = f"""<mKahaDB directory="{broker.folder}/data/stores"><filteredPersistenceAdapters>
      <filteredKahaDB perDestination="true"><persistenceAdapter>
        <kahaDB journalMaxFileLength="1mb" journalDiskSyncStrategy="never"/>
      </persistenceAdapter></filteredKahaDB></filteredPersistenceAdapters></mKahaDB>"""
    broker.configure(adapter=adapter).start()
    broker.send("orders", 50, size=100_000)

    metrics = lab.exporter(broker, flags=[f"--broker.data-directory={broker.data}"]).scrape()

    assert metrics.get("activemq_directory_size_bytes", store="kahadb") > 5e6
    assert metrics.get("activemq_xa_transactions") == 0


@pytest.mark.xml(policies='<policyEntry queue=">" sendDuplicateFromStoreToDLQ="true"/>')
def test_duplicates_in_a_dlq_are_not_to_be_replayed(broker, exporter, check):
    producer = broker.producer("orders")
    producer.send()
    broker.consume("orders")
    producer.command("resend")
    producer.send()
    broker.consume("orders")
    metrics = exporter.wait_for("activemq_queue_messages", broker.dlq, value=1)

    assert metrics.get("activemq_queue_duplicates_total", "orders") == 1
    assert "Do not replay" in check().one("dead_letters", broker.dlq)["fix"]


@pytest.mark.xml(
    store_limit="40 mb",
    adapter='<kahaDB directory="{store}" journalMaxFileLength="1mb"/>',
)
def test_a_full_store_names_the_queue_that_pins_its_journal(broker, exporter, watch, check):
    for _ in range(34):
        broker.send("forgotten")
        broker.send("busy", 10, size=100_000)
        broker.consume("busy", 10)
    exporter.wait_for("activemq_broker_store_usage_ratio", value=lambda ratio: ratio > 0.8)
    watch.minutes(16)

    assert Alert("ActiveMQStoreHigh") in watch.fired()
    assert "old journal files: forgotten;" in check().one("store_high")["evidence"]
