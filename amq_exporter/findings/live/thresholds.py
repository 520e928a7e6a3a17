"""The thresholds that findings share with the alert rules."""

from amq_exporter.snapshot import Snapshot

# A test holds these against alerts/thresholds.rules.yml.
DEFAULT_THRESHOLDS = {
    "temp_high_ratio": 0.5,
    "store_high_ratio": 0.8,
    "max_age_seconds": 900,
    "stall_seconds": 600,
    "dead_letter_ratio": 0.1,
    "redispatch_per_second": 0.05,
    "expired_per_second": 0.01,
    "scheduled_messages": 10,
}


def _overrides(snapshot: Snapshot, destination: str) -> dict[str, float]:
    said = snapshot.alerts
    return said.thresholds | said.destination_thresholds.get(destination, {})


def threshold(snapshot: Snapshot, name: str, destination: str) -> float:
    return _overrides(snapshot, destination).get(name, DEFAULT_THRESHOLDS[name])


def is_overridden(snapshot: Snapshot, name: str, destination: str) -> bool:
    return name in _overrides(snapshot, destination)
