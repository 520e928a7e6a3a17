"""Limits of the whole broker that stop or refuse its clients."""

from collections.abc import Iterator

from amq_exporter.findings.catalogue import finding
from amq_exporter.findings.live.baseline import Baseline
from amq_exporter.findings.live.thresholds import DEFAULT_THRESHOLDS
from amq_exporter.findings.wording import counted, listed, share
from amq_exporter.snapshot import Broker, Finding, Snapshot

_MOST_DESCRIPTORS = 0.95


def judge_broker_limits(now: Snapshot, before: Baseline | None) -> Iterator[Finding]:
    assert now.broker
    thresholds = DEFAULT_THRESHOLDS | now.alerts.thresholds
    yield from _usage(now, now.broker, thresholds)
    yield from _refusals(now, now.broker, before)
    waiting, earlier = now.broker.scheduled_messages, before.scheduled if before else None
    retried = [queue.name for queue in now.queues if queue.retried_by_broker]
    # In so short a look, delayed messages come and go by a few in any case.
    usual = thresholds["scheduled_messages"]
    if waiting and earlier and waiting > usual and waiting - earlier > (0 if retried else usual):
        evidence = f"{counted(waiting, 'message')}, up from {earlier:,}"
        if retried:
            evidence += f"; they may be retries of {listed(retried)}"
        yield finding("scheduler_growing", None, evidence)


def _usage(now: Snapshot, broker: Broker, thresholds: dict[str, float]) -> Iterator[Finding]:
    for name, usage, high in (
        ("temp", broker.temp, thresholds["temp_high_ratio"]),
        ("store", broker.store, thresholds["store_high_ratio"]),
        ("scheduler", broker.scheduler, thresholds["store_high_ratio"]),
        ("memory", broker.memory, 1),
    ):
        ratio = usage.ratio or 0
        if ratio >= 1 or ratio > high:
            evidence = share(usage) + (_holders(now) if name == "store" else "")
            yield finding(f"{name}_{'full' if ratio >= 1 else 'high'}", None, evidence)


def _holders(now: Snapshot) -> str:
    """One old message keeps a whole journal file, so the oldest matter as much as the largest."""
    stored = [queue for queue in now.queues if queue.messages and queue.stored_bytes != 0]
    largest = sorted(stored, key=lambda queue: -(queue.stored_bytes or 0))
    oldest = sorted(
        (queue for queue in stored if queue.stuck),
        key=lambda queue: (-(queue.oldest_message_age_seconds or 0), bool(queue.consumers)),
    )
    offline = [each for each in now.durable_subscriptions if each.pending and not each.active]
    suspects = {
        "not moving, so likely to keep old journal files": [queue.name for queue in oldest],
        "with an offline subscriber": list(dict.fromkeys(each.topic for each in offline)),
        "largest": [queue.name for queue in largest],
    }
    return "".join(f"; {why}: {listed(names)}" for why, names in suspects.items() if names)


def _refusals(now: Snapshot, broker: Broker, before: Baseline | None) -> Iterator[Finding]:
    for connector in now.connectors:
        parts = []
        if connector.limit is not None and (connector.connections or -1) >= connector.limit:
            parts.append(f"{connector.connections:,} of {connector.limit:,} connections")
        if refused := _rise(
            connector.refused, before.refused.get(connector.name) if before else None
        ):
            parts.append(f"{counted(refused, 'client')} refused just now")
        if parts:
            yield finding("clients_refused", connector.name, ", ".join(parts))
    if sends := _rise(broker.uncommitted_exceeded, before.uncommitted_exceeded if before else None):
        evidence = f"{counted(sends, 'send')} refused just now"
        yield finding("clients_refused", "maxUncommittedCount", evidence)
    jvm = now.jvm
    if jvm and jvm.max_files and (jvm.open_files or 0) > _MOST_DESCRIPTORS * jvm.max_files:
        evidence = f"{jvm.open_files:,} of {jvm.max_files:,} are open"
        yield finding("clients_refused", "file descriptors", evidence)


def _rise(now: int | None, earlier: int | None) -> int:
    return 0 if now is None or earlier is None else max(now - earlier, 0)
