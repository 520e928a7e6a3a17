"""XA transactions that nobody ends."""

from collections.abc import Iterator

from amq_exporter.findings.catalogue import finding
from amq_exporter.findings.live.baseline import Baseline
from amq_exporter.findings.live.thresholds import DEFAULT_THRESHOLDS
from amq_exporter.findings.wording import commonest, counted, duration
from amq_exporter.snapshot import Finding, Snapshot


def judge_transactions(now: Snapshot, before: Baseline | None) -> Iterator[Finding]:
    if not (xa := now.xa) or not xa.age_seconds:
        return
    parts = [f"{counted(xa.count, 'transaction')}, one seen for {duration(xa.age_seconds)}"]
    for verb, counts in (("received from", xa.receives), ("sent to", xa.sends)):
        if counts:
            parts.append(f"messages {verb} {commonest(counts)}")
    limit = (DEFAULT_THRESHOLDS | now.alerts.thresholds)["stall_seconds"]
    # Clocks start when a read ends, and the window when it begins.
    throughout = (now.taken_at - before.taken_at) / 2 if before else limit
    # A transaction manager needs milliseconds between preparing and committing.
    if xa.age_seconds > limit or (xa.prepared_seconds or 0) >= throughout:
        yield finding("transactions_in_doubt", None, "; ".join(parts))
    elif xa.age_seconds >= throughout:
        yield finding("transactions_open", None, "; ".join(parts))
