"""A wrong entry of `custom_metrics` is refused with its place."""

import json

import pytest

GOOD = {"name": "site_a", "mbean": "app:type=Pool,name=*", "attribute": "Size"}


@pytest.mark.parametrize(
    ("wrong", "said"),
    [
        ({"name": "activemq_queue_messages"}, "[1].name: activemq_queue_messages clashes"),
        ({"name": "activemq_queue_enqueued"}, "[1].name: activemq_queue_enqueued clashes"),
        ({"name": "amq_exporter_tasks"}, "[1].name: amq_exporter_tasks clashes"),
        ({"name": "activemq_queue_queue_size"}, "[1].name: activemq_queue_queue_size clashes"),
        ({"name": "up"}, "[1].name: up clashes"),
        ({"name": "ALERTS"}, "[1].name: ALERTS clashes"),
        ({"name": "_total", "type": "counter"}, "[1].name: not a metric's name"),
        ({"name": "page-size"}, "[1].name: not a metric's name"),
        ({"name": "site_a"}, ": entries [0] and [1] both take the name site_a"),
        ({"type": "counter"}, "[1]: a counter's name ends in _total"),
        ({"mbean": "Pool"}, "[1].mbean: not an ObjectName"),
        ({"mbean": "app:type=Pool, name=*"}, "[1].mbean: a space beside a key"),
        ({"mbean": "app<type=Pool><>Size: (.*)"}, "[1].mbean: this is a jmx_exporter pattern"),
        ({"attribute": "Size,Used"}, "[1].attribute: give one attribute"),
        ({"attribute": None}, "[1].attribute: is required"),
        ({"labels": {"broker": "name"}}, "[1].labels.broker: the exporter sets"),
        ({"labels": {"pool": "Name"}}, "[1]: labels.pool: unknown ObjectName key 'Name'; did you"),
    ],
)
def test_a_wrong_entry(refusal, wrong, said):
    entries = [GOOD, GOOD | {"name": "site_b"} | wrong]
    file = json.dumps({"brokers": [{"url": "mq", "custom_metrics": entries}]})
    assert f"exporter.yml: brokers[0].custom_metrics{said}" in refusal(file=file)


def test_a_brokers_entries_join_the_defaults_and_keep_their_type(load, refusal):
    def file(own):
        defaults = [GOOD, GOOD | {"name": "site_b"}]
        brokers = [{"url": "mq", "custom_metrics": [GOOD | own]}]
        return json.dumps({"custom_metrics": defaults, "brokers": brokers})

    [broker] = load(file=file({"attribute": "Used"})).targets()
    assert {m.name: m.attribute for m in broker.custom_metrics} == {
        "site_a": "Used",
        "site_b": "Size",
    }
    clash = file({"name": "site_a_total", "type": "counter"})
    assert "the counter site_a_total clashes with the gauge site_a" in refusal(file=clash)
