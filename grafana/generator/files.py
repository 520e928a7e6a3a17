"""The dashboards as JSON text."""

import json
from pathlib import Path

from grafana_foundation_sdk.cog.encoder import JSONEncoder

from grafana.generator import destination, fleet, redelivery, spill

FOLDER = Path(__file__).parents[1] / "dashboards"


def render() -> dict[str, str]:
    files = {}
    for module in (fleet, spill, redelivery, destination):
        document = json.loads(JSONEncoder().encode(module.build().build()))
        # The SDK writes these for every kind of variable; only interval variables have them.
        for variable in document["templating"]["list"]:
            for key in ("auto", "auto_count", "auto_min"):
                variable.pop(key, None)
        text = json.dumps(document, indent=2, sort_keys=True, ensure_ascii=False)
        files[f"{document['uid']}.json"] = text + "\n"
    return files
