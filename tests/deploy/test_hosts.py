"""The Compose example and the systemd unit, as their own tools read them."""

import json
import re
import sys
from pathlib import Path

import pytest

from amq_exporter.cli.options import OPTIONS
from tests.deploy.tools import apt_install, conda_tool, run
from tests.lab.processes import ROOT
from tests.lab.prometheus import rule_files, tool

COMPOSE = ROOT / "deploy/compose"


@pytest.mark.heavy
@pytest.mark.timeout(900)
def test_compose_mounts_files_that_exist_and_publishes_on_loopback():
    command = (conda_tool("docker-compose"), "-f", COMPOSE / "compose.yaml")
    services = json.loads(run(*command, "config", "--format=json"))["services"]
    mounts = {
        mount["target"]: Path(mount["source"])
        for service in services.values()
        for mount in service["volumes"]
        if mount["type"] == "bind"
    }
    assert [source for source in mounts.values() if not source.exists()] == []
    run(tool("amtool"), "check-config", mounts["/etc/alertmanager"] / "alertmanager.yml")
    hosts = {port["host_ip"] for service in services.values() for port in service.get("ports", [])}
    assert hosts == {"127.0.0.1"}


def test_compose_s_prometheus_loads_every_rule_file(tmp_path):
    (tmp_path / "alerts").symlink_to(ROOT / "alerts")
    (tmp_path / "prometheus.yml").write_text((COMPOSE / "prometheus.yml").read_text())
    report = run(tool("promtool"), "check", "config", tmp_path / "prometheus.yml")
    assert f"{len(rule_files())} rule files found" in report


@pytest.mark.heavy
def test_systemd_has_no_complaint_about_the_unit(tmp_path):
    apt_install("systemd-analyze=systemd", "procps")
    text = (ROOT / "deploy/systemd/amq-exporter.service").read_text()
    unit = tmp_path / "amq-exporter.service"
    unit.write_text(text.replace("/opt/amq-exporter", sys.prefix))
    # It only warns of a key that it does not know.
    assert unit.name not in run("sh", "-c", 'systemd-analyze verify "$0" 2>&1', unit)


def test_every_variable_in_the_deployment_files_is_a_setting():
    files = [*ROOT.glob("deploy/**/*.yaml"), *ROOT.glob("deploy/systemd/*")]
    text = "".join(file.read_text() for file in [*files, ROOT / "docs/deployment.md"])
    used = set(re.findall(r"AMQ_EXPORTER_[A-Z_]+", text))
    assert used
    assert used <= {option.variable for option in OPTIONS}
