"""What Prometheus's discovery knows about a broker: a lasting name, and its failover group."""

from typing import NamedTuple

from msgspec import structs

from amq_exporter.scrape.target import Target
from amq_exporter.snapshot import HaMember, Snapshot


class ProbeLabels(NamedTuple):
    """It changes only labels, so callers that disagree still share one read and one back-off."""

    name: str = ""
    ha_group: str = ""

    def label(self, target: Target, label: str) -> str:
        """For the target's own label, or that of one of several brokers in its JVM."""
        return self.name + label.removeprefix(target.settings.label) if self.name else label

    def applied(self, target: Target, snapshots: list[Snapshot]) -> list[Snapshot]:
        # A pod's name outlasts its address, and a new member would look like a second broker.
        member = self.name or target.source.member
        group = self.ha_group or target.settings.ha_group
        ha = HaMember(group, member) if group else None
        return [
            structs.replace(s, label=self.label(target, s.label), ha=ha, member=member)
            for s in snapshots
        ]
