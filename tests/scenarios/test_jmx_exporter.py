"""`--compat.jmx-exporter` beside the real jmx_exporter, on one broker."""

import re

import pytest
import yaml
from prometheus_client.openmetrics.parser import text_string_to_metric_families

from amq_exporter.brokers.classic.jmx_exporter import NAMES
from tests.lab.broker import SMALL_AND_QUICK
from tests.lab.classic import NO_SWEEP
from tests.lab.exporter import Metrics, http_get
from tests.lab.jars import jars
from tests.lab.processes import free_port, wait_until
from tests.settings.pages import page

BROKER = r"org.apache.activemq<type=Broker, brokerName=(\S*)"
# What jmx_exporter's examples/activemq.yml says.
EXAMPLE = {
    "lowercaseOutputName": True,
    "lowercaseOutputLabelNames": True,
    "blacklistObjectNames": ["org.apache.activemq:clientId=*,*"],
    "whitelistObjectNames": [
        "org.apache.activemq:destinationType=Queue,*",
        "org.apache.activemq:destinationType=Topic,*",
        "org.apache.activemq:type=Broker,brokerName=*",
    ],
    "rules": [
        *(
            {
                "pattern": rf"{BROKER}, destinationType={kind}, destinationName=(\S*)><>(\w+)",
                "name": f"activemq_{kind.lower()}_$3",
                "attrNameSnakeCase": True,
                "labels": {"destination": "$2"},
            }
            for kind in ("Queue", "Topic")
        ),
        {
            "pattern": f"{BROKER}><>CurrentConnectionsCount",
            "name": "activemq_connections",
            "type": "GAUGE",
        },
        {"pattern": f"{BROKER}><>Total(.*)Count", "name": "activemq_$2_total", "type": "COUNTER"},
        {
            "pattern": f"{BROKER}><>(.*)PercentUsage",
            "name": "activemq_$2_usage_ratio",
            "type": "GAUGE",
            "valueFactor": 0.01,
        },
    ],
}
COMPAT = {name for names in NAMES.values() for name in names.values()}
OURS_TOO = {f"activemq_queue_{end}" for end in ("cache_enabled", "cursor_full", "paused", "dlq")}


def series(metrics):
    found = {}
    for sample in metrics.samples:
        labels = {key: value for key, value in sample.labels.items() if key != "broker"}
        # Version 1.0.1 merges two of its example's metrics.
        merged = labels.pop("_objectname", "").endswith("TotalConnectionsCount")
        name = sample.name + "_total" * merged
        if name.startswith("activemq_") and "Advisory" not in labels.get("destination", ""):
            found[name, *labels.items()] = sample.value
    return found


def only(names, found):
    return {key: value for key, value in found.items() if key[0] in names}


@pytest.mark.heavy
@pytest.mark.brokers("classic")
def test_the_same_names_labels_and_values(lab):
    config, address = lab.folder / "jmx.yml", f"127.0.0.1:{free_port()}"
    config.write_text(yaml.safe_dump(EXAMPLE))
    [agent] = jars("jmx-exporter").glob("*.jar")
    java = [*SMALL_AND_QUICK, f"-javaagent:{agent}={address}:{config}"]
    broker = lab.new_broker(java_options=java).configure(policies=NO_SWEEP).start()
    broker.producer("orders").send(40, 100_000)
    broker.send("orders", 3, size=10)
    broker.consume("orders", 5)
    broker.send("eu:a=b", 4)
    broker.consumer("eu:a=b", prefetch=2)
    broker.consumer("prices", "topic")
    broker.send("prices", 6, "topic")
    exporter = lab.exporter(broker, flags=["--compat.jmx-exporter"])

    def at_one_moment():
        before = series(Metrics(http_get(f"http://{address}/metrics")))
        ours = series(exporter.scrape())
        return before == series(Metrics(http_get(f"http://{address}/metrics"))) and (before, ours)

    theirs, ours = wait_until(at_one_moment, "a broker at rest")
    assert only(COMPAT, ours) == only(COMPAT, theirs)
    orders = ("destination", "orders")
    assert [ours[name, orders] for name in OURS_TOO] == [theirs[name, orders] for name in OURS_TOO]
    assert ours["activemq_queue_queue_size", orders] == 38
    assert ours["activemq_queue_in_flight_count", ("destination", "eu_a&amp;b")] == 2
    assert ours["activemq_topic_enqueue_count", ("destination", "prices")] == 6
    assert ours["activemq_memory_usage_ratio",] > 0
    if lab.release == "classic-6.3":
        assert {name for name, *_ in ours} >= COMPAT

    left_out = {name for name, *_ in theirs} - COMPAT - OURS_TOO
    listed = re.findall(r"`(\w+)`", page("migration.md").partition("## Left out")[2])
    assert {re.sub("^activemq_(queue|topic)_", "", name) for name in left_out} <= set(listed)

    text = http_get(f"{exporter.url}/metrics", {"Accept": "application/openmetrics-text"})
    assert "activemq_connections_total" in {f.name for f in text_string_to_metric_families(text)}
