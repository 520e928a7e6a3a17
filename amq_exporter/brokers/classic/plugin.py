"""What the optional broker plugin counts. docs/plugin.md has the format."""

import time
from urllib.parse import parse_qsl

from amq_exporter import clock
from amq_exporter.brokers.classic import queues, topics
from amq_exporter.brokers.classic.context import Context
from amq_exporter.brokers.classic.plugin_queues import ASK_AGAIN_SECONDS, Presence, mbean
from amq_exporter.brokers.collector import Collector
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Read
from amq_exporter.jolokia.values import count
from amq_exporter.snapshot import LOSS_REASONS, Destination, Plugin, Queue, Snapshot

Figures = dict[str, int]

_LOSS_KEYS = [(reason, f"lost.{reason}") for reason in LOSS_REASONS]
# Nearly every queue has these, so they share one copy.
_NO_LOSSES = dict.fromkeys(LOSS_REASONS, 0)


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    presence = context.memory.recall(Presence)
    context.has_plugin = presence.found
    if time.monotonic() < presence.absent_until:
        return
    request = Read(mbean(context), ("Destinations", "Errors"))
    if presence.found:
        bean = await reads.one(request)
    else:
        bean = None
        with reads.optional("the plugin's counts"):
            bean = await reads.one(request)
        if bean is None and not reads.missing:
            presence.absent_until = time.monotonic() + ASK_AGAIN_SECONDS
    report = (bean or {}).get("Destinations")
    if not bean or not isinstance(report, str):
        if presence.found:
            reads.note("the plugin no longer answers")
        return
    context.has_plugin = presence.found = True
    try:
        rows = _rows(report)
    except ValueError:
        reads.note("the plugin's report is not in a format that this release knows")
        return
    snapshot.plugin = Plugin(count(bean.get("Errors")))
    context.dead_letters = {}
    for kind, destinations in (("queue", snapshot.queues), ("topic", snapshot.topics)):
        for destination in destinations:
            figures = rows.get((kind, destination.name), {})
            _fill(destination, figures)
            if number := figures.get("dead_lettered"):
                context.dead_letters[kind, destination.name] = number, _targets(figures)


def _rows(report: str) -> dict[tuple[str, str], Figures]:
    rows = {}
    for line in report.splitlines():
        destination, *figures = parse_qsl(line, keep_blank_values=True, strict_parsing=True)
        rows[destination] = {key: int(value) for key, value in figures}
    return rows


def _targets(figures: Figures) -> Figures:
    return {key[4:]: number for key, number in figures.items() if key.startswith("dlq.")}


def _fill(destination: Destination, figures: Figures) -> None:
    get = figures.get
    destination.redelivered, destination.refused = get("redelivered", 0), get("refused", 0)
    lost = {reason: get(key, 0) for reason, key in _LOSS_KEYS}
    if isinstance(destination, Queue):
        destination.lost = lost if any(lost.values()) else _NO_LOSSES
        destination.acknowledged = None if get("wildcard") else get("completed", 0)
        destination.retry_age_seconds = clock.age(get("retry_ms", 0) / 1000) or None
    else:
        # The broker reports these as it does a slow subscriber's discards.
        del lost["temp_full"]
        destination.lost = lost
    # It cannot see a topic's durable or wildcard subscribers, so there none is not 0.
    if isinstance(destination, Queue) or "spilled" in figures:
        destination.spilled_messages = get("spilled", 0)
        destination.counted_spill_bytes = get("spilled_bytes", 0)


COLLECTOR = Collector(
    "plugin",
    "exact redeliveries, completions, losses and spills, where the broker plugin is installed",
    collect,
    "classic",
    needs=(queues.COLLECTOR, topics.COLLECTOR),
)
