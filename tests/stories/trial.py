"""`make trial`: every story in real time, through Prometheus and Alertmanager, with a scorecard."""

import argparse
import re
import sys
import tempfile
import time
from pathlib import Path

from tests.lab.alertmanager import Alertmanager
from tests.lab.exporter import http_get
from tests.lab.lab import QUICK_RELEASES, RELEASES, Lab
from tests.lab.prometheus import rule_files
from tests.stories.catalogue import PAGE, STORIES
from tests.stories.flaky import FlakyProxy
from tests.stories.stage import Stage
from tests.stories.status_page import findings_on

QUIET_MINUTES = 2
PAGE_WITHIN_MINUTES = 20
SCRAPES = ("steady", "flaky")


class Trial:
    def __init__(self, lab, releases):
        self.stages = {}
        for release in releases:
            self.stages[release] = Stage(lab, release)
            if release.startswith("classic"):
                self.stages[f"{release}-plugin"] = Stage(lab, release, plugin=True)
        destinations = [story.settings for story in STORIES]
        # Each broker is watched twice, under two names: once with one scrape in five failing.
        self.exporters = {}
        for release, stage in self.stages.items():
            sources = {"steady": stage.broker, "flaky": lab.own(FlakyProxy(stage.broker))}
            for kind, source in sources.items():
                brokers = [{"name": f"{release}/{kind}", "url": source.address}]
                config = {"brokers": brokers, "destinations": destinations}
                self.exporters[release, kind] = lab.exporter(config=config)
        self.alertmanager = lab.own(Alertmanager(lab.folder / "alertmanager"))
        targets = [exporter.address for exporter in self.exporters.values()]
        self.prometheus = lab.prometheus(
            {
                "global": {"scrape_interval": "30s", "evaluation_interval": "30s"},
                "rule_files": [str(file) for file in rule_files()],
                "alerting": {
                    "alertmanagers": [
                        {"static_configs": [{"targets": [self.alertmanager.address]}]}
                    ]
                },
                "scrape_configs": [
                    {"job_name": "amq-exporter", "static_configs": [{"targets": targets}]}
                ],
            }
        )

    def run(self, minutes):
        time.sleep(60 * QUIET_MINUTES)
        self.began = time.time()
        for stage in self.stages.values():
            stage.begin()
        for step in range(1, 2 * minutes + 1):
            for stage in self.stages.values():
                stage.tick()
            time.sleep(max(self.began + 30 * step - time.time(), 0))
            print(f"minute {step / 2:g} of {minutes}", end="\r", file=sys.stderr)

    def outcome(self, story, release, kind):
        """What to write in the scorecard, and what is wrong with it."""
        broker, queue = f"{release}/{kind}", story.queue
        expected = story.expects("alerts", self.stages[release].flavor)
        labels = f'broker="{broker}", destination="{queue}"'
        own = f'ALERTS{{alertstate="firing", severity!="info", {labels}}}'
        fired = [series["metric"] for series in self.prometheus.query(f"max_over_time({own}[2h])")]
        naming = re.compile(rf"(?<![\w.-]){queue} on {broker}\b")
        sent = [note for note in self.alertmanager.received if naming.search(note.text)]
        if not expected:
            verdict = "not detected" if story.needs_plugin else "quiet"
            return verdict, [f"raised {alert['alertname']}" for alert in fired]
        team = "payments" if story.owner == "payments" else "activemq"
        channel = "page" if PAGE in expected else "ticket"
        sent = [note for note in sent if note.receiver == f"{team}-{channel}"]
        if not sent:
            return "nothing", [f"no {channel}"]
        minutes, first = (sent[0].at - self.began) / 60, sent[0]
        cause = story.expects("cause", self.stages[release].flavor)
        shown = findings_on(http_get(self.exporters[release, kind].url)).get(queue, {})
        demands = {
            "late": channel == "ticket" or minutes <= PAGE_WITHIN_MINUTES,
            "paged again": channel == "ticket" or len(sent) == 1,
            "an alert is missing": expected <= {alert["alertname"] for alert in fired},
            "wrong owner": {alert.get("owner") for alert in fired} == {story.owner},
            "not in the title": naming.search(first.title),
            "wrong cause": not cause or f"Cause: {cause}." in first.text,
            "no client": not story.names_client or f"app-{queue} at 127.0.0.1:" in first.text,
            # A backlog that will be too old is a forecast, which only the rules make.
            "the status page disagrees": kind == "flaky"
            or expected == {PAGE}
            or ("critical" if channel == "page" else "warning") in shown,
        }
        return f"{channel} at {minutes:.0f} min", [flaw for flaw, met in demands.items() if not met]

    def scorecard(self):
        columns = [(release, kind) for release in self.stages for kind in SCRAPES]
        headings = [r if kind == "steady" else "1 scrape in 5 fails" for r, kind in columns]
        rows, flaws = [["Story", "Cause given", *headings], ["---"] * (len(columns) + 2)], 0
        for story in STORIES:
            cells = []
            for release, kind in columns:
                staged = {each.queue: each for each in self.stages[release].stories}
                if story.queue not in staged:
                    cells.append("")
                    continue
                verdict, wrong = self.outcome(staged[story.queue], release, kind)
                cells.append(f"**WRONG: {', '.join(wrong)}**" if wrong else verdict)
                flaws += bool(wrong)
            rows.append([story.title + (" *" if story.critical else ""), story.cause or "", *cells])
        return "\n".join(f"| {' | '.join(row)} |" for row in rows), flaws


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", action="append", choices=RELEASES)
    parser.add_argument("--minutes", type=int, default=25)
    parser.add_argument("--notifications", type=Path, help="write what was sent to this file")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Lab(Path(folder)) as lab:
        trial = Trial(lab, options.release or QUICK_RELEASES)
        trial.run(options.minutes)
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
