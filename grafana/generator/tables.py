"""Tables, with widths that keep every answer in view at 1440 px."""

import re
from dataclasses import dataclass, field

from grafana_foundation_sdk.builders import common, table
from grafana_foundation_sdk.models import common as style
from grafana_foundation_sdk.models import dashboard as model
from grafana_foundation_sdk.models import units
from grafana_foundation_sdk.models.prometheus import PromQueryFormat

from grafana.generator import links
from grafana.generator.panels import (
    DATASOURCE,
    UNKNOWN,
    Levels,
    States,
    mappings,
    properties,
    query,
    thresholds,
)
from grafana.generator.promql import ROWS, by

# An empty answer does not say which.
NOTHING = "Nothing to list, or no data"
# Each label's heading and width. The first column, broker and instance share the spare room.
_LABELS = {
    "about": ("About", 170),
    "alertname": ("Alert", 290),
    "broker": ("Broker", 125),
    "cause": ("Cause", 255),
    "client_id": ("Client", 310),
    "cluster": ("Cluster", 85),
    "collector": ("Collector", 110),
    "destination": ("Destination", 170),
    "dlq": ("DLQ", 170),
    "flavor": ("Flavour", 80),
    "ha_group": ("Group", 120),
    "id": ("Finding", 230),
    "instance": ("Instance", 175),
    "kind": ("Kind", 160),
    "link": ("Link", 110),
    "namespace": ("Namespace", 120),
    "owner": ("Owner", 95),
    "policy": ("Policy", 80),
    "reason": ("Reason", 160),
    "remote_address": ("Address", 160),
    "severity": ("Severity", 85),
    "signal": ("Signal", 170),
    "store": ("Store", 95),
    "subscription": ("Subscription", 150),
    "version": ("Version", 80),
}
_PLACE = ("broker", "instance", "cluster", "namespace")


@dataclass(frozen=True)
class Column:
    title: str
    expression: str
    unit: str = units.Short
    levels: Levels = field(default_factory=dict)
    states: States = field(default_factory=dict)
    # Labels that become columns of their own, in place of the value.
    shows: tuple[str, ...] = ()
    # For a heading that has icons beside it.
    width: int = 0

    @property
    def name(self) -> str:
        return re.sub(r"\W+", "_", self.title.lower()).strip("_")


def listing(
    title: str,
    description: str,
    labels: tuple[str, ...],
    *columns: Column,
    ranking: str | None = None,
    rows: int = ROWS,
    empty: str = NOTHING,
    ascending: bool = False,
    hidden: tuple[str, ...] = ("namespace",),
) -> table.Panel:
    """A row for each set of `labels`, sorted by the first column; `ranking` keeps the top ones.

    Links still see `hidden` labels. In Kubernetes, `instance` has the namespace in it.
    """
    order = common.TableSortByFieldState().display_name(columns[0].title).desc(not ascending)
    panel = (
        table.Panel()
        .title(title)
        .description(description)
        .datasource(DATASOURCE)
        .no_value(empty)
        .cell_height(style.TableCellHeight.SM)
        .sort_by([order])
        .height(7)
    )
    # Shown labels can split a row, and the merge gives each part only the values that come later.
    for column in sorted(columns, key=lambda each: not each.shows):
        expression = by("max", (*labels, *column.shows), column.expression)
        if ranking:
            top = f"topk({rows}, {by('max', labels, ranking)})"
            expression += f" and on ({', '.join(labels)}) {top}"
        panel.with_target(query(column.name, expression).instant().format(PromQueryFormat.TABLE))
    fields: list[str] = []
    for column in columns:
        value = f"Value #{column.name}" if len(columns) > 1 else "Value"
        panel.override_by_name(value, _hide() if column.shows else _value(column))
        fields += [*column.shows, value]
    # What it is comes first, then the answer, then where it is.
    subjects = [label for label in labels if label not in _PLACE] or ["broker"]
    place = [label for label in _PLACE if label in labels and label not in subjects]
    drill_down = links.drill_down(links.ROW, labels)
    for label in (*labels, *(label for column in columns for label in column.shows)):
        if label in hidden:
            panel.override_by_name(label, _hide())
            continue
        heading, width = _LABELS[label]
        size = "custom.minWidth" if label in (subjects[0], "broker", "instance") else "custom.width"
        values = {"displayName": heading, size: width, "noValue": UNKNOWN}
        if label in drill_down:
            values["links"] = [drill_down[label].build()]
        panel.override_by_name(label, properties(values))
    layout = {
        "excludeByName": {"Time": True},
        "indexByName": {name: index for index, name in enumerate([*subjects, *fields, *place])},
    }
    return panel.transformations(
        [
            model.DataTransformerConfig("merge", options={}),
            model.DataTransformerConfig("organize", options=layout),
        ]
    )


def _hide() -> list[model.DynamicConfigValue]:
    # Grafana renamed the option in 12.2.
    return properties({"custom.hidden": True, "custom.hideFrom.viz": True})


def _value(column: Column) -> list[model.DynamicConfigValue]:
    values: dict[str, object] = {
        "displayName": column.title,
        "unit": column.unit,
        "noValue": UNKNOWN,
        "custom.width": max(
            112 if column.unit == units.MessagesPerSecond else 84,
            8 * len(column.title) + 32,
            column.width,
        ),
    }
    if column.unit == units.PercentUnit:
        values["decimals"] = 0
    if column.levels or column.states:
        values["thresholds"] = thresholds(column.levels).build()
        values["custom.cellOptions"] = {"type": "color-text"}
    if column.states:
        values |= {"mappings": mappings(column.states), "custom.align": "left", "custom.width": 100}
    return properties(values)
