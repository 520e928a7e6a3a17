"""Every alert is tested both ways, has a runbook, and reads metrics that exist."""

import asyncio
import json
import re
import subprocess

import pytest
import yaml

from amq_exporter.metrics.catalogue import CATALOGUE
from amq_exporter.metrics.reference import own_metrics
from amq_exporter.settings.model import Thresholds
from tests.lab.processes import ROOT
from tests.lab.prometheus import rule_files, tool

RULES = [
    rule
    for file in rule_files()
    for group in yaml.safe_load(file.read_text())["groups"]
    for rule in group["rules"]
]
ALERTS = {rule["alert"]: rule for rule in RULES if "alert" in rule}
RECORDED = {rule["record"] for rule in RULES if "record" in rule}
TEST_FILES = sorted((ROOT / "alerts/tests").glob("*.test.yml"))
# Each check of an alert: its name, whether it should fire, the check, its test and its file.
CHECKS = [
    (found[1], bool(check.get("exp_samples")), check, test, document)
    # As text, since promtool's 0x30 is no hexadecimal number.
    for document in (yaml.load(file.read_text(), yaml.BaseLoader) for file in TEST_FILES)
    for test in document["tests"]
    for check in test.get("promql_expr_test", [])
    if (found := re.search(r'ALERTS\{alertname="(\w+)", ?alertstate="firing"', check["expr"]))
]
each_alert = pytest.mark.parametrize("name", ALERTS)


def promtool(*arguments):
    done = subprocess.run([tool("promtool"), *arguments], capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


@pytest.mark.parametrize("file", TEST_FILES, ids=lambda file: file.name)
def test_promtool_tests_pass(file):
    status, output = promtool("test", "rules", file)
    assert status == 0, output


def test_the_rule_files_load_as_they_are():
    status, output = promtool("check", "rules", "--lint-fatal", *rule_files())
    assert status == 0, output


@each_alert
def test_it_has_a_firing_test_and_a_quiet_test(name):
    assert {fires for alert, fires, *_ in CHECKS if alert == name} == {True, False}


@each_alert
def test_it_has_a_severity_a_runbook_and_a_row_in_the_manual(name):
    rule = ALERTS[name]
    runbook = (ROOT / rule["annotations"]["runbook_url"]).read_text()

    assert runbook.startswith(f"# {name}\n")
    for section in ("Meaning", "Impact", "Diagnosis", "Mitigation"):
        assert f"\n## {section}\n" in runbook
    row = f"[{name}](runbooks/{name}.md) | {rule['labels']['severity']} |"
    assert row in (ROOT / "docs/alerts.md").read_text()


@each_alert
def test_its_description_renders(name, tmp_path):
    _, _, check, test, document = next(c for c in CHECKS if c[0] == name and c[1])
    expect_nothing = {"alertname": name, "eval_time": check["eval_time"]}
    file = tmp_path / "render.yml"
    case = {**test, "promql_expr_test": [], "alert_rule_test": [expect_nothing]}
    file.write_text(
        json.dumps({**document, "rule_files": list(map(str, rule_files())), "tests": [case]})
    )

    _, output = promtool("test", "rules", file)

    description = re.search(r'description="(.*?)", runbook_url', output)[1]
    assert description.endswith(".")
    assert not re.search(r"<no value>|error expanding|\{\{|%!|NaN", description)


@each_alert
def test_an_exemption_names_its_own_alert(name):
    assert set(re.findall(r'alert=~"all\|(\w+)"', ALERTS[name]["expr"])) <= {name}


def test_rules_and_docs_name_only_metrics_that_exist():
    known = {metric.name for metric in CATALOGUE} | RECORDED | set(asyncio.run(own_metrics()))
    pages = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
    text = "\n".join(file.read_text() for file in (*rule_files(), *pages))

    used = set(
        re.findall(r"(?<![\w.])(?:activemq[_:]|amq_exporter_)[\w:]*[a-z0-9](?![\w:*(])", text)
    )

    assert len(used) > 100
    assert used - known == set()


def test_every_threshold_setting_has_a_default_and_a_use():
    thresholds = {f"activemq:threshold:{name}" for name in Thresholds.model_fields}
    readers = " ".join(rule["expr"] for rule in RULES)

    assert thresholds == {name for name in RECORDED if name.startswith("activemq:threshold:")}
    assert all(name in readers for name in thresholds)


def test_inhibitions_name_only_alerts_that_exist():
    routing = (ROOT / "alerts/alertmanager/alertmanager.yml").read_text()
    named = set(re.findall(r"ActiveMQ\w+", routing))
    for group in re.findall(r"ActiveMQ\((.*?)\)", routing):
        named |= {f"ActiveMQ{rest}" for rest in group.split("|")}

    assert len(named) > 10
    assert named <= ALERTS.keys()
