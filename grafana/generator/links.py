"""Drill-down links, which carry the clicked broker and destination along."""

from collections.abc import Iterable

from grafana_foundation_sdk.builders.dashboard import DashboardLink
from grafana_foundation_sdk.cog.builder import Builder
from grafana_foundation_sdk.models import dashboard as model

FLEET = "activemq-fleet"
SPILL = "activemq-spill"
REDELIVERY = "activemq-redelivery"
DETAIL = "activemq-destination"

SERIES = "__field.labels"
ROW = "__data.fields"

_KEPT = "${__url_time_range}&${datasource:queryparam}&${cluster:queryparam}&${namespace:queryparam}"


def drill_down(source: str, labels: Iterable[str]) -> list[Builder[model.DashboardLink]]:
    """Links for a SERIES or a ROW that has these labels."""
    passed = [label for label in ("instance", "broker", "destination") if label in labels]
    if "broker" not in passed:
        return []
    if "destination" in passed:
        targets = {DETAIL: "This destination"}
    else:
        targets = {SPILL: "Spill and storage", REDELIVERY: "Redelivery and dead letters"}
    values = "".join(f"&var-{label}=${{{source}.{label}:percentencode}}" for label in passed)
    return [DashboardLink(title).url(f"/d/{uid}?{_KEPT}{values}") for uid, title in targets.items()]
