"""The table of firing alerts."""

from grafana_foundation_sdk.builders import table
from grafana_foundation_sdk.models import units

from grafana.generator import links
from grafana.generator.panels import States
from grafana.generator.promql import BROKER, DESTINATION, ROWS, by, firing, labelled, of_broker
from grafana.generator.tables import Column, listing

SEVERITIES: States = {3: ("critical", "red"), 2: ("warning", "orange"), 1: ("info", "blue")}
_NAMED, _UNNAMED = 'destination!=""', 'destination=""'
# Added to a severity, to order the alerts within it.
_FIRST, _SECOND = 0.75, 0.5


def ranked(*matchers: str) -> str:
    """Each firing alert, with its severity as a number."""
    return " or ".join(
        f"{rank} * " + firing(f'severity="{severity}"', *matchers)
        for rank, (severity, _) in SEVERITIES.items()
    )


def named_first(*matchers: str) -> str:
    """Like `ranked`, for alerts that name a destination. Each one's worst leads its severity, so
    that a queue with several alerts pushes no other queue out of view."""
    alerts = ranked(*matchers, _NAMED)
    return f"topk by ({', '.join(DESTINATION)}) (1, {alerts}) + {_SECOND} or {alerts}"


def broker_wide() -> str:
    """Like `ranked`. The critical ones lead, since they may be the cause of all the others."""
    alerts = ranked(_UNNAMED)
    return f"(({alerts}) == {max(SEVERITIES)}) + {_FIRST} or {alerts}"


def own_first() -> str:
    """Like `ranked`. Those about a whole broker lead their severity."""
    return f"({ranked(_UNNAMED)}) + {_FIRST} or {named_first()}"


def _where(expression: str, label: str, value: str, source: str, pattern: str) -> str:
    return f'label_replace({expression}, "{label}", "{value}", "{source}", "{pattern}")'


def _with_cause(alerts: str) -> str:
    same = f"on ({', '.join(DESTINATION)})"
    cause = of_broker("activemq_queue_cause_info")
    causes = f"topk by ({', '.join(DESTINATION)}) (1, {cause})"
    others = by("group", DESTINATION, firing())
    return f"({alerts}) * {same} group_left (cause) ({causes} or {same} {others})"


def _with_subject(alerts: str) -> str:
    """`about` says what each alert is about, and `board` which dashboard has the evidence."""
    alerts = labelled(labelled(alerts, "about", "the exporter"), "board", links.FLEET)
    for label, about, board in (
        ("ha_group", "group ${1}", links.FLEET),
        ("broker", "the broker", links.ONE_BROKER),
        ("destination", "${1}", links.DETAIL),
    ):
        alerts = _where(alerts, "about", about, label, "((?s).+)")
        alerts = _where(alerts, "board", board, label, "(?s).+")
    # Grafana reads this word in a link as its All.
    for label in ("instance", "broker", "destination"):
        alerts = _where(alerts, label, "All", label, "")
    return alerts


def firing_alerts(alerts: str) -> table.Panel:
    labels = (*BROKER, "about", "alertname", "destination", "board")
    named = _with_subject(alerts)
    states = {
        rank + lead: state for rank, state in SEVERITIES.items() for lead in (0, _SECOND, _FIRST)
    }
    return listing(
        "Firing alerts",
        f"The {ROWS} most severe. Click what one is about for the evidence, or its name for the "
        "runbook.",
        labels,
        Column("Severity", named, units.NoUnit, states=states),
        Column("Why", _with_subject(_with_cause(alerts)), shows=("cause", "owner")),
        ranking=named,
        hidden=("namespace", "destination", "board"),
    )
