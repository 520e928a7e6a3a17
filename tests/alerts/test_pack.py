"""Every alert is tested both ways, has a runbook, and reads metrics that exist."""

import asyncio
import re

import pytest

from amq_exporter.findings import catalogue
from amq_exporter.findings.live.verdicts import FINDINGS
from amq_exporter.metrics.catalogue import CATALOGUE
from amq_exporter.settings.model import Thresholds
from amq_exporter.symptoms.case import DEFAULTS
from amq_exporter.symptoms.catalogue import ONLY_FOR_THE_PAGE, SYMPTOMS
from tests.alerts.pack import (
    ALERTS,
    CHECKS,
    GROUPS,
    INCIDENTS,
    OTHER_ALERTS,
    RULES,
    TEST_FILES,
    groups_for,
    promtool,
    promtool3,
    replay,
)
from tests.lab.processes import ROOT
from tests.lab.prometheus import rule_files
from tests.manual.references import own_metrics

RECORDED = {rule["record"] for rule in RULES if "record" in rule}
each_alert = pytest.mark.parametrize("name", ALERTS)


@pytest.mark.parametrize("file", TEST_FILES, ids=lambda file: file.name)
def test_promtool_tests_pass(file):
    status, output = promtool("test", "rules", file)
    assert status == 0, output


@pytest.mark.lengthy
@pytest.mark.timeout(1500)
def test_they_pass_on_prometheus_3_too():
    program = promtool3()
    for arguments in (
        ("check", "rules", "--lint-fatal", *rule_files()),
        ("test", "rules", *TEST_FILES),
    ):
        status, output = promtool(*arguments, program=program)
        assert status == 0, output


def test_the_rule_files_load_as_they_are():
    status, output = promtool("check", "rules", "--lint-fatal", *rule_files())
    assert status == 0, output


@pytest.mark.parametrize("name", OTHER_ALERTS)
def test_it_has_a_firing_test_and_a_quiet_test(name):
    assert {fires for alert, fires, *_ in CHECKS if alert == name} == {True, False}


@each_alert
def test_it_has_a_severity_and_a_runbook(name):
    rule = ALERTS[name]
    runbook = (ROOT / rule["annotations"]["runbook_url"]).read_text()

    assert runbook.startswith(f"# {name}\n")
    for section in ("Meaning", "Impact", "Diagnosis", "Mitigation"):
        assert f"\n## {section}\n" in runbook
    assert rule["labels"]["severity"] in ("critical", "warning", "info")


@pytest.mark.parametrize("name", OTHER_ALERTS)
def test_its_description_renders(name, tmp_path):
    incident = INCIDENTS[name]
    expect_nothing = {"alert_rule_test": [{"alertname": name, "eval_time": incident.eval_time}]}

    _, output = replay(tmp_path, incident, [expect_nothing], groups_for(name))

    description = re.search(r'description="(.*?)", runbook_url', output)[1]
    assert description.endswith(".")
    assert not re.search(r"<no value>|error expanding|\{\{|%!|NaN", description)


def test_every_alert_about_a_destination_has_a_finding_of_its_severity():
    assert FINDINGS.keys() == ALERTS.keys() - OTHER_ALERTS
    for alert, name in FINDINGS.items():
        assert ALERTS[alert]["labels"]["severity"] == catalogue.KINDS[name].severity


def test_every_measure_is_compared_with_its_limit():
    compared = " ".join(
        rule["expr"] for rule in RULES if "activemq:seen:" in rule.get("record", "")
    )
    for each in SYMPTOMS:
        name, past = f"activemq_{each.name}", "<" if each.is_floor else ">"
        comparison = f"{name}_{each.unit} {past} {name}_limit_{each.unit}"
        assert (comparison in compared) == (each.name not in ONLY_FOR_THE_PAGE)


def test_the_rules_stay_small_enough_to_read_and_for_mimir():
    recording = [rule for rule in RULES if "record" in rule]
    assert len(recording) <= 30
    assert max(len(group["rules"]) for group in GROUPS) <= 20
    assert max(len(rule["expr"].splitlines()) for rule in RULES) <= 12
    own_past = [
        rule["record"]
        for rule in recording
        if re.search(rf"{rule['record']}(?![\w:])", rule["expr"])
    ]
    assert own_past == ["activemq:symptom"]


def test_rules_and_docs_name_only_metrics_that_exist():
    known = {metric.name for metric in CATALOGUE} | RECORDED | set(asyncio.run(own_metrics()))
    pages = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
    pages.remove(ROOT / "docs/migration.md")  # It has old names too, and a test of its own.
    text = "\n".join(file.read_text() for file in (*rule_files(), *pages))

    used = set(
        re.findall(r"(?<![\w.])(?:activemq[_:]|amq_exporter_)[\w:]*[a-z0-9](?![\w:*(])", text)
    )

    assert len(used) > 100
    # One exists only on the faster clock, and the others only in the example of a new symptom.
    examples = {f"activemq_queue_deep_{unit}" for unit in ("messages", "limit_messages")}
    assert used - known <= {"amq_exporter_clock_rate", *examples}


def test_every_threshold_setting_has_a_default():
    in_rules = set(re.findall(r'activemq_alert_threshold\{threshold="(\w+)"', str(RULES)))
    readers = " ".join(rule["expr"] for rule in RULES)

    assert Thresholds.model_fields.keys() == in_rules | DEFAULTS.keys()
    assert all(name in readers for name in RECORDED if name.startswith("activemq:threshold:"))


def test_inhibitions_name_only_alerts_that_exist():
    routing = (ROOT / "alerts/alertmanager/alertmanager.yml").read_text()
    named = set(re.findall(r"ActiveMQ\w+", routing))
    for group in re.findall(r"ActiveMQ\((.*?)\)", routing):
        named |= {f"ActiveMQ{rest}" for rest in group.split("|")}

    assert len(named) > 10
    assert named <= ALERTS.keys()


def test_no_expression_is_a_yaml_alias():
    """Prometheus 2 takes the alias's name for the expression."""
    assert not re.search(r"expr: \*", "".join(file.read_text() for file in rule_files()))
