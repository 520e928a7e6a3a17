"""The shipped rules on the judge's output: they fire when its verdicts say, and tell why."""

import json
import re
import subprocess
from collections import defaultdict

import pytest

from amq_exporter.metrics.render import render
from amq_exporter.settings.destinations import EXEMPTIBLE
from tests.alerts.pack import ALERTS, GROUPS, promtool, promtool3
from tests.symptoms.incidents import FAULT, INCIDENTS, MINUTE
from tests.symptoms.simulation import Pager

INTERVAL = 30
# The rules need no more of the healthy past than this.
START = FAULT - 2 * MINUTE
FIRING = 'count by (alertname, destination, owner) (ALERTS{alertstate="firing"})'
OWN_GROUPS = [group for group in GROUPS if "activemq_symptom_detail" in str(group)]
_READ = tuple({*re.findall(r"activemq_\w+", json.dumps(OWN_GROUPS))})


class Story:
    """An incident, with the exporter restarted once every alert is out."""

    def __init__(self, incident):
        self.incident, self.pager, self.series = incident, Pager(), defaultdict(dict)
        exporter = incident.exporter(incident.kinds[0], owner="shop")
        told = FAULT + MINUTE * (max(incident.alerts.values(), default=60) + 2)
        self.steps = (incident.cure + 6 * MINUTE - START) // INTERVAL
        for step in range(-START // INTERVAL, self.steps):
            if exporter.queue.now == told < incident.cure and not incident.needs_habits:
                exporter.restart()
            snapshot = exporter.read()
            if step >= 0:
                self.pager.note(snapshot, step * INTERVAL)
                self._keep(snapshot, step)
            exporter.step(INTERVAL)

    def _keep(self, snapshot, step):
        snapshot.label, snapshot.queues = self.incident.name, []
        for line in b"".join(render([snapshot])).decode().splitlines():
            if line.startswith(_READ):
                series, _, value = line.rpartition(" ")
                self.series[re.sub(r',\w+=""', "", series)][step] = value

    def inputs(self):
        def spelt(points):
            steps = range(self.steps)
            return " ".join(points.get(n, "stale" if n - 1 in points else "_") for n in steps)

        return [{"series": name, "values": spelt(points)} for name, points in self.series.items()]

    def firing(self, second):
        for alert, spans in self.pager.spans.items():
            wait = MINUTE * int(ALERTS[alert.name].get("for", "0m").removesuffix("m"))
            kept = int(ALERTS[alert.name].get("keep_firing_for", "0s").removesuffix("s"))
            if any(start + wait <= second < (end or second + 1) + kept for start, end in spans):
                yield alert

    def checks(self, margin=0):
        """At both sides of each change, and at the end. `margin` keeps that far from each."""
        seconds = range(0, self.steps * INTERVAL, INTERVAL)
        states = [set(self.firing(second)) for second in seconds]
        for place, second in enumerate(seconds):
            near, close = (states[max(place - n, 0) : place + n + 1] for n in (margin + 1, margin))
            is_edge = any(state != states[place] for state in near) or second == seconds[-1]
            if is_edge and all(state == states[place] for state in close):
                yield {
                    "expr": FIRING,
                    "eval_time": f"{second}s",
                    "exp_samples": [
                        {"labels": _labels(each), "value": 1} for each in states[place]
                    ],
                }


def _labels(alert):
    owner = f',owner="{alert.owner}"' if alert.owner else ""
    return f'{{alertname="{alert.name}",destination="{alert.destination}"{owner}}}'


def document(folder, tests):
    (folder / "rules.yml").write_text(json.dumps({"groups": OWN_GROUPS}))
    order = sorted((group["name"] for group in OWN_GROUPS), key=lambda name: "symptoms" not in name)
    head = {"rule_files": [str(folder / "rules.yml")], "evaluation_interval": f"{INTERVAL}s"}
    tests = [{"interval": f"{INTERVAL}s", **test} for test in tests]
    (folder / "test.yml").write_text(json.dumps(head | {"group_eval_order": order, "tests": tests}))
    return folder / "test.yml"


def first_incident(name):
    return next(each for each in INCIDENTS if name.removeprefix("ActiveMQ") in each.alerts)


@pytest.mark.parametrize("name", sorted(set(EXEMPTIBLE) - {"all"}))
def test_it_fires_and_ends_with_the_verdict_and_quotes_it(name, tmp_path):
    story = Story(first_incident(name))
    [alert] = (each for each in story.pager.spans if each.name == name)
    checks = list(story.checks())
    second = next(s for s in range(0, story.steps * INTERVAL, INTERVAL) if alert in story.firing(s))
    inputs = {"input_series": story.inputs()}
    # promtool prints what it got where a test expects nothing.
    expect_nothing = [{"alertname": name, "eval_time": f"{second}s"}]

    status, output = promtool(
        "test", "rules", document(tmp_path, [inputs | {"promql_expr_test": checks}])
    )
    _, got = promtool(
        "test", "rules", document(tmp_path, [inputs | {"alert_rule_test": expect_nothing}])
    )

    assert status == 0, output
    description = re.search(r'description="(.*?)", runbook_url', got)[1]
    title, rest = description.split(".\\n")
    place, _, what = title.partition(": ")
    assert place == f"{alert.destination} on {story.incident.name}"
    assert re.fullmatch(r"([A-Z\d][^.]+(\.\d[^.]*)*\. ?)+", rest)
    if "for" not in ALERTS[name]:
        told = f"{story.pager.texts[alert]} next: {story.pager.steps[alert]}"
        assert sorted(words(f"{what} {rest}")) == sorted(words(told))


def words(text):
    return re.findall(r"[\w%]+(?:[.,]\d+)*", text.lower())


@pytest.mark.lengthy
@pytest.mark.timeout(1500)
def test_every_incident_on_prometheus_3(tmp_path):
    stories = map(Story, INCIDENTS)
    tests = [
        {"input_series": each.inputs(), "promql_expr_test": list(each.checks())} for each in stories
    ]

    status, output = promtool("test", "rules", document(tmp_path, tests), program=promtool3())

    assert status == 0, output


@pytest.mark.timeout(3600)
def test_every_incident_on_victoriametrics(vmalert_tool, tmp_path):
    """There a rule sees another's result only at the next evaluation, so alerts are two late."""
    tests = [
        {
            "name": each.incident.name,
            "input_series": each.inputs(),
            "metricsql_expr_test": list(each.checks(margin=2)),
        }
        for each in map(Story, INCIDENTS)
    ]
    command = (
        vmalert_tool,
        "unittest",
        "--disableAlertgroupLabel",
        "--files",
        document(tmp_path, tests),
    )

    done = subprocess.run(command, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout + done.stderr
