"""The examples of docs/deployment.md, as kubectl and Helm render them."""

import shutil

import pytest
import yaml

from tests.deploy.manifests import helm, kustomize, pod_of
from tests.lab.processes import ROOT
from tests.settings.pages import examples

pytestmark = [pytest.mark.heavy, pytest.mark.timeout(900)]

COMPONENTS, _, VALUES, *_ = examples("deployment.md", "yaml")
IMAGE = "registry.example.com/amq-exporter:latest"


def test_the_components_add_the_sidecar_and_its_monitoring(tmp_path):
    (tmp_path / "amq-exporter").symlink_to(ROOT)
    shutil.copy(ROOT / "deploy/kustomize/example/broker.yaml", tmp_path)
    (tmp_path / "kustomization.yaml").write_text(f"resources: [broker.yaml]\n{COMPONENTS}")

    objects = kustomize(tmp_path)

    assert pod_of("StatefulSet", objects)["spec"]["containers"][-1]["image"] == IMAGE
    assert {item["kind"] for item in objects} >= {"PodMonitor", "PrometheusRule"}


def test_the_values_give_an_exporter_and_its_monitoring():
    objects = helm(**yaml.safe_load(VALUES))

    assert pod_of("Deployment", objects)["spec"]["containers"][-1]["image"] == IMAGE
    assert {item["kind"] for item in objects} >= {"ServiceMonitor", "PrometheusRule"}
