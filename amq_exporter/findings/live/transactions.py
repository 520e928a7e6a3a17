"""XA transactions that stay open or in doubt."""

from collections.abc import Iterator

from amq_exporter.findings.catalogue import finding
from amq_exporter.findings.wording import commonest, counted, duration
from amq_exporter.snapshot import Finding, Snapshot
from amq_exporter.symptoms.case import DEFAULTS


def judge_transactions(snapshot: Snapshot) -> Iterator[Finding]:
    if not (xa := snapshot.xa) or not xa.age_seconds:
        return
    parts = [f"{counted(xa.count, 'transaction')}, one seen for {duration(xa.age_seconds)}"]
    for verb, counts in (("received from", xa.receives), ("sent to", xa.sends)):
        if counts:
            parts.append(f"messages {verb} {commonest(counts)}")
    limit = (DEFAULTS | snapshot.alerts.thresholds)["stall_seconds"]
    # Ages start when a read ends and the window when it begins, so half of it counts as all.
    throughout = snapshot.rises.seconds / 2 if snapshot.rises else limit
    # A transaction manager needs milliseconds between preparing and committing.
    if xa.age_seconds > limit or (xa.prepared_seconds or 0) >= throughout:
        yield finding("transactions_in_doubt", None, "; ".join(parts))
    elif xa.age_seconds >= throughout:
        yield finding("transactions_open", None, "; ".join(parts))
