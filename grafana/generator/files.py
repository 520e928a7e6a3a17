"""The dashboards as JSON text."""

import json
from pathlib import Path
from typing import Any

from grafana_foundation_sdk.cog.encoder import JSONEncoder

from grafana.generator import broker, destination, fleet, queues, redelivery, spill

FOLDER = Path(__file__).parents[1] / "dashboards"


def render() -> dict[str, str]:
    files = {}
    for module in (fleet, broker, queues, spill, redelivery, destination):
        document = json.loads(JSONEncoder().encode(module.build().build()))
        _drop_sdk_defaults(document)
        text = json.dumps(document, indent=2, sort_keys=True, ensure_ascii=False)
        files[f"{document['uid']}.json"] = text + "\n"
    return files


def _drop_sdk_defaults(document: dict[str, Any]) -> None:
    # Only interval variables have these.
    for variable in document["templating"]["list"]:
        for key in ("auto", "auto_count", "auto_min"):
            variable.pop(key, None)
    # Grafana no longer has this table option.
    for outer in document["panels"]:
        for panel in (outer, *outer.get("panels", [])):
            panel.get("options", {}).pop("footer", None)
    # It would hide the navigation and the alert switches in a menu.
    for control in document["links"] + document["annotations"]["list"]:
        del control["placement"]
