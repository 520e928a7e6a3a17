"""Single numbers and graphs, and the colours that all panels share."""

import itertools
import re
from collections.abc import Mapping

from grafana_foundation_sdk.builders import common, dashboard, prometheus, stat, table, timeseries
from grafana_foundation_sdk.models import common as style
from grafana_foundation_sdk.models import dashboard as model
from grafana_foundation_sdk.models import units

from grafana.generator import links

Panel = stat.Panel | table.Panel | timeseries.Panel
# The value from which each colour applies.
Levels = dict[float, str]
# The text and the colour for each value.
States = dict[float, tuple[str, str]]

DATASOURCE = style.DataSourceRef("prometheus", "${datasource}")
PER_BROKER = "{{broker}} @ {{instance}} {{cluster}}"
PER_DESTINATION = "{{destination}} · " + PER_BROKER
PER_KIND = "{{kind}} " + PER_DESTINATION
ANY_IS_BAD: Levels = {1: "red"}
ANY_IS_SUSPECT: Levels = {1: "orange"}
USAGE: Levels = {0.5: "yellow", 0.8: "orange", 1: "red"}
UNKNOWN = "-"
# A query's name is its meaning, and has this colour on every graph that has several queries.
_COLOURS = {
    "green": ("completed", "dequeued", "consumers", "live"),
    "blue": ("enqueued", "memory", "in_flight", "oldest", "producers", "used", "open", "read"),
    "light-blue": ("today", "silent"),
    "super-light-purple": ("last_week",),
    "yellow": ("dispatched", "slow_consumers"),
    "orange": ("expired", "temp", "spilled", "held_back"),
    "purple": ("redelivered", "store", "stored", "write"),
    "red": ("dead_lettered", "blocked_producers"),
    "dark-red": ("lost", "discarded"),
    "text": ("limit", "prefetch", "fewest_allowed"),
}
_COLOUR_OF = {name: colour for colour, names in _COLOURS.items() for name in names}
# Alone on a graph, these keep their colour, in a shade for each line.
_TROUBLE = ("orange", "purple", "red", "dark-red")


def number(
    title: str,
    description: str,
    expression: str,
    unit: str = units.Short,
    levels: Levels | None = None,
    empty: str = UNKNOWN,
    states: States | None = None,
    trend: bool = False,
) -> stat.Panel:
    target = query("value", expression).instant()
    if trend:
        # Otherwise the last value of a series that has ended would pass for the present one.
        current = f"({expression}) and last_over_time(({expression})[1m:30s] @ end())"
        target = query("value", current).range().interval("30s")
    panel = (
        stat.Panel()
        .title(title)
        .description(description)
        .datasource(DATASOURCE)
        .with_target(target)
        .unit(unit)
        .min(0)
        .no_value(empty)
        .mappings(mappings(states) if states else [])
        .thresholds(thresholds(levels or {}))
        .max_data_points(360)
        # Left to Grafana, a figure beside a sparkline is half the size of its neighbours.
        .text(common.VizTextDisplayOptions().value_size(26))
        .graph_mode(style.BigValueGraphMode.AREA if trend else style.BigValueGraphMode.NONE)
        .reduce_options(common.ReduceDataOptions().calcs(["lastNotNull"]))
        .height(3)
    )
    return panel.decimals(0) if unit == units.PercentUnit else panel


def graph(
    title: str, description: str, unit: str, legend: str, /, **lines: str
) -> timeseries.Panel:
    """Each keyword names a query; with several, the name starts the legend."""
    drill_down = links.drill_down(links.SERIES, re.findall(r"{{(\w+)}}", legend))
    panel = (
        timeseries.Panel()
        .title(title)
        .description(description)
        .datasource(DATASOURCE)
        .unit(unit)
        .min(0)
        .max_data_points(360)
        .fill_opacity(8)
        .line_width(2)
        .show_points(style.VisibilityMode.NEVER)
        .color_scheme(dashboard.FieldColor().mode(model.FieldColorModeId.PALETTE_CLASSIC))
        .legend(
            common.VizLegendOptions()
            .show_legend(True)
            .display_mode(style.LegendDisplayMode.TABLE)
            .placement(style.LegendPlacement.BOTTOM)
            .calcs(["lastNotNull"])
            .sort_by("Last *")
            .sort_desc(True)
        )
        .tooltip(
            common.VizTooltipOptions()
            .mode(style.TooltipDisplayMode.MULTI)
            .sort(style.SortOrder.DESCENDING)
        )
        .data_links([*itertools.islice(drill_down.values(), 1)])
        .height(10)
    )
    for name, expression in lines.items():
        prefix = f"{name.replace('_', ' ')}: " if len(lines) > 1 else ""
        # Grafana takes the least step for the scrape interval when it works out $__rate_interval.
        target = query(name, expression).range().interval("30s")
        panel.with_target(target.legend_format(prefix + legend))
        if prefix:
            panel.override_by_query(name, _meaning(name))
        elif (colour := _COLOUR_OF.get(name)) in _TROUBLE:
            shades = dashboard.FieldColor().mode(model.FieldColorModeId.SHADES)
            panel.color_scheme(shades.fixed_color(colour))
        elif "destination" in legend:
            panel.fill_opacity(0)
    # Grafana would give a line of zeros a scale up to 100.
    return panel.axis_soft_max(0.1) if unit == units.MessagesPerSecond else panel


def _meaning(name: str) -> list[model.DynamicConfigValue]:
    values: dict[str, object] = {"color": {"mode": "fixed", "fixedColor": _COLOUR_OF[name]}}
    if _COLOUR_OF[name] == "text":
        dashed = {"fill": "dash", "dash": [8, 8]}
        values |= {"custom.lineStyle": dashed, "custom.lineWidth": 1, "custom.fillOpacity": 0}
    return properties(values)


def stacked(panel: timeseries.Panel) -> timeseries.Panel:
    return panel.stacking(common.StackingConfig().mode(style.StackingMode.NORMAL)).fill_opacity(50)


def up_to_full(panel: timeseries.Panel) -> timeseries.Panel:
    """For ratios: the scale reaches 100%, which has a line."""
    line = common.GraphThresholdsStyleConfig().mode(style.GraphThresholdsStyleMode.DASHED)
    steps = [model.Threshold(None, "transparent"), model.Threshold(1, "red")]
    full = dashboard.ThresholdsConfig().mode(model.ThresholdsMode.ABSOLUTE).steps(steps)
    return panel.axis_soft_max(1.05).thresholds(full).thresholds_style(line)


def query(name: str, expression: str) -> prometheus.Dataquery:
    return prometheus.Dataquery().ref_id(name).datasource(DATASOURCE).expr(expression)


def thresholds(levels: Levels) -> dashboard.ThresholdsConfig:
    # The base colour is also that of an unknown value, which must not look healthy.
    steps = [model.Threshold(None, "text")]
    if levels:
        steps += [model.Threshold(*level) for level in sorted(({0.0: "green"} | levels).items())]
    return dashboard.ThresholdsConfig().mode(model.ThresholdsMode.ABSOLUTE).steps(steps)


def mappings(states: States) -> list[model.ValueMapping]:
    texts = {str(key): model.ValueMappingResult(*state) for key, state in states.items()}
    return [model.ValueMap(texts)]


def properties(values: Mapping[str, object]) -> list[model.DynamicConfigValue]:
    return [model.DynamicConfigValue(key, value) for key, value in values.items()]
