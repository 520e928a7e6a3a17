"""The three kinds of panel."""

import re
from dataclasses import dataclass, field

from grafana_foundation_sdk.builders import common, dashboard, prometheus, stat, table, timeseries
from grafana_foundation_sdk.models import common as style
from grafana_foundation_sdk.models import dashboard as model
from grafana_foundation_sdk.models import units
from grafana_foundation_sdk.models.prometheus import PromQueryFormat

from grafana.generator import links
from grafana.generator.promql import ROWS, by

Panel = stat.Panel | table.Panel | timeseries.Panel
# The value from which each colour applies.
Levels = dict[float, str]
# The text and the colour for each value.
States = dict[int, tuple[str, str]]

DATASOURCE = style.DataSourceRef("prometheus", "${datasource}")
PER_BROKER = "{{broker}} @ {{instance}}"
PER_DESTINATION = "{{destination}} · " + PER_BROKER
PER_KIND = "{{kind}} " + PER_DESTINATION
ANY_IS_BAD: Levels = {1: "red"}
ANY_IS_SUSPECT: Levels = {1: "orange"}
USAGE: Levels = {0.5: "yellow", 0.8: "orange", 1: "red"}
UNKNOWN = "-"


@dataclass(frozen=True)
class Column:
    title: str
    expression: str
    unit: str = units.Short
    levels: Levels = field(default_factory=dict)
    states: States = field(default_factory=dict)
    # Labels that become columns of their own.
    shows: tuple[str, ...] = ()


def number(
    title: str,
    description: str,
    expression: str,
    unit: str = units.Short,
    levels: Levels | None = None,
    empty: str = UNKNOWN,
) -> stat.Panel:
    return (
        stat.Panel()
        .title(title)
        .description(description)
        .datasource(DATASOURCE)
        .with_target(_query("value", expression).instant())
        .unit(unit)
        .no_value(empty)
        .thresholds(_thresholds(levels or {}))
        .graph_mode(style.BigValueGraphMode.NONE)
        .reduce_options(common.ReduceDataOptions().calcs(["lastNotNull"]))
        .height(4)
    )


def graph(
    title: str, description: str, unit: str, legend: str, /, **lines: str
) -> timeseries.Panel:
    """Each keyword names a query; with several, the name starts the legend."""
    panel = (
        timeseries.Panel()
        .title(title)
        .description(description)
        .datasource(DATASOURCE)
        .unit(unit)
        .min(0)
        .max_data_points(360)
        .fill_opacity(10)
        .legend(
            common.VizLegendOptions()
            .show_legend(True)
            .display_mode(style.LegendDisplayMode.TABLE)
            .placement(style.LegendPlacement.BOTTOM)
            .calcs(["lastNotNull", "max"])
        )
        .tooltip(
            common.VizTooltipOptions()
            .mode(style.TooltipDisplayMode.MULTI)
            .sort(style.SortOrder.DESCENDING)
        )
        .data_links(links.drill_down(links.SERIES, re.findall(r"{{(\w+)}}", legend)))
        .height(9)
    )
    for name, expression in lines.items():
        prefix = f"{name.replace('_', ' ')}: " if len(lines) > 1 else ""
        # Grafana takes the least step for the scrape interval when it works out $__rate_interval.
        query = _query(name, expression).range().interval("30s")
        panel.with_target(query.legend_format(prefix + legend))
    return panel


def stacked(panel: timeseries.Panel) -> timeseries.Panel:
    return panel.stacking(common.StackingConfig().mode(style.StackingMode.NORMAL)).fill_opacity(60)


def listing(
    title: str,
    description: str,
    labels: tuple[str, ...],
    *columns: Column,
    ranking: str | None = None,
    empty: str = UNKNOWN,
    ascending: bool = False,
) -> table.Panel:
    """A row for each set of `labels`, sorted by the first column; `ranking` keeps the top ROWS."""
    panel = (
        table.Panel()
        .title(title)
        .description(description)
        .datasource(DATASOURCE)
        .no_value(empty)
        .filterable(True)
        .sort_by(
            [common.TableSortByFieldState().display_name(columns[0].title).desc(not ascending)]
        )
        .height(8)
    )
    fields = []
    for column in columns:
        name = re.sub(r"\W+", "_", column.title.lower()).strip("_")
        expression = by("max", (*labels, *column.shows), column.expression)
        if ranking:
            expression += f" and topk({ROWS}, {by('max', labels, ranking)})"
        panel.with_target(_query(name, expression).instant().format(PromQueryFormat.TABLE))
        fields.append(f"Value #{name}" if len(columns) > 1 else "Value")
        panel.override_by_name(fields[-1], _properties(column))
    if drill_down := links.drill_down(links.ROW, labels):
        clicked = "destination" if "destination" in labels else "broker"
        built = [link.build() for link in drill_down]
        panel.override_by_name(clicked, [model.DynamicConfigValue("links", built)])
    # The most specific label comes first.
    order = [*reversed(labels), *(label for column in columns for label in column.shows), *fields]
    layout = {
        "excludeByName": {"Time": True},
        "indexByName": {name: index for index, name in enumerate(order)},
    }
    return panel.transformations(
        [
            model.DataTransformerConfig("merge", options={}),
            model.DataTransformerConfig("organize", options=layout),
        ]
    )


def _query(name: str, expression: str) -> prometheus.Dataquery:
    return prometheus.Dataquery().ref_id(name).datasource(DATASOURCE).expr(expression)


def _thresholds(levels: Levels) -> dashboard.ThresholdsConfig:
    # The base colour is also that of an unknown value, which must not look healthy.
    steps = [model.Threshold(None, "text")]
    if levels:
        steps += [model.Threshold(*level) for level in sorted(({0.0: "green"} | levels).items())]
    return dashboard.ThresholdsConfig().mode(model.ThresholdsMode.ABSOLUTE).steps(steps)


def _properties(column: Column) -> list[model.DynamicConfigValue]:
    values: dict[str, object] = {"displayName": column.title, "unit": column.unit}
    if column.levels or column.states:
        values["thresholds"] = _thresholds(column.levels).build()
        values["custom.cellOptions"] = {"type": "color-text"}
    if column.states:
        texts = {str(key): model.ValueMappingResult(*state) for key, state in column.states.items()}
        values["mappings"] = [model.ValueMap(texts)]
    return [model.DynamicConfigValue(key, value) for key, value in values.items()]
