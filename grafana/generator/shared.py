"""Queries and panels that more than one dashboard shows."""

from grafana_foundation_sdk.models import units

from grafana.generator.panels import Column, Panel, listing
from grafana.generator.promql import DESTINATION, ROWS, firing, of_destination, queue, rate

COMPLETED = of_destination("activemq:queue_completion:rate5m")
REDISPATCHED = of_destination("activemq:queue_redelivery:rate5m")
EXPIRED = rate(queue("expired_total"), "5m")
DEAD_LETTERS = rate(queue("dead_lettered_total"), "5m")
# Classic counts an expired persistent message in both, so there it is taken off the dead letters.
FAILED = f"({DEAD_LETTERS} and {queue('killed_total')}) or clamp_min({DEAD_LETTERS} - {EXPIRED}, 0)"
DEQUEUES_HELP = (
    "A dequeue is not a success: this splits them, over 5 minutes. On Classic the split is an "
    "estimate: purges count as completed, and expiries are taken off the dead letters."
)
USAGE_HELP = "Against its limit. Classic reports whole percents, so 0 does not mean empty."


def firing_alerts(labels: tuple[str, ...]) -> Panel:
    ranks = {"critical": 3, "warning": 2, "info": 1}
    ranked = " or ".join(
        f"{rank} * " + firing(f'severity="{severity}"', labels=labels)
        for severity, rank in ranks.items()
    )
    states = {3: ("critical", "red"), 2: ("warning", "orange"), 1: ("info", "blue")}
    return listing(
        "Firing alerts",
        f"The {ROWS} most severe. Each has a runbook of its name in docs/runbooks.",
        (*DESTINATION, "ha_group", "alertname"),
        Column("Severity", ranked, units.NoUnit, states=states),
        ranking=ranked,
    )
