"""What either broker's optional plugin counts. docs/plugin.md has the format."""

import time
from collections.abc import Mapping
from urllib.parse import parse_qsl

from amq_exporter import clock
from amq_exporter.brokers.collector import BrokerContext
from amq_exporter.brokers.plugin_tables import ASK_AGAIN_SECONDS, Presence, mbean
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Read
from amq_exporter.jolokia.values import count
from amq_exporter.off_loop import off_loop
from amq_exporter.snapshot import Destination, Plugin, Queue, Snapshot

Figures = Mapping[str, int]
# By kind, which is "queue" or "topic", and name. Destinations with no counts are left out.
Report = dict[tuple[str, str], Figures]

HELP = "exact redeliveries, completions and losses, where the broker plugin is installed"


def is_installed(context: BrokerContext) -> bool:
    return context.settings.collects("plugin") and context.memory.recall(Presence).found


async def read(context: BrokerContext, reads: PacedReads, snapshot: Snapshot) -> Report | None:
    """None without a plugin, and when it cannot be read. `is_installed` tells which."""
    presence = context.memory.recall(Presence)
    if time.monotonic() < presence.absent_until:
        return None
    request = Read(mbean(context), ("Destinations", "Errors"))
    if presence.found:
        bean = await reads.one(request)
    else:
        bean = None
        with reads.optional("the plugin's counts"):
            bean = await reads.one(request)
        if bean is None and not reads.missing:
            presence.absent_until = time.monotonic() + ASK_AGAIN_SECONDS
    text = (bean or {}).get("Destinations")
    if not bean or not isinstance(text, str):
        if presence.found:
            reads.note("the plugin no longer answers")
        return None
    presence.found = True
    try:
        context.plugin_report = await off_loop(text.count("\n"), _parse, text)
    except ValueError:
        reads.note("the plugin's report is not in a format that this release knows")
        return None
    snapshot.plugin = Plugin(count(bean.get("Errors")))
    return context.plugin_report


def _parse(text: str) -> Report:
    report: Report = {}
    for line in text.splitlines():
        destination, *figures = parse_qsl(line, keep_blank_values=True, strict_parsing=True)
        report[destination] = {key: int(value) for key, value in figures}
    return report


def fill(destination: Destination, figures: Figures, no_losses: Figures) -> None:
    """`no_losses` has a 0 for each reason that can apply, and nearly all destinations share it."""
    get = figures.get
    destination.redelivered, destination.refused = get("redelivered", 0), get("refused", 0)
    lost = {reason: get(f"lost.{reason}", 0) for reason in no_losses} if figures else {}
    destination.lost = lost if any(lost.values()) else no_losses
    if isinstance(destination, Queue):
        destination.retry_age_seconds = clock.age(ms / 1000) if (ms := get("retry_ms")) else None


async def fill_dead_letters(context: BrokerContext, reads: PacedReads, snapshot: Snapshot) -> None:
    if (report := context.plugin_report) is None:
        # Any other source counts from another start, so a switch to it could look like a burst.
        reads.note("the plugin, which counts them, was not read")
    else:
        await off_loop(len(snapshot.queues), _fill_dead_letters, snapshot, report)


def _fill_dead_letters(snapshot: Snapshot, report: Report) -> None:
    for topic in snapshot.topics:
        topic.dead_lettered = report.get(("topic", topic.name), {}).get("dead_lettered", 0)
    for queue in snapshot.queues:
        figures = report.get(("queue", queue.name), {})
        queue.dead_lettered = figures.get("dead_lettered", 0)
        if targets := {key[4:]: n for key, n in figures.items() if key.startswith("dlq.")}:
            queue.dead_letter_targets = targets
            queue.dead_letter_queue = max(targets, key=targets.__getitem__)
