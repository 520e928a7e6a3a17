"""The manual's custom metrics, and Classic's times and sizes, against the broker's own answers."""

import pytest
import yaml

from tests.faults.fixtures import failed_collectors
from tests.settings.pages import example


def test_the_manuals_entries(lab, broker):
    broker.send("orders", 3, size=5000)
    config = yaml.safe_load(example("custom-metrics.md", "yaml"))
    exporter = lab.exporter(broker, config=config)
    metrics = exporter.scrape()

    classic = broker.flavor == "classic"
    own, foreign = ("site_page_size", "site_durable_messages")[:: 1 if classic else -1]
    assert metrics.get(own, queue="orders") == (200 if classic else 3)
    missing = metrics.by("signal", "activemq_signal_missing")
    assert [name for name in missing if "custom" in name] == [f"custom metric {foreign}"]
    assert failed_collectors(metrics) == set()
    usage = broker.read("java.lang:type=MemoryPool,name=Metaspace", "Usage")
    assert metrics.get("site_metaspace_used_bytes") == pytest.approx(usage["used"], rel=0.1)
    assert metrics.by("key", "site_pool_bytes", pool="Metaspace") == pytest.approx(usage, rel=0.1)
    if classic:
        check_times_and_sizes(broker, exporter)


def check_times_and_sizes(broker, exporter):
    broker.create_queues(["unused"])
    broker.send("orders", size=9000)
    before = exporter.scrape()
    assert before.get("activemq_queue_average_wait_seconds", "orders") is None
    assert before.get("activemq_queue_average_message_bytes", "unused") is None
    assert before.get("activemq_queue_largest_message_bytes", "unused") is None

    broker.consume("orders", 4)
    metrics = exporter.wait_for("activemq_queue_messages", "orders", value=0)
    bean = broker.read(broker.queue_mbean("orders"))
    for name, attribute, unit in (
        ("average_wait_seconds", "AverageEnqueueTime", 1000),
        ("longest_wait_seconds", "MaxEnqueueTime", 1000),
        ("average_message_bytes", "AverageMessageSize", 1),
        ("largest_message_bytes", "MaxMessageSize", 1),
    ):
        assert metrics.get(f"activemq_queue_{name}", "orders") == bean[attribute] / unit > 0
    assert 9000 < bean["MaxMessageSize"] < 10_500
