"""The Compose example and the systemd unit, as their own tools read them."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest
import yaml

from amq_exporter.cli.options import OPTIONS
from tests.deploy.tools import apt_install, conda_tool, run
from tests.lab.classic import WITH_COUNTERS
from tests.lab.jars import plugin_jar
from tests.lab.processes import ROOT
from tests.lab.prometheus import rule_files, tool

COMPOSE = ROOT / "deploy/compose"


def services_of(*overrides):
    files = [f"--file={COMPOSE / name}" for name in ("compose.yaml", *overrides)]
    text = run(conda_tool("docker-compose"), *files, "config", "--format=json")
    return json.loads(text)["services"]


@pytest.mark.heavy
@pytest.mark.timeout(900)
@pytest.mark.parametrize("overrides", [(), ("artemis.yaml",)], ids=["classic", "artemis"])
def test_compose_mounts_files_that_exist_and_publishes_on_loopback(overrides):
    services = services_of(*overrides)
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


@pytest.mark.lengthy
@pytest.mark.timeout(900)
@pytest.mark.brokers("artemis-2.40")
def test_compose_s_variables_put_the_plugin_into_a_stock_artemis(lab):
    variables = services_of("artemis.yaml")["broker"]["environment"]
    broker = lab.new_broker().configure()
    broker.variables = variables | {"ARTEMIS_EXTRA_LIBS": plugin_jar("artemis").parent}
    broker.start().dead_letter("orders")

    assert lab.exporter(broker).scrape().get("activemq_queue_redelivered_total", "orders") == 9
    operator = yaml.safe_load((ROOT / "deploy/operator/artemis-plugin.yaml").read_text())
    [setting] = operator["spec"]["brokerProperties"]
    assert variables["JAVA_ARGS_APPEND"] == f"-Dbrokerconfig.{setting}"


@pytest.mark.heavy
@pytest.mark.timeout(900)
@pytest.mark.brokers("classic-6.3")
def test_compose_s_command_adds_the_plugin_to_classic_once(lab):
    *shell, script = services_of()["broker"]["command"]
    script = script.replace("$$", "$").replace("/plugins/", f"{plugin_jar('classic').parent}/")
    broker, home = lab.new_broker().configure(), lab.folder / "home"
    for folder in ("bin", "conf", "lib/optional"):
        (home / folder).mkdir(parents=True)
    (home / "bin/activemq").symlink_to("/bin/true")
    edited = Path(shutil.copy(broker.config_file, home / "conf/activemq.xml"))
    for _ in range(2):
        run("env", f"ACTIVEMQ_HOME={home}", *shell, script)
    broker.configure(plugins=WITH_COUNTERS).config_file.write_text(edited.read_text())

    assert edited.read_text().count("amqexporter") == 1
    assert (home / "lib/optional/amq-exporter-plugin.jar").exists()
    assert lab.exporter(broker.start()).scrape().get("activemq_plugin_errors_total") == 0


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
