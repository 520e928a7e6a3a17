"""The shipped rules, and the incidents that alerts/tests stages for them."""

import json
import os
import re
import subprocess
from typing import NamedTuple

import yaml

from amq_exporter.settings.destinations import EXEMPTIBLE
from tests.lab.processes import ROOT
from tests.lab.prometheus import THRIFTY_GO, rule_files, tool

GROUPS = [group for file in rule_files() for group in yaml.safe_load(file.read_text())["groups"]]
RULES = [rule for group in GROUPS for rule in group["rules"]]
# The first rule of each name.
ALERTS = {rule["alert"]: rule for rule in reversed(RULES) if "alert" in rule}
# The alerts about one destination have their incidents in tests/symptoms.
OTHER_ALERTS = [name for name in ALERTS if name not in EXEMPTIBLE]
TEST_FILES = sorted((ROOT / "alerts/tests").glob("*.test.yml"))


class Check(NamedTuple):
    alert: str
    fires: bool
    eval_time: str
    expected: list
    interval: str
    evaluation_interval: str
    series: list


CHECKS = [
    Check(
        found[1],
        bool(check.get("exp_samples")),
        check["eval_time"],
        check.get("exp_samples"),
        test["interval"],
        document["evaluation_interval"],
        test["input_series"],
    )
    # As text, since promtool's 0x30 is no hexadecimal number.
    for document in (yaml.load(file.read_text(), yaml.BaseLoader) for file in TEST_FILES)
    for test in document["tests"]
    for check in test.get("promql_expr_test", [])
    if (found := re.search(r'ALERTS\{alertname="(\w+)", ?alertstate="firing"', check["expr"]))
]
# For each alert, its first incident.
INCIDENTS = {check.alert: check for check in reversed(CHECKS) if check.fires}


def groups_for(alert):
    """The groups cut down to one alert and the recording rules that it reads, at any remove."""
    needed = [ALERTS[alert]]
    for rule in needed:
        names = re.findall(r"activemq:[\w:]+", json.dumps(rule))
        needed += [
            each
            for each in RULES
            if each.get("record", "").startswith(tuple(names)) and each not in needed
        ]
    return [
        {**group, "rules": rules}
        for group in GROUPS
        if (rules := [rule for rule in group["rules"] if rule in needed])
    ]


def promtool(*arguments, program=None):
    command = [program or tool("promtool"), *arguments]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | THRIFTY_GO)
    return done.returncode, done.stdout + done.stderr


def promtool3():
    built = subprocess.run([ROOT / "scripts/build-promtool3"], capture_output=True, text=True)
    assert built.returncode == 0, built.stderr
    return built.stdout.strip()


def replay(folder, incident, cases, groups=GROUPS):
    """Each case gives a promtool test's keys, over those of the incident."""
    (folder / "rules.yml").write_text(json.dumps({"groups": groups}))
    tests = [{"interval": incident.interval, "input_series": incident.series, **c} for c in cases]
    document = {"rule_files": ["rules.yml"], "evaluation_interval": incident.evaluation_interval}
    document["group_eval_order"] = [group["name"] for group in groups]  # Otherwise it is random.
    (folder / "test.yml").write_text(json.dumps({**document, "tests": tests}))
    return promtool("test", "rules", folder / "test.yml")
