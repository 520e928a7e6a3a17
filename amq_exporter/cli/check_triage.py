"""What check has to say about one broker, as data and as text."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from amq_exporter.brokers.inspection import Inspection
from amq_exporter.brokers.sampling import Refusal
from amq_exporter.cli import report
from amq_exporter.findings.audit.artemis.running import judge_running
from amq_exporter.findings.audit.configuration import Loaded, judge_loaded
from amq_exporter.findings.catalogue import finding
from amq_exporter.findings.live.signals import missing_signals
from amq_exporter.findings.steps import Step
from amq_exporter.findings.wording import listed, share
from amq_exporter.settings import BrokerSettings
from amq_exporter.snapshot import Finding, Snapshot
from amq_exporter.status.brokers import broker_status
from amq_exporter.status.columns import about
from amq_exporter.status.model import BrokerStatus

# The text lists this many subjects for each finding, to fit a screen. The JSON has them all.
_MOST_PLACES = 10
_SKIP_FIXES = {
    Refusal.UNKNOWN_EXPIRY: "Give --broker.config-file.",
    Refusal.TOO_HEAVY: "Raise --collector.browse-max-bytes if the broker has memory to spare.",
    Refusal.TOO_MANY: "Raise --collector.inspect-queues.",
}
_ELSEWHERE = "A browse could harm the broker, so look for the causes in the consumers' logs."
_RESULTS = {"ok": "ok", "failed": "FAILED", "unknown": "-"}


class CheckedBroker(Struct):
    """All that was read from one broker."""

    settings: BrokerSettings
    steps: list[Step]
    snapshot: Snapshot
    inspection: Inspection
    config_file: Loaded


def triage(checked: CheckedBroker, all_snapshots: Sequence[Snapshot]) -> BrokerStatus:
    snapshot, others = checked.snapshot, []
    if snapshot.broker and not snapshot.failure:
        others = _configuration(checked)
        others += [*missing_signals(snapshot, checked.settings), *_gaps(checked.inspection)]
    status = broker_status(snapshot, all_snapshots, others, checked.inspection.samples)
    status.steps = checked.steps
    return status


def _configuration(checked: CheckedBroker) -> list[Finding]:
    running = judge_running(checked.snapshot, checked.inspection.address_settings)
    better_known = {found.id for found in running}
    others = judge_loaded(checked.snapshot, checked.config_file)
    return running + [found for found in others if found.id not in better_known]


def _gaps(inspection: Inspection) -> Iterator[Finding]:
    if inspection.problem:
        fix = "Let the login call browse and getAddressSettingsAsJSON, or raise --scrape.timeout."
        yield finding("signal_missing", "DLQ samples and policies", inspection.problem, fix=fix)
    if inspection.refusals:
        by_reason: dict[Refusal, list[str]] = {}
        for name, reason in inspection.refusals.items():
            by_reason.setdefault(reason, []).append(name)
        evidence = "; ".join(f"skipped {listed(names)}: {why}" for why, names in by_reason.items())
        fix = " ".join(dict.fromkeys(_SKIP_FIXES.get(why, _ELSEWHERE) for why in by_reason))
        yield finding("signal_missing", "DLQ samples", evidence, fix=fix)
    if inspection.unread_addresses:
        evidence = f"not read for {inspection.unread_addresses:,} addresses"
        yield finding("signal_missing", "policies", evidence, fix="Give --broker.config-file.")


def triage_lines(result: BrokerStatus) -> Iterator[str]:
    yield f"Broker {result.name}"
    for step in result.steps:
        yield f"  {_RESULTS[step.result]:<8}{step.name:<12}{step.detail or 'not reached'}"
    if not result.steps:
        yield f"  {result.state}: {', '.join(about(result))}".removesuffix(": ")
        yield from [f"  {result.doubt}"] if result.doubt else ()
    if result.usage:
        yield ""
        yield "Usage     " + ", ".join(f"{name} {share(u)}" for name, u in result.usage.items())
    yield from report.finding_lines(result.findings, _MOST_PLACES)
    yield ""
