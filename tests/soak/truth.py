"""Holds a scrape against the broker itself, and against an exporter that has no history."""

import re

_CLASSIC = {
    "activemq_queue_messages": "QueueSize",
    "activemq_queue_consumers": "ConsumerCount",
    "activemq_queue_enqueued_total": "EnqueueCount",
    "activemq_queue_dequeued_total": "DequeueCount",
    "activemq_queue_dispatched_total": "DispatchCount",
    "activemq_queue_inflight_messages": "InFlightCount",
}
_ARTEMIS = {
    "activemq_queue_messages": "MessageCount",
    "activemq_queue_consumers": "ConsumerCount",
    "activemq_queue_enqueued_total": "MessagesAdded",
    "activemq_queue_acknowledged_total": "MessagesAcknowledged",
    "activemq_queue_inflight_messages": "DeliveringCount",
}
# What moves on a still broker: clocks, the JVM, and what its expiry sweep pages in.
_MOVING = re.compile(
    r"activemq_(jvm_.*|store_.*|.*_(age|uptime|duration)_seconds|.*memory_bytes|.*cache_enabled)"
)
_AGES = (
    "activemq_queue_oldest_message_age_partial",
    "activemq_queue_cause_info",
    "activemq_queue_stuck_consumer_info",
)
# Artemis is asked whether a queue is paused only if it stood still since the previous scrape.
_BY_HISTORY = {"classic": _AGES, "artemis": (*_AGES, "activemq_queue_paused")}


def from_broker(broker):
    """The core values of every queue, read without the exporter's code."""
    if broker.flavor == "classic":
        attributes, pattern = _CLASSIC, broker.queue_mbean("*")
    else:
        attributes, pattern = _ARTEMIS, broker.queue_mbean("*").replace('"*"', "*")
    beans = broker.read(pattern, ["Name", *attributes.values()]).values()
    return {
        (metric, bean["Name"]): bean[attribute]
        for bean in beans
        for metric, attribute in attributes.items()
    }


def core_values(metrics, flavor):
    names = _CLASSIC if flavor == "classic" else _ARTEMIS
    return {(s.name, s.labels["destination"]): s.value for s in metrics.samples if s.name in names}


def steady_values(metrics, flavor):
    return {
        (sample.name, *sorted(sample.labels.items())): sample.value
        for sample in metrics.samples
        if sample.name.startswith("activemq_")
        and not _MOVING.fullmatch(sample.name)
        and sample.name not in _BY_HISTORY[flavor]
    }


def differences(seen, expected):
    return [
        f"{key}: {seen.get(key)}, not {expected.get(key)}"
        for key in seen.keys() | expected.keys()
        if seen.get(key) != expected.get(key)
    ]
