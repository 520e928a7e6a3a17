"""What is going wrong on a broker now."""

from collections.abc import Mapping

from amq_exporter.findings.catalogue import finding
from amq_exporter.findings.live.broker_limits import judge_broker_limits
from amq_exporter.findings.live.notes import notes
from amq_exporter.findings.live.redundancy import judge_redundancy
from amq_exporter.findings.live.transactions import judge_transactions
from amq_exporter.findings.live.verdicts import worded
from amq_exporter.snapshot import Finding, Sample, Snapshot


def not_serving(now: Snapshot) -> list[Finding]:
    """It may be known although other reads have failed, as they can in a deadlock."""
    return [finding("not_serving", reason, why) for reason, why in now.not_serving.items() if why]


def judge_incidents(now: Snapshot, samples: Mapping[str, Sample] | None = None) -> list[Finding]:
    if not now.broker or not now.broker.active:
        return []
    symptoms = worded(now, samples or {})
    return [
        *not_serving(now),
        *judge_broker_limits(now),
        *judge_transactions(now),
        *judge_redundancy(now),
        *symptoms,
        *notes(now, symptoms),
        *(finding("collector_failed", name, why) for name, why in now.collectors.items() if why),
    ]
