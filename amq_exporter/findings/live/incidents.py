"""What is going wrong on a broker now."""

from collections.abc import Mapping

from amq_exporter.findings.catalogue import finding
from amq_exporter.findings.live.broker_limits import judge_broker_limits
from amq_exporter.findings.live.notes import notes
from amq_exporter.findings.live.redundancy import judge_redundancy
from amq_exporter.findings.live.transactions import judge_transactions
from amq_exporter.findings.live.verdicts import verdict_findings
from amq_exporter.snapshot import Finding, Sample, Snapshot


def not_serving(snapshot: Snapshot) -> list[Finding]:
    """Also called when the scrape has failed, as it can in a deadlock."""
    return [
        finding("not_serving", reason, why) for reason, why in snapshot.not_serving.items() if why
    ]


def judge_incidents(
    snapshot: Snapshot, samples: Mapping[str, Sample] | None = None
) -> list[Finding]:
    if not snapshot.broker or not snapshot.broker.active:
        return []
    symptoms = verdict_findings(snapshot, samples or {})
    return [
        *not_serving(snapshot),
        *judge_broker_limits(snapshot),
        *judge_transactions(snapshot),
        *judge_redundancy(snapshot),
        *symptoms,
        *notes(snapshot, symptoms),
        *(
            finding("collector_failed", name, why)
            for name, why in snapshot.collectors.items()
            if why
        ),
    ]
