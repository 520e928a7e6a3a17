"""Patterns for critical or owned destinations that match nothing."""

from collections.abc import Sequence

from amq_exporter.findings.catalogue import finding
from amq_exporter.snapshot import Finding, Snapshot


def unmatched_patterns(snapshot: Snapshot, all_snapshots: Sequence[Snapshot]) -> list[Finding]:
    """Brokers share the top-level patterns, so a match on any of them is enough."""
    return [
        finding(
            "setting_matches_nothing",
            pattern,
            "no destination that passes the filters has such a name",
        )
        for pattern, matches in snapshot.setting_matches.items()
        if not matches and not any(other.setting_matches.get(pattern) for other in all_snapshots)
    ]
