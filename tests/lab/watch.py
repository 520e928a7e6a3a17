"""Runs the shipped rules, unchanged, on the exporter's real output in compressed time.

Scrapes are taken back to back, with the exporter's clock moved on by 30 s before each, and are then
replayed to promtool.
"""

import json
import os
import re
import subprocess
from dataclasses import dataclass, field

import yaml

from tests.lab.prometheus import THRIFTY_GO, rule_files, tool

INTERVAL = 30
SCRAPES_PER_MINUTE = 60 // INTERVAL
FIRING = 'max by (alertname, destination, severity) (ALERTS{alertstate="firing"})'


@dataclass(frozen=True)
class Alert:
    name: str
    destination: str | None = None
    severity: str | None = field(default=None, compare=False)


class Watch:
    def __init__(self, folder, *exporters, program=None):
        self._program = program or tool("promtool")
        self.exporters = exporters
        self._folder = folder
        self._steps = 0
        self._series = {}
        self._incident_start = 0
        self._evaluated = None

    def minutes(self, minutes, each_scrape=None):
        """Let time pass, calling `each_scrape` for the traffic of every 30 s."""
        for _ in range(int(minutes * SCRAPES_PER_MINUTE)):
            if each_scrape:
                each_scrape()
            self._record()

    def gap(self, minutes):
        """Let time pass in which Prometheus has no target."""
        self._steps += int(minutes * SCRAPES_PER_MINUTE)
        for exporter in self.exporters:
            exporter.step(60 * minutes)

    def incident_starts(self):
        self._incident_start = self._steps * INTERVAL

    def miss(self):
        """A scrape that does not reach the exporter."""
        self._record(reached=False)

    def _record(self, reached=True):
        step = self._steps
        self._steps += 1
        for exporter in self.exporters:
            exporter.step(INTERVAL)
            target = {"job": "amq-exporter", "instance": exporter.address}
            self._series.setdefault(_selector("up", target), {})[step] = int(reached)
            for name, labels, value, *_ in exporter.scrape().samples if reached else ():
                self._series.setdefault(_selector(name, labels | target), {})[step] = value

    def fired(self, info=False):
        """Every alert that fired at any time; those of severity info only on request."""
        return {alert for alert in self._spans() if info or alert.severity != "info"}

    def firing(self, info=False):
        end = (self._steps - 1) * INTERVAL
        return {alert for alert in self.fired(info) if self._spans()[alert][1] >= end}

    def minutes_until(self, alert):
        return (self._spans()[alert][0] - self._incident_start) / 60

    def times_fired(self, *alerts):
        """In how many unbroken stretches each did."""
        window = f"[{self._steps * INTERVAL}s:{INTERVAL}s]"
        labels = (f'alertname="{a.name}", destination="{a.destination or ""}"' for a in alerts)
        states = (f'count(ALERTS{{{own}, alertstate="firing"}}) or vector(0)' for own in labels)
        results = self.query(*(f"changes(({state}){window})" for state in states))
        return [(changes + 1) // 2 for [(_, changes)] in results]

    def first_firings(self):
        """For each exporter, the second at which each (alert, destination, owner) first fired."""
        alerts = 'max by (instance, alertname, destination, owner) (ALERTS{alertstate="firing"})'
        window = f"[{self._steps * INTERVAL}s:{INTERVAL}s]"
        [found] = self.query(f"min_over_time(timestamp({alerts}){window})")
        return [
            {
                (labels["alertname"], labels.get("destination"), labels.get("owner")): second
                for labels, second in found
                if labels.get("instance") == exporter.address
            }
            for exporter in self.exporters
        ]

    def _spans(self):
        """The first and last second at which each alert fired."""
        if not self._evaluated or self._evaluated[0] != self._steps:
            times = f"timestamp({FIRING})[{self._steps * INTERVAL}s:{INTERVAL}s]"
            first, last = self.query(f"min_over_time({times})", f"max_over_time({times})")
            ends = {_alert(labels): value for labels, value in last}
            spans = {_alert(labels): (value, ends[_alert(labels)]) for labels, value in first}
            self._evaluated = self._steps, spans
        return self._evaluated[1]

    def query(self, *expressions):
        """Each expression's (labels, value) pairs at the last scrape."""
        end = f"{(self._steps - 1) * INTERVAL}s"
        # promtool has no query command, but it prints what it got where a test expects nothing.
        checks = [
            {"expr": f'label_replace({expression}, "query", "{number}", "", "")', "eval_time": end}
            for number, expression in enumerate(expressions)
        ]
        inputs = [
            {"series": selector, "values": self._values(points)}
            for selector, points in self._series.items()
        ]
        test = {"interval": f"{INTERVAL}s", "input_series": inputs, "promql_expr_test": checks}
        document = {
            "rule_files": [str(file) for file in rule_files()],
            "evaluation_interval": f"{INTERVAL}s",
            "group_eval_order": _group_names(),
            "tests": [test],
        }
        file = self._folder / "replay.yml"
        file.write_text(json.dumps(document))
        done = subprocess.run(
            [self._program, "test", "rules", file],
            capture_output=True,
            text=True,
            env=os.environ | THRIFTY_GO,
        )
        return _results(done, len(expressions))

    def _values(self, points):
        return " ".join(
            repr(points[step]) if step in points else "stale" if step - 1 in points else "_"
            for step in range(self._steps)
        )


def _group_names():
    return [
        group["name"]
        for file in rule_files()
        for group in yaml.safe_load(file.read_text())["groups"]
    ]


def _selector(name, labels):
    pairs = (f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in labels.items())
    return f"{name}{{{','.join(pairs)}}}"


def _alert(labels):
    return Alert(labels["alertname"], labels.get("destination"), labels["severity"])


def _results(done, count):
    output = done.stdout + done.stderr
    answers = re.findall(r"^\s*got: ?(.*)$", output, re.MULTILINE)
    if "err:" in output or (done.returncode and not answers):
        raise RuntimeError(output)
    results = [[] for _ in range(count)]
    pair = r'(\w+)=("(?:[^"\\]|\\.)*")'
    for series in re.finditer(
        rf"\{{(?P<labels>(?:{pair}(?:, )?)*)\}} (?P<value>[^,\s]+)", " ".join(answers)
    ):
        labels = {key: json.loads(value) for key, value in re.findall(pair, series["labels"])}
        results[int(labels.pop("query"))].append((labels, float(series["value"])))
    return results
