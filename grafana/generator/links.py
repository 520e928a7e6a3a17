"""Links between the dashboards. Each names its broker in full, since pods share their names."""

from collections.abc import Collection

from grafana_foundation_sdk.builders.dashboard import DashboardLink
from grafana_foundation_sdk.models import dashboard as model

from grafana.generator.promql import BROKER, DESTINATION

FLEET = "activemq-fleet"
ONE_BROKER = "activemq-broker"
QUEUES = "activemq-queues"
SPILL = "activemq-spill"
REDELIVERY = "activemq-redelivery"
DETAIL = "activemq-destination"

SERIES = "__field.labels"
ROW = "__data.fields"

# `amq-exporter assets` replaces the folder with the site's address.
_RUNBOOK = f"docs/runbooks/${{{ROW}.alertname}}.md"
_PAGES = {
    FLEET: "Fleet",
    ONE_BROKER: "Broker",
    QUEUES: "Queues",
    SPILL: "Spill",
    REDELIVERY: "Redelivery",
}


def _to(title: str, uid: str, source: str, labels: tuple[str, ...]) -> DashboardLink:
    values = "".join(f"&var-{label}=${{{source}.{label}:percentencode}}" for label in labels)
    return DashboardLink(title).url(
        f"/d/{uid}?${{__url_time_range}}&${{datasource:queryparam}}{values}"
    )


def drill_down(source: str, labels: Collection[str]) -> dict[str, DashboardLink]:
    """For a SERIES or a ROW that has these labels, by the label that is clicked."""
    found = {}
    if "destination" in labels:
        found["destination"] = _to("This destination", DETAIL, source, DESTINATION)
    if "broker" in labels:
        found["broker"] = _to("This broker", ONE_BROKER, source, BROKER)
    if "alertname" in labels:
        found["about"] = _to("The evidence", f"${{{ROW}.board}}", ROW, DESTINATION)
        found["alertname"] = DashboardLink("Runbook").url(_RUNBOOK).target_blank(True)
    return found


def navigation(here: str) -> list[DashboardLink]:
    """A destination or an owner that came along would hide the rest of the broker."""
    links = []
    for uid, title in _PAGES.items():
        kept = ("datasource",) if uid == FLEET else ("datasource", *BROKER)
        url = f"/d/{uid}?" + "&".join(f"${{{name}:queryparam}}" for name in kept)
        link = DashboardLink(title).type(model.DashboardLinkType.LINK).icon("dashboard")
        if uid != here:
            links.append(link.url(url).keep_time(True))
    return links
