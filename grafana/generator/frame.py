"""What every dashboard has: variables, alert annotations, navigation and a grid."""

import itertools

from grafana_foundation_sdk.builders import dashboard
from grafana_foundation_sdk.cog.builder import Builder
from grafana_foundation_sdk.models import dashboard as model

from grafana.generator.panels import DATASOURCE, PER_DESTINATION, Panel
from grafana.generator.promql import BROKER, DESTINATION, ROWS, firing, of_broker, peak, select

TAG = "activemq"
GRID_WIDTH = 24

# Under each heading, lines of panels that share the width equally.
Sections = dict[str, list[list[Panel]]]


def frame(
    uid: str, title: str, description: str, sections: Sections, *, all_destinations: bool = True
) -> dashboard.Dashboard:
    board = (
        dashboard.Dashboard(f"ActiveMQ / {title}")
        .uid(uid)
        .description(description)
        .tags([TAG])
        .time("now-1h", "now")
        .refresh("1m")
        .tooltip(model.DashboardCursorSync.CROSSHAIR)
        .variables(_variables(all_destinations))
        .annotations([_alerts("critical", "red"), _alerts("warning", "orange")])
        .link(
            dashboard.DashboardLink("ActiveMQ")
            .type(model.DashboardLinkType.DASHBOARDS)
            .tags([TAG])
            .include_vars(True)
            .keep_time(True)
        )
    )
    ids = itertools.count(1)
    for heading, lines in sections.items():
        board.with_row(dashboard.Row(heading).id(next(ids)))
        for line in lines:
            for panel in line:
                board.with_panel(panel.id(next(ids)).span(GRID_WIDTH // len(line)))
    return board


def _variables(all_destinations: bool) -> list[Builder[model.VariableModel]]:
    destinations = of_broker("", '__name__=~"activemq_(queue|topic)_consumers"')
    return [
        dashboard.DatasourceVariable("datasource").label("Data source").type("prometheus"),
        *(
            _variable(label, select("activemq_up", BROKER[:position]), True)
            for position, label in enumerate(BROKER)
        ),
        _variable("destination", destinations, all_destinations),
    ]


def _variable(label: str, selector: str, offer_all: bool) -> dashboard.QueryVariable:
    variable = (
        dashboard.QueryVariable(label)
        .label(label.capitalize())
        .datasource(DATASOURCE)
        .query(f"label_values({selector}, {label})")
        .refresh(model.VariableRefresh.ON_TIME_RANGE_CHANGED)
        .sort(model.VariableSort.ALPHABETICAL_ASC)
        # Grafana escapes regex characters only in a variable that can hold several values.
        .multi(True)
    )
    if offer_all:
        # Otherwise All would spell out 10,000 names, and miss series that lack the label.
        variable.include_all(True).all_value(".*").current(
            model.VariableOption(text="All", value="$__all")
        )
    return variable


def _alerts(severity: str, color: str) -> dashboard.AnnotationQuery:
    alerts = firing(f'severity="{severity}"', labels=DESTINATION)
    return (
        dashboard.AnnotationQuery()
        .name(f"{severity.capitalize()} alerts")
        .datasource(DATASOURCE)
        .enable(True)
        .icon_color(color)
        .expr(f"{alerts} and topk({ROWS}, {peak(alerts)})")
        .step("60s")
        .title_format("{{alertname}}")
        .text_format(PER_DESTINATION)
        .tag_keys("severity,cluster,namespace,ha_group")
    )
