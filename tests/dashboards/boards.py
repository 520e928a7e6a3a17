"""The shipped dashboards, and what Grafana does to a query before it sends it."""

import json
import re
from dataclasses import dataclass

from tests.lab.processes import ROOT

FILES = sorted((ROOT / "grafana/dashboards").glob("*.json"))
BOARDS = {file.stem.removeprefix("activemq-"): json.loads(file.read_text()) for file in FILES}
BUILT_IN = {"__rate_interval": "2m", "__range": "1h"}


@dataclass(frozen=True)
class Query:
    board: str
    panel: str
    name: str
    expression: str
    instant: bool

    def __str__(self):
        return f"{self.board}/{self.panel}/{self.name}"


def panels(board):
    every = [panel for outer in board["panels"] for panel in (outer, *outer.get("panels", []))]
    return [panel for panel in every if panel["type"] != "row"]


def _queries():
    for name, board in BOARDS.items():
        for panel in panels(board):
            for target in panel["targets"]:
                yield Query(
                    name, panel["title"], target["refId"], target["expr"], target["instant"]
                )
        for annotation in board["annotations"]["list"]:
            yield Query(name, "annotations", annotation["name"], annotation["expr"], False)


QUERIES = {str(query): query for query in _queries()}


def variables(board):
    return {variable["name"]: variable for variable in BOARDS[board]["templating"]["list"]}


def variable_source(variable):
    """The selector and the label of a label_values() variable."""
    return re.fullmatch(r"label_values\((.+), (\w+)\)", variable["query"]).groups()


def interpolate(expression, board, **chosen):
    """Fill in variables as Grafana's Prometheus data source does. One not chosen is All."""
    defined = variables(board)

    def value(match):
        name = match[1]
        if name.isdecimal():  # A group of label_replace(), which is no variable.
            return match[0]
        if name in BUILT_IN:
            return BUILT_IN[name]
        if name not in chosen:
            return defined[name].get("allValue", ".*")
        if not (defined[name]["multi"] or defined[name].get("includeAll")):
            return chosen[name][0].replace("\\", "\\\\")
        escaped = [
            re.sub(r"[$^*{}\[\]+?.()|]", r"\\\\\g<0>", text.replace("\\", "\\" * 4))
            for text in chosen[name]
        ]
        return escaped[0] if len(escaped) == 1 else f"({'|'.join(escaped)})"

    return re.sub(r"\$(\w+)", value, expression)
