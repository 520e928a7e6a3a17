"""What can be told from the JSON alone."""

import asyncio
import json
import re

import promql_parser
import pytest
import yaml
from grafana_foundation_sdk.models import units

from amq_exporter.metrics.catalogue import CATALOGUE
from tests.dashboards.boards import BOARDS, QUERIES, interpolate, panels, variable_source, variables
from tests.deploy.tools import CommandError, type_check
from tests.lab.prometheus import rule_files
from tests.manual.references import own_metrics

SCHEMA = """
import type * as grafana from "@grafana/schema";
import type * as stat from "RAW/stat/panelcfg/x/StatPanelCfg_types.gen";
import type * as table from "RAW/table/panelcfg/x/TablePanelCfg_types.gen";
import type * as timeseries from "RAW/timeseries/panelcfg/x/TimeSeriesPanelCfg_types.gen";

// JSON holds an enum's value, not its member.
type Json<T> = T extends string ? `${T}` : T extends object ? { [K in keyof T]: Json<T[K]> } : T;
type Kind<Name, Options, Custom> = Omit<grafana.Panel, "options" | "fieldConfig"> & {
  type: Name;
  options: Options;
  fieldConfig: Omit<grafana.FieldConfigSource, "defaults"> & {
    defaults: Omit<grafana.FieldConfig, "custom"> & { custom?: Partial<Custom> };
  };
};
type PrometheusAnnotation = grafana.AnnotationQuery &
  Record<"expr" | "step" | "tagKeys" | "textFormat" | "titleFormat", string>;
type Any =
  | Kind<"stat", stat.Options, {}>
  | Kind<"table", table.Options, table.FieldConfig>
  | Kind<"timeseries", timeseries.Options, timeseries.FieldConfig>;
type Board = Json<Omit<grafana.Dashboard, "panels" | "annotations"> & {
  annotations: { list: PrometheusAnnotation[] };
  panels: Array<Any | (Omit<grafana.RowPanel, "panels"> & { panels: Any[] })>;
}>;
""".replace("RAW", "@grafana/schema/dist/esm/raw/composable")


def metric_names(expression):
    names = set()

    def visit(node):
        selector = getattr(node, "vector_selector", node)
        if isinstance(selector, promql_parser.VectorSelector):
            names.add(selector.name)

    promql_parser.walk(promql_parser.parse(expression), pre_visit=visit)
    return names


def test_every_metric_is_in_the_catalogue_or_recorded_by_a_rule():
    groups = [g for file in rule_files() for g in yaml.safe_load(file.read_text())["groups"]]
    known = {rule["record"] for group in groups for rule in group["rules"] if "record" in rule}
    known |= {"up", "ALERTS", *(metric.name for metric in CATALOGUE), *asyncio.run(own_metrics())}
    for name, query in QUERIES.items():
        used = metric_names(interpolate(query.expression, query.board))
        assert used, name
        assert used <= known, name


def test_a_grouping_that_keeps_the_broker_keeps_its_pod():
    groupings = [
        set(labels.split(", "))
        for query in QUERIES.values()
        for labels in re.findall(r"\b(?:by|on) \(([^)]*\bbroker\b[^)]*)\)", query.expression)
    ]
    assert groupings
    assert all(labels >= {"cluster", "namespace", "instance"} for labels in groupings)


@pytest.mark.parametrize("board", BOARDS)
def test_panels_have_a_description_a_known_unit_and_their_own_place(board):
    shown = panels(BOARDS[board])
    assert all(panel["description"] for panel in shown)
    assert len({panel["title"] for panel in shown}) == len(shown)
    used = re.findall(r'(?:"unit": |"id": "unit", "value": )"(.*?)"', json.dumps(shown))
    assert len(used) >= len(shown)
    assert set(used) <= {value for name, value in vars(units).items() if name[0].isupper()}
    rows = [panel for panel in BOARDS[board]["panels"] if panel["type"] == "row"]
    cells = [
        (place["x"] + across, place["y"] + down)
        for place in (panel["gridPos"] for panel in (*shown, *rows))
        for across in range(place["w"])
        for down in range(place["h"])
    ]
    assert len(set(cells)) == len(cells)


@pytest.mark.parametrize("board", BOARDS)
def test_links_lead_to_a_dashboard_and_set_its_variables(board):
    by_uid = {document["uid"]: name for name, document in BOARDS.items()}
    links = re.findall(r'"url": "/d/([\w-]+)\?(.*?)"', json.dumps(BOARDS[board]))
    assert links
    for uid, parameters in links:
        passed = set(re.findall(r"(?:var-|\$\{)(\w+)(?:=|:queryparam)", parameters))
        assert "datasource" in passed <= variables(by_uid[uid]).keys()
        assert "broker" not in passed or {"cluster", "namespace", "instance"} <= passed


@pytest.mark.parametrize("board", BOARDS)
def test_all_is_a_pattern_and_not_a_list_of_names(board):
    offered = [variable for variable in variables(board).values() if variable.get("includeAll")]
    assert {variable["allValue"] for variable in offered} == {".*"}
    assert [variable_source(one)[1] for one in offered] == [one["name"] for one in offered]


@pytest.mark.heavy
@pytest.mark.timeout(900)
def test_the_json_fits_grafana_s_schema(tmp_path):
    source = SCHEMA + "".join(
        f"const {name}: Board = {json.dumps(board, indent=1)};\n" for name, board in BOARDS.items()
    )
    type_check(tmp_path, source)
    for right, wrong in [('"fillOpacity"', '"fillOpasity"'), ('"bottom"', '"below"')]:
        with pytest.raises(CommandError, match=wrong.strip('"')):
            type_check(tmp_path, source.replace(right, wrong, 1))
