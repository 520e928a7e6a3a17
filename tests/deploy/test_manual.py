"""The examples and commands of docs/deployment.md, as far as they run without Docker or nodes."""

import base64
import json
import re
import shutil

import pytest

from tests.deploy.manifests import as_in_pod, kustomize, pod_of
from tests.deploy.tools import apt_install, run
from tests.faults.fixtures import DEPTHS, depths
from tests.lab.broker import PASSWORD
from tests.lab.processes import ROOT
from tests.settings.pages import examples

pytestmark = [pytest.mark.heavy, pytest.mark.timeout(900)]

COMPONENTS, _, VALUES, *_ = examples("deployment.md", "yaml")
_, CREATE_LOGIN, INSTALL_CHART, INSTALL_UNIT, _ = examples("deployment.md", "sh")
IMAGE = "registry.example.com/amq-exporter:latest"


def test_the_components_add_the_sidecar_and_its_monitoring(tmp_path):
    (tmp_path / "amq-exporter").symlink_to(ROOT)
    shutil.copy(ROOT / "deploy/kustomize/example/broker.yaml", tmp_path)
    (tmp_path / "kustomization.yaml").write_text(f"resources: [broker.yaml]\n{COMPONENTS}")

    objects = kustomize(tmp_path)

    assert pod_of("StatefulSet", objects)["spec"]["containers"][-1]["image"] == IMAGE
    assert {item["kind"] for item in objects} >= {"PodMonitor", "PrometheusRule"}


def test_the_installed_chart_reads_a_broker_with_the_login(tmp_path, cluster, broker, start):
    (tmp_path / "deploy").symlink_to(ROOT / "deploy")
    (tmp_path / "password").write_text(f"{PASSWORD}\n")
    (tmp_path / "values.yaml").write_text(VALUES.replace("orders.messaging:8161", broker.address))
    kinds = "deployment,configmap,servicemonitor,prometheusrule"
    try:
        cluster.shell(CREATE_LOGIN + INSTALL_CHART, tmp_path)
        objects = json.loads(cluster.kubectl("get", kinds, "-o", "json"))["items"]
        login = json.loads(cluster.kubectl("get", "secret", "amq-exporter-login", "-o", "json"))
    finally:
        cluster.shell("helm uninstall --ignore-not-found amq-exporter", tmp_path)
        cluster.kubectl("delete", "--ignore-not-found", "secret", "amq-exporter-login")

    pod = pod_of("Deployment", objects)
    assert pod["spec"]["containers"][-1]["image"] == IMAGE
    assert {item["kind"] for item in objects} >= {"ServiceMonitor", "PrometheusRule"}
    data = {key: base64.b64decode(value).decode() for key, value in login["data"].items()}
    flags, env = as_in_pod(tmp_path / "pod", pod, objects, {"amq-exporter-login": data})
    assert depths(start(*flags, env=env).scrape(), broker="orders") == DEPTHS


@pytest.mark.lengthy
def test_the_installed_unit_s_command_reads_a_broker(tmp_path, broker, start):
    """Everything goes under another root, where systemctl can enable the unit but not start it."""

    def moved(text):
        return re.sub(r"(?<![\w.])/(opt|etc)/", rf"{tmp_path}/\1/", text)

    apt_install("systemctl=systemd")
    units = tmp_path / "etc/systemd/system"
    units.mkdir(parents=True)
    (tmp_path / "password").write_text(f"{PASSWORD}\n")
    script = moved(INSTALL_UNIT).replace("./password", str(tmp_path / "password"))
    assert "systemctl enable --now" in script

    run("bash", "-ec", script.replace("--now", f"--root={tmp_path}"), cwd=ROOT)

    assert (units / "multi-user.target.wants/amq-exporter.service").is_symlink()
    text = moved((units / "amq-exporter.service").read_text())
    unit = dict(re.findall(r"^(\w+)=(.*)", text, re.MULTILINE))
    name, _, source = unit["LoadCredential"].partition(":")
    (credentials := tmp_path / "credentials").mkdir()
    shutil.copy(source, credentials / name)
    env = dict([unit["Environment"].replace("%d", str(credentials)).split("=")])
    exporter = start(f"--broker.url={broker.address}", command=unit["ExecStart"].split(), env=env)
    assert depths(exporter.scrape()) == DEPTHS
