"""`custom_metrics` against the fake."""

import pytest
from prometheus_client import parser
from prometheus_client.openmetrics import parser as openmetrics_parser

from amq_exporter.findings.live.signals import withheld_signals
from amq_exporter.metrics.named import render_named
from amq_exporter.snapshot import NamedMetric, Snapshot
from tests.faults.fixtures import depths, failed_collectors

QUEUES = "org.apache.activemq:type=Broker,brokerName=*,destinationType=Queue,destinationName=*"


def entry(name, attribute, mbean=QUEUES, **keys):
    labels = {"queue": "destinationName"} if mbean == QUEUES else {}
    return {"name": name, "mbean": mbean, "attribute": attribute, "labels": labels, **keys}


async def test_each_entry_fails_alone_and_says_why(classic, server, reader):
    for name in "abc":
        classic.queue(name, 1, MaxPageSize=200, Secret="1234")
    classic.add("app:type=Pool", {"Use": {"used": 5, "max": -1, "of": {"on": True, "by": "me"}}})
    entries = [
        entry("no_bean", "Use", "app:type=Gone"),
        entry("no_attribute", "Nothing"),
        entry("text", "Secret"),
        entry("ambiguous", "MaxPageSize", labels={}),
        entry("capped", "MaxPageSize", max_series=2),
        entry("whole", "Use", "app:type=Pool"),
        entry("member_total", "Use.used", "app:type=Pool", type="counter", scale=0.5),
    ]
    exporter = reader(server.address, custom_metrics=entries)
    metrics = await exporter.scrape()

    assert metrics.by("key", "whole") == {"used": 5, "max": -1, "of.on": 1}
    assert metrics.get("member_total") == 2.5
    assert metrics.by("queue", "capped") == {"a": 200, "b": 200}
    assert not metrics.select("text") + metrics.select("ambiguous")
    said = {
        k.removeprefix("custom metric "): v for k, v in exporter.snapshot.missing_signals.items()
    }
    assert said == {
        "no_bean": "no MBean matches app:type=Gone",
        "no_attribute": "Nothing is absent, or is not a number",
        "text": "Secret is absent, or is not a number",
        "ambiguous": "several MBeans give the same labels; add a label for the key that differs",
        "capped": "cut at 2 series; narrow mbean or raise max_series",
    }
    assert metrics.get("activemq_signal_missing", signal="custom metric no_bean") == 1
    assert failed_collectors(metrics) == set()
    # Three for the ambiguous entry, and only two for the capped one.
    assert sum(request.get("attribute") == ["MaxPageSize"] for request in classic.requests) == 5


@pytest.mark.parametrize("fault", ["hang", 500])
async def test_a_getter_that_hangs_or_breaks_costs_only_its_entry(classic, server, reader, fault):
    classic.queue("orders", 3, MaxPageSize=200)
    server.fail(fault, only="Slow")
    exporter = reader(
        server.address, custom_metrics=[entry("slow", "Slow"), entry("quick", "MaxPageSize")]
    )
    assert depths(await exporter.scrape(0.4)) == {"orders": 3}
    metrics = await exporter.scrape(0.4)
    server.heal()

    assert (depths(metrics), metrics.get("quick")) == ({"orders": 3}, 200)
    assert list(exporter.snapshot.missing_signals) == ["custom metric slow"]
    assert failed_collectors(metrics) == ({"custom"} if fault == "hang" else set())


async def test_a_getter_that_hangs_never_takes_the_second_connection(classic, server, reader):
    server.fail("hang", only="Slow")
    exporter = reader(
        server.address, custom_metrics=[entry("slow", "Slow"), entry("quick", "QueueSize")]
    )
    # With each new queue, the request differs from the one that hangs.
    for name in "abc":
        classic.queue(name, 1)
        metrics = await exporter.scrape(0.4)
    assert depths(metrics) == metrics.by("queue", "quick") == dict.fromkeys("abc", 1)
    assert failed_collectors(metrics) == {"custom"}
    [finding] = withheld_signals(exporter.snapshot)
    assert "docs/custom-metrics.md" in finding.fix

    server.heal()
    while failed_collectors(await exporter.scrape()):
        pass
    assert "is absent" in exporter.snapshot.missing_signals["custom metric slow"]


@pytest.mark.parametrize("slots", [1, 2])
async def test_however_many_getters_hang_the_broker_stays_up(classic, server, reader, slots):
    classic.queue("orders", 3)
    server.fail("hang", only="Slow")
    entries = [entry(f"slow{number}", f"Slow{number}") for number in range(9)]
    # That is more than the eight requests that the reader allows to all brokers together.
    exporter = reader(server.address, custom_metrics=entries, max_requests=slots)
    for _ in range(4):
        metrics = await exporter.scrape(0.4)
        assert (depths(metrics), failed_collectors(metrics)) == ({"orders": 3}, {"custom"})


async def test_another_brokers_beans_are_not_this_ones(classic, server, reader):
    classic.queue("orders", 3)
    classic.add(QUEUES.replace("*", "other", 1).replace("*", "theirs"), {"QueueSize": 1})
    metrics = await reader(server.address, custom_metrics=[entry("size", "QueueSize")]).scrape()
    assert metrics.by("queue", "size") == {"orders": 3}


@pytest.mark.parametrize("reading", [parser, openmetrics_parser], ids=["text", "openmetrics"])
def test_any_text_survives_and_brokers_share_a_family(reading):
    odd, openmetrics = 'a "b" \\n\n# c', reading is openmetrics_parser
    metric = NamedMetric("x_total", "counter", odd, ["name", "key"], [([odd, ""], 1.5)])
    snapshots = [Snapshot(label, 0, custom_metrics=[metric]) for label in ("one", odd)]
    text = b"".join(render_named(snapshots, openmetrics)).decode() + "# EOF\n"
    [family] = reading.text_string_to_metric_families(text)
    assert (family.name, family.type, family.documentation) == ("x", "counter", odd)
    assert [(sample.labels, sample.value) for sample in family.samples] == [
        ({"broker": label, "name": odd}, 1.5) for label in ("one", odd)
    ]
