"""Imports go one way."""

import ast
import graphlib
import subprocess
import sys

from tests.lab.processes import ROOT


def test_packages_import_each_other_one_way():
    imports = {}
    for file in (ROOT / "amq_exporter").rglob("*.py"):
        package = file.relative_to(ROOT).with_suffix("").parts[1]
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("amq_exporter."):
                imports.setdefault(package, set()).add(node.module.split(".")[1])
    graphlib.TopologicalSorter({p: used - {p} for p, used in imports.items()}).prepare()
    assert "snapshot" not in imports
    assert "brokers" not in imports["metrics"] | imports["findings"] | imports["settings"]
    assert imports["status"].isdisjoint({"jolokia", "scrape"})


def test_the_server_does_not_load_what_only_top_needs():
    code = "import sys, amq_exporter.cli.serve; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "structlog" in loaded
    assert "rich" not in loaded
