"""What every dashboard has: variables, alert annotations, navigation and a grid."""

import itertools

from grafana_foundation_sdk.builders import dashboard
from grafana_foundation_sdk.cog.builder import Builder
from grafana_foundation_sdk.models import dashboard as model

from grafana.generator import links
from grafana.generator.panels import DATASOURCE, Panel
from grafana.generator.promql import BROKER, firing, of_broker, select

TAG = "activemq"
GRID_WIDTH = 24

# Under each heading, lines of panels that share the width equally. The first has no heading, to
# leave more of the first screen. One that names a flavour is collapsed.
Sections = dict[str, list[list[Panel]]]

_SOURCES = {
    "owner": of_broker("activemq_destination_owner"),
    "destination": of_broker("", '__name__=~"activemq_(queue|topic)_(consumers|enqueued_total)"'),
}


def frame(
    uid: str, title: str, description: str, sections: Sections, *choices: str
) -> dashboard.Dashboard:
    """`choices` are the variables that follow the broker's."""
    own = ['destination=~"$destination"'] if uid == links.DETAIL else []
    board = (
        dashboard.Dashboard(f"ActiveMQ / {title}")
        .uid(uid)
        .description(description)
        .tags([TAG])
        .time("now-1h", "now")
        .refresh("1m")
        .tooltip(model.DashboardCursorSync.CROSSHAIR)
        .variables(_variables(choices, offer_all=uid != links.DETAIL))
        .annotations([_alerts("critical", "red", *own), _alerts("warning", "orange", *own)])
        .links(list(links.navigation(uid)))
    )
    ids = itertools.count(1)
    for heading, lines in sections.items():
        row = dashboard.Row(heading).id(next(ids))
        panels = [
            each.id(next(ids)).span(GRID_WIDTH // len(line)) for line in lines for each in line
        ]
        if heading.endswith(("(Classic)", "(Artemis)")):
            for panel in panels:
                row.with_panel(panel)
            board.with_row(row)
            continue
        if heading:
            board.with_row(row)
        for panel in panels:
            board.with_panel(panel)
    return board


def _variables(choices: tuple[str, ...], offer_all: bool) -> list[Builder[model.VariableModel]]:
    return [
        dashboard.DatasourceVariable("datasource").label("Data source").type("prometheus"),
        *(_variable(label, select("activemq_up", BROKER[:at])) for at, label in enumerate(BROKER)),
        *((_variable if offer_all else _names_only)(label, _SOURCES[label]) for label in choices),
    ]


def _names_only(label: str, selector: str) -> dashboard.QueryVariable:
    """Where All is on offer, Grafana takes a link to a queue of that name for it."""
    return (
        dashboard.QueryVariable(label)
        .label(label.capitalize())
        .datasource(DATASOURCE)
        .query(f"label_values({selector}, {label})")
        .refresh(model.VariableRefresh.ON_TIME_RANGE_CHANGED)
        .sort(model.VariableSort.ALPHABETICAL_ASC)
        # Grafana escapes regex characters only in a variable that can hold several values.
        .multi(True)
    )


def _variable(label: str, selector: str) -> dashboard.QueryVariable:
    return (
        _names_only(label, selector)
        .include_all(True)
        # Otherwise All would spell out 10,000 names, and miss series that lack the label.
        .all_value(".*")
        .current(model.VariableOption(text="All", value="$__all"))
    )


def _alerts(severity: str, color: str, *matchers: str) -> dashboard.AnnotationQuery:
    """One band for as long as any fires: a band for each alert would bury the lines."""
    return (
        dashboard.AnnotationQuery()
        .name(f"{severity.capitalize()} alerts")
        .datasource(DATASOURCE)
        .enable(severity == "critical")
        .icon_color(color)
        .expr("group by (severity) (" + firing(f'severity="{severity}"', *matchers) + ")")
        .step("60s")
        .title_format(f"A {severity} alert was firing")
        .text_format("")
        .tag_keys("severity")
    )
