"""`make trial`: every story in real time, through Prometheus and Alertmanager, with a scorecard."""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.lab.alertmanager import Alertmanager
from tests.lab.exporter import COMMAND, http_get
from tests.lab.lab import QUICK_RELEASES, RELEASES, Lab
from tests.lab.processes import ROOT
from tests.lab.prometheus import rule_files
from tests.stories.catalogue import CURE, END, PAGE, RESTART, STORIES
from tests.stories.flaky import FlakyProxy
from tests.stories.stage import Stage
from tests.stories.status_page import findings_on

QUIET_MINUTES = 2
# Each broker is watched by three exporters, under three names.
SCRAPES = {"steady": "", "flaky": "1 scrape in 5 fails", "restarted": "exporter restarts"}
RESOLVED_WITHIN = 3


def rules_of(commit, folder):
    folder.mkdir()
    archive = subprocess.check_output(["git", "archive", commit, "alerts"], cwd=ROOT)
    subprocess.run(["tar", "-x"], cwd=folder, input=archive, check=True)
    return sorted(folder.glob("alerts/*.rules.yml"))


class Trial:
    def __init__(self, lab, releases, beside=None, stories=STORIES):
        self.stories, self.stages = stories, {}
        for release in releases:
            for name, plugin in ((release, False), (f"{release}-plugin", True)):
                stage = Stage(lab, release, plugin=plugin, stories=stories)
                if stage.stories:
                    self.stages[name] = stage
        destinations = [story.settings for story in stories]
        self.exporters = {}
        for release, stage in self.stages.items():
            for kind in SCRAPES:
                source = lab.own(FlakyProxy(stage.broker)) if kind == "flaky" else stage.broker
                brokers = [{"name": f"{release}/{kind}", "url": source.address}]
                config = {"brokers": brokers, "destinations": destinations}
                self.exporters[release, kind] = lab.exporter(config=config, command=COMMAND)
        self.alertmanager = lab.own(Alertmanager(lab.folder / "alertmanager"))
        managers = [{"static_configs": [{"targets": [self.alertmanager.address]}]}]
        self.prometheus = lab.prometheus(
            self._config(rule_files()) | {"alerting": {"alertmanagers": managers}}
        )
        self.older = beside and lab.prometheus(self._config(rules_of(beside, lab.folder / "older")))

    def _config(self, rules):
        targets = [exporter.address for exporter in self.exporters.values()]
        return {
            "global": {"scrape_interval": "30s", "evaluation_interval": "30s"},
            "rule_files": [str(file) for file in rules],
            "scrape_configs": [
                {"job_name": "amq-exporter", "static_configs": [{"targets": targets}]}
            ],
        }

    def run(self):
        time.sleep(60 * QUIET_MINUTES)
        self.began = time.time()
        for stage in self.stages.values():
            stage.begin()
        restarted = [each for (_, kind), each in self.exporters.items() if kind == "restarted"]
        # The last minute lets the last tickets arrive.
        for step in range(2 * END + 2):
            for stage in self.stages.values():
                stage.tick()
            for exporter in restarted if step == 2 * RESTART else ():
                exporter.kill()
            for exporter in restarted if step == 2 * RESTART + 1 else ():
                exporter.start()
            if step == 2 * CURE - 1:
                self.shown = {
                    key: findings_on(http_get(e.url)) for key, e in self.exporters.items()
                }
            time.sleep(max(self.began + 30 * (step + 1) - time.time(), 0))
            print(f"minute {(step + 1) / 2:g} of {END + 1}", end="\r", file=sys.stderr)

    def fired(self, prometheus, broker, queue):
        labels = f'broker="{broker}", destination="{queue}"'
        own = f'ALERTS{{alertstate="firing", severity!="info", {labels}}}'
        return [series["metric"] for series in prometheus.query(f"max_over_time({own}[2h])")]

    def with_older_rules(self, story, release):
        """When its first page or ticket began to fire, without Alertmanager's wait."""
        severity = (
            "critical"
            if PAGE in story.expects("alerts", self.stages[release].flavor)
            else "warning"
        )
        labels = f'broker="{release}/steady", destination="{story.queue}", severity="{severity}"'
        own = f'timestamp(ALERTS{{alertstate="firing", {labels}}})'
        found = self.older.query(f"min(min_over_time({own}[2h:5s]))")
        return (
            f"{(float(found[0]['value'][1]) - self.began) / 60 - story.fault:.1f} min"
            if found
            else "nothing"
        )

    def outcome(self, story, release, kind):
        """What to write in the scorecard, and what is wrong with it."""
        broker, queue = f"{release}/{kind}", story.queue
        expected = story.expects("alerts", self.stages[release].flavor)
        fired = self.fired(self.prometheus, broker, queue)
        naming = re.compile(rf"(?<![\w.-]){queue} on {broker}\b")
        sent = [n for n in self.alertmanager.received if naming.search(f"{n.title} {n.text}")]
        if story.needs_habits and kind == "restarted":
            return "", []
        if not expected:
            verdict = "not detected" if story.needs_plugin else "quiet"
            return verdict, [f"raised {alert['alertname']}" for alert in fired]
        team = "payments" if story.owner == "payments" else "activemq"
        channel = "page" if PAGE in expected else "ticket"
        tickets_after_the_cure = [
            note for note in sent if "FIRING" in note.title and (note.at - self.began) / 60 > CURE
        ]
        sent = [note for note in sent if note.receiver == f"{team}-{channel}"]
        if not sent:
            return "nothing", [f"no {channel}"]
        first, *later = sent
        minutes = (first.at - self.began) / 60 - story.fault
        ends = [(n.at - self.began) / 60 - CURE for n in later if "RESOLVED" in n.title]
        cause = story.expects("cause", self.stages[release].flavor)
        shown = self.shown[release, kind].get(queue, {})
        is_told = kind == "steady" and story.fault + story.within < CURE
        demands = {
            "late": minutes <= story.within,
            "paged again": channel == "ticket" or len(later) == len(ends),
            "resolved early": channel == "ticket" or story.cured or not ends,
            "not resolved in time": not story.cured or (ends and 0 < ends[0] <= RESOLVED_WITHIN),
            "a ticket after the cure": not (story.cured and tickets_after_the_cure),
            "an alert is missing": expected <= {alert["alertname"] for alert in fired},
            "wrong owner": {alert.get("owner") for alert in fired} == {story.owner},
            "not in the title": channel == "ticket" or naming.search(first.title),
            "wrong cause": not cause or f"Cause: {cause}." in first.text,
            "no client": not story.names_client or f"app-{queue} at 127.0.0.1:" in first.text,
            "the status page disagrees": not is_told
            or ("critical" if channel == "page" else "warning") in shown,
        }
        verdict = f"{channel} at {minutes:.1f}" + (
            f", ends after {ends[0]:.1f}" if story.cured and ends else ""
        )
        return verdict, [f"{flaw} ({verdict})" for flaw, met in demands.items() if not met]

    def scorecard(self):
        columns = [(release, kind) for release in self.stages for kind in SCRAPES]
        columns += [(release, "older") for release in self.stages if self.older]
        headings = [SCRAPES.get(kind, f"older rules, {r}") or r for r, kind in columns]
        rows, flaws = [["Story", "Cause given", *headings], ["---"] * (len(columns) + 2)], 0
        for story in self.stories:
            cells = []
            for release, kind in columns:
                staged = {each.queue: each for each in self.stages[release].stories}
                if story.queue not in staged:
                    cells.append("")
                    continue
                if kind == "older":
                    cells.append(self.with_older_rules(staged[story.queue], release))
                    continue
                verdict, wrong = self.outcome(staged[story.queue], release, kind)
                cells.append(f"**WRONG: {', '.join(wrong)}**" if wrong else verdict)
                flaws += bool(wrong)
            rows.append([story.title + (" *" if story.critical else ""), story.cause or "", *cells])
        return "\n".join(f"| {' | '.join(row)} |" for row in rows), flaws


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", action="append", choices=RELEASES)
    parser.add_argument("--beside", metavar="COMMIT", help="also run that commit's rules")
    parser.add_argument("--notifications", type=Path, help="write what was sent to this file")
    queues = [story.queue for story in STORIES]
    parser.add_argument("--story", action="append", choices=queues, help="only this story")
    options = parser.parse_args()
    stories = [story for story in STORIES if story.queue in (options.story or queues)]
    with tempfile.TemporaryDirectory() as folder, Lab(Path(folder)) as lab:
        trial = Trial(lab, options.release or QUICK_RELEASES, options.beside, stories)
        trial.run()
        if options.notifications:
            notes = trial.alertmanager.received
            options.notifications.write_text(
                "".join(f"{n.receiver}: {n.title}\n{n.text}\n" for n in notes)
            )
        table, flaws = trial.scorecard()
    print(table)
    return bool(flaws)


if __name__ == "__main__":
    sys.exit(main())
