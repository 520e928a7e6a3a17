"""What is derived must follow its source."""

import pytest
import yaml

from amq_exporter import __version__
from deploy import generate
from grafana.generator import files
from tests.lab.processes import ROOT


# The SDK prefers a format that only the newest Grafana can import.
@pytest.mark.filterwarnings("ignore:Prefer using dashboardv2")
def test_the_dashboards_are_current():
    on_disk = {file.name: file.read_text() for file in files.FOLDER.glob("*.json")}
    current = on_disk == files.render()
    assert current, "run `make generate`"


def test_the_kustomize_files_are_current():
    stale = [path.name for path, text in generate.render().items() if path.read_text() != text]
    assert stale == [], "run `make generate`"


def test_the_chart_has_the_exporter_s_version():
    chart = yaml.safe_load((ROOT / "deploy/helm/amq-exporter/Chart.yaml").read_text())
    assert chart["version"] == chart["appVersion"] == __version__
