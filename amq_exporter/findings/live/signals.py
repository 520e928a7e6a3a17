"""What cannot be seen on a broker, and how to turn it on."""

from collections.abc import Iterator

from amq_exporter.findings.catalogue import finding
from amq_exporter.findings.wording import listed
from amq_exporter.settings import BrokerSettings
from amq_exporter.snapshot import CUSTOM_SIGNAL, Finding, Snapshot

_FIXES = {"deadlocks": "Install the broker plugin, or allow the question (docs/security.md)."}


def missing_signals(snapshot: Snapshot, settings: BrokerSettings) -> Iterator[Finding]:
    if not snapshot.broker or not snapshot.broker.active:
        return
    yield from withheld_signals(snapshot)
    for subject, evidence, fix in (*_of_settings(settings), *_of_broker(snapshot, settings)):
        yield finding("signal_missing", subject, evidence, fix=fix)


def withheld_signals(snapshot: Snapshot) -> Iterator[Finding]:
    fix = "docs/broker-calls.md has the calls to allow and their budgets; docs/limits.md the rest."
    custom_fix = "Check its entry of custom_metrics against docs/custom-metrics.md."
    for signal, why in snapshot.missing_signals.items():
        custom = signal.startswith(CUSTOM_SIGNAL)
        own = _FIXES.get(signal, custom_fix if custom else fix)
        yield finding("signal_missing", signal, why, fix=own)


def _of_settings(settings: BrokerSettings) -> Iterator[tuple[str, str, str]]:
    if not settings.broker_config_file:
        yield "policies", "JMX shows only some", "Give --broker.config-file."
    if not settings.data_directory:
        yield "bytes on disk", "JMX gives only a percentage", "Give --broker.data-directory."
    for name, wanted in settings.collectors.items():
        if not wanted:
            yield name, "the collector is switched off", f"Give --collector.{name}."


def _of_broker(snapshot: Snapshot, settings: BrokerSettings) -> Iterator[tuple[str, str, str]]:
    holding = [queue for queue in snapshot.queues if queue.messages]
    ageless = [queue.name for queue in holding if queue.oldest_message_age_seconds is None]
    if ageless and settings.collects("age"):
        yield "message age", f"unknown for {listed(ageless)}", "Let the login read the counters."
    if unjudged := [queue.name for queue in holding if queue.spilling is None]:
        yield "spill", f"unknown for {listed(unjudged)}", "On Classic, use KahaDB."
    for reason, number in snapshot.omitted.items():
        if number:
            yield (
                "destinations",
                f"{number:,} left out ({reason})",
                "Raise --scrape.timeout."
                if reason == "deadline"
                else "Review the filters, the cap, suppressMBean and the login's permissions.",
            )
    if snapshot.broker and snapshot.broker.flavor == "classic":
        if snapshot.broker.persistent and snapshot.broker.store.ratio is None:
            yield "store usage", "only KahaDB measures itself", "Watch the database."
        if not snapshot.plugin:
            yield (
                "redeliveries",
                "Classic counts neither those inside a client, nor refused sends and lost messages",
                "Install the broker plugin (docs/plugin.md), which also counts true completions, "
                "dead letters without advisories, and the exact size of a spill.",
            )
        return
    if not snapshot.plugin:
        yield (
            "redeliveries",
            "Artemis counts neither those nor dropped messages, and takes a purge for a failure",
            "Install the broker plugin (docs/plugin.md), which counts each of them, and finds a "
            "poison message beside busy traffic.",
        )
    yield "failure causes", "Artemis keeps none", "Read the consumer's log."
    if snapshot.broker and snapshot.broker.store.ratio is None:
        yield "disk usage", "the broker does not watch its disk", "Set max-disk-usage."
