"""Every alert is tested both ways, has a runbook, and reads metrics that exist."""

import asyncio
import re
import subprocess

import pytest
import yaml

from amq_exporter.findings import catalogue
from amq_exporter.metrics.catalogue import CATALOGUE
from amq_exporter.metrics.reference import own_metrics
from amq_exporter.settings.model import Thresholds
from tests.alerts.pack import (
    ALERTS,
    CHECKS,
    INCIDENTS,
    RULES,
    TEST_FILES,
    groups_for,
    promtool,
    replay,
)
from tests.lab.processes import ROOT
from tests.lab.prometheus import rule_files
from tests.settings.pages import page

RECORDED = {rule["record"] for rule in RULES if "record" in rule}
each_alert = pytest.mark.parametrize("name", ALERTS)


@pytest.mark.parametrize("file", TEST_FILES, ids=lambda file: file.name)
def test_promtool_tests_pass(file):
    status, output = promtool("test", "rules", file)
    assert status == 0, output


@pytest.mark.heavy
@pytest.mark.timeout(1500)
def test_they_pass_on_prometheus_3_too():
    built = subprocess.run([ROOT / "scripts/build-promtool3"], capture_output=True, text=True)
    assert built.returncode == 0, built.stderr
    program = built.stdout.strip()
    for arguments in (
        ("check", "rules", "--lint-fatal", *rule_files()),
        ("test", "rules", *TEST_FILES),
    ):
        status, output = promtool(*arguments, program=program)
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
    severities = (each["labels"]["severity"] for each in RULES if each.get("alert") == name)
    row = f"[{name}](runbooks/{name}.md) | {' or '.join(severities)} | {rule['for']} |"
    assert row in (ROOT / "docs/alerts.md").read_text()


def test_the_manual_lists_the_alerts_that_no_staged_incident_names():
    folders = (ROOT / "tests" / name for name in ("scenarios", "stories", "plugin"))
    source = "".join(file.read_text() for folder in folders for file in folder.glob("*.py"))
    unstaged = {name for name in ALERTS if f'"{name}"' not in source}
    section = page("alerts.md").partition("## How the alerts are tested")[2].partition("\n## ")[0]
    assert set(re.findall(r"`(ActiveMQ\w+)`", section)) == unstaged
    assert f"all but [{len(unstaged)}]" in (ROOT / "README.md").read_text()


@each_alert
def test_its_description_renders(name, tmp_path):
    incident = INCIDENTS[name]
    expect_nothing = {"alert_rule_test": [{"alertname": name, "eval_time": incident.eval_time}]}

    _, output = replay(tmp_path, incident, [expect_nothing], groups_for(name))

    description = re.search(r'description="(.*?)", runbook_url', output)[1]
    assert description.endswith(".")
    assert not re.search(r"<no value>|error expanding|\{\{|%!|NaN", description)


def test_descriptions_give_the_details_in_order(tmp_path):
    queue = 'broker="b",destination="orders"'
    values = {
        'activemq_up{broker="b"}': "1x9",
        'activemq_alert_threshold{broker="b",threshold="stall_seconds"}': "60x9",
        f"activemq_destination_critical{{{queue}}}": "1x9",
        f"activemq_queue_messages{{{queue}}}": "7x9",
        f"activemq_queue_inflight_messages{{{queue}}}": "5x9",
        f"activemq_queue_dequeued_total{{{queue}}}": "9x9",
        f"activemq_queue_oldest_message_age_seconds{{{queue}}}": "1200x9",
        f'activemq_queue_cause_info{{{queue},cause="all consumers hung"}}': "1x9",
        f'activemq_queue_stuck_consumer_info{{{queue},client_id="c",remote_address="h:1"}}': "1x9",
    }
    series = [{"series": name, "values": each} for name, each in values.items()]
    names = "ActiveMQCriticalQueueFailing", "ActiveMQMessagesTooOld", "ActiveMQConsumersStalled"
    expect_nothing = [{"alertname": name, "eval_time": "8m"} for name in names]
    case = {"input_series": series, "alert_rule_test": expect_nothing}

    _, output = replay(tmp_path, INCIDENTS[names[0]], [case])

    blame = "Cause: all consumers hung. Client: c at h:1."
    assert set(re.findall(r'description="(.*?)", runbook_url', output)) == {
        f"orders on b is failing. It holds 7 message(s). One has waited at least 20m 0s. {blame}",
        "A message in orders on b has waited at least 20m 0s. "
        f"The queue holds 7 message(s). {blame}",
        f"Consumers of orders on b hold 5 message(s) and have acknowledged none for 7m 0s. {blame}",
    }


def test_a_finding_has_the_severity_of_its_alerts():
    for name, alerts in catalogue.ALERTS.items():
        assert {ALERTS[alert]["labels"]["severity"] for alert in alerts} == {
            catalogue.KINDS[name].severity
        }


def test_rules_and_docs_name_only_metrics_that_exist():
    known = {metric.name for metric in CATALOGUE} | RECORDED | set(asyncio.run(own_metrics()))
    pages = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
    pages.remove(ROOT / "docs/migration.md")  # It has old names too, and a test of its own.
    text = "\n".join(file.read_text() for file in (*rule_files(), *pages))

    used = set(
        re.findall(r"(?<![\w.])(?:activemq[_:]|amq_exporter_)[\w:]*[a-z0-9](?![\w:*(])", text)
    )

    assert len(used) > 100
    assert used - known == set()


def test_every_threshold_setting_has_a_default_and_a_use():
    thresholds = {f"activemq:threshold:{name}" for name in Thresholds.model_fields}
    thresholds = {name.replace("_age_seconds", "_age") for name in thresholds}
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


def test_no_rule_file_uses_a_yaml_alias():
    """Prometheus 2 takes the alias's name for the expression."""
    events = [event for file in rule_files() for event in yaml.parse(file.read_text())]
    assert not any(isinstance(event, yaml.AliasEvent) for event in events)
