"""Holds the page, the JSON, `top` and `check --exporter` to the alerts that the rules raise."""

from msgspec import convert

from amq_exporter.findings.catalogue import SEVERITIES
from amq_exporter.status.columns import title
from amq_exporter.status.model import Backlog
from tests.diagnosis.commands import Check, Top
from tests.lab.exporter import http_get
from tests.lab.watch import INTERVAL
from tests.stories.status_page import states_on


class Views:
    def __init__(self, exporter):
        self._exporter = exporter
        # For each scrape, the JSON's rows and the page's states.
        self._rows, self._pages = [], []

    def note_scrape(self):
        self._rows.append(self._exporter.status(limit=0)["backlogs"])
        self._pages.append(states_on(http_get(f"{self._exporter.url}/?limit=0")))

    def run_commands(self):
        """After the last scrape, because they take longer than the time between two."""
        flag = f"--exporter={self._exporter.url}"
        self._top, self._check = Top(flag), Check(flag)

    def check_against(self, watch, *scrapes):
        last = len(self._rows) - 1
        scrapes = *scrapes, last
        # Pending ones count, because the exporter does not wait for a rule's `for`.
        alerts = 'ALERTS{destination!=""}'
        offsets = ((last - scrape) * INTERVAL for scrape in scrapes)
        results = watch.query(*(f"{alerts} offset {s}s" if s else alerts for s in offsets))
        for scrape, series in zip(scrapes, results, strict=True):
            self._check_alerts(scrape, [labels for labels, _ in series])
        for rows, page in zip(self._rows, self._pages, strict=True):
            assert page == {title(convert(row, Backlog)): row["state"] for row in rows}
        assert self._top.states == self._pages[last]
        self._check_findings(self._rows[last])
        assert (self._check.status, self._top.status) == (1, 0)

    def _check_findings(self, rows):
        # Notes raise no alert, and a suspect is a warning that says how short the watch has been.
        told = {row["name"] for row in rows if row["state"] != "suspect"}
        found = _gravest((each["subject"], each["severity"]) for each in self._check.findings)
        assert {name: found[name] for name in told if found.get(name, "info") != "info"} == {
            name: state for name, state in _severities(rows).items() if state != "info"
        }

    def _check_alerts(self, scrape, alerts):
        raised = {(labels["destination"], labels["alertname"]) for labels in alerts}
        # A rule in another group than the comparison's may follow it by one evaluation.
        before, now = (
            {(row["name"], alert) for row in rows for alert in row["alerts"]}
            for rows in self._rows[scrape - 1 : scrape + 1]
        )
        assert before & now <= raised <= before | now, (raised - now, now - raised)
        changing = {name for name, _ in before ^ now}
        severities = _gravest((labels["destination"], labels["severity"]) for labels in alerts)
        shown = _severities(self._rows[scrape])
        assert {name for name, _ in severities.items() ^ shown.items()} <= changing
        assert {"critical", "warning"} <= {*shown.values()}


def _severities(rows):
    return _gravest((row["name"], row["state"]) for row in rows if row["state"] in SEVERITIES)


def _gravest(pairs):
    return dict(sorted(pairs, key=lambda pair: -SEVERITIES.index(pair[1])))
