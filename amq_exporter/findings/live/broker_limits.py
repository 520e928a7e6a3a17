"""Limits of the whole broker that stop or refuse its clients."""

from collections.abc import Iterator

from amq_exporter.findings.catalogue import finding
from amq_exporter.findings.wording import counted, duration, listed, share, usages
from amq_exporter.history.growth import LONGEST_GROWTH
from amq_exporter.snapshot import Broker, Finding, Rises, Snapshot

# So near its limit on open files, the broker is about to refuse clients.
_MOST_DESCRIPTORS = 0.95
# The same as in alerts/thresholds.rules.yml.
DEFAULTS = {"temp_high_ratio": 0.5, "store_high_ratio": 0.8, "scheduled_messages": 10}


def judge_broker_limits(snapshot: Snapshot) -> Iterator[Finding]:
    assert snapshot.broker
    thresholds, rises = (
        DEFAULTS | snapshot.alerts.thresholds,
        snapshot.rises or Rises(0, 0, 0, {}, {}),
    )
    yield from _usage(snapshot, snapshot.broker, thresholds)
    yield from _refusals(snapshot, rises)
    for each in snapshot.growth:
        if each.seconds > LONGEST_GROWTH:
            evidence = f"from {each.start:,} to {each.latest:,} in {duration(each.seconds)}"
            if snapshot.busiest_client:
                evidence += "; {} has most connections, about {:,}".format(*snapshot.busiest_client)
            yield finding("connections_growing", each.what, evidence)
    waiting, rise = snapshot.broker.scheduled_messages or 0, rises.scheduled_messages
    retried = [queue.name for queue in snapshot.queues if queue.retried_by_broker]
    # Over a minute, the number of delayed messages varies by a few in any case.
    usual = thresholds["scheduled_messages"]
    if waiting > max(usual, rise) and rise > (0 if retried else usual):
        evidence = f"{counted(waiting, 'message')}, up from {waiting - rise:,}"
        if retried:
            evidence += f"; they may be retries of {listed(retried)}"
        yield finding("scheduler_growing", None, evidence)


def _usage(snapshot: Snapshot, broker: Broker, thresholds: dict[str, float]) -> Iterator[Finding]:
    for name, usage, high in (
        ("temp", broker.temp, thresholds["temp_high_ratio"]),
        ("store", usages(snapshot).get("store", broker.store), thresholds["store_high_ratio"]),
        ("scheduler", broker.scheduler, thresholds["store_high_ratio"]),
        ("memory", broker.memory, 1),
    ):
        ratio = usage.ratio or 0
        if ratio >= 1 or ratio > high:
            evidence = share(usage) + (_holders(snapshot) if name == "store" else "")
            yield finding(f"{name}_{'full' if ratio >= 1 else 'high'}", None, evidence)


def _holders(snapshot: Snapshot) -> str:
    """One old message keeps a whole journal file, so the oldest matter as much as the largest."""
    stored = [queue for queue in snapshot.queues if queue.messages and queue.stored_bytes != 0]
    largest = sorted(stored, key=lambda queue: -(queue.stored_bytes or 0))
    oldest = sorted(
        (queue for queue in stored if queue.stuck),
        key=lambda queue: (-(queue.oldest_message_age_seconds or 0), bool(queue.consumers)),
    )
    offline = [each for each in snapshot.durable_subscriptions if each.pending and not each.active]
    suspects = {
        "not moving, so likely to keep old journal files": [queue.name for queue in oldest],
        "with an offline subscriber": list(dict.fromkeys(each.topic for each in offline)),
        "largest": [queue.name for queue in largest],
    }
    return "".join(f"; {why}: {listed(names)}" for why, names in suspects.items() if names)


def _refusals(snapshot: Snapshot, rises: Rises) -> Iterator[Finding]:
    for connector in snapshot.connectors:
        parts = []
        if connector.limit is not None and (connector.connections or -1) >= connector.limit:
            parts.append(f"{connector.connections:,} of {connector.limit:,} connections")
        if refused := rises.refused.get(connector.name):
            parts.append(f"{counted(refused, 'client')} refused just now")
        if parts:
            yield finding("clients_refused", connector.name, ", ".join(parts))
    if sends := rises.uncommitted_exceeded:
        evidence = f"{counted(sends, 'send')} refused just now"
        yield finding("clients_refused", "maxUncommittedCount", evidence)
    jvm = snapshot.jvm
    if jvm and jvm.max_files and (jvm.open_files or 0) > _MOST_DESCRIPTORS * jvm.max_files:
        evidence = f"{jvm.open_files:,} of {jvm.max_files:,} are open"
        yield finding("clients_refused", "file descriptors", evidence)
