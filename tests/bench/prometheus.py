"""What scraping and rules cost Prometheus: a real server for each case, all running at once."""

import contextlib
import gzip
import http.server
import itertools
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import yaml

from tests.bench.backfill import Backfill
from tests.bench.estate import Estate
from tests.bench.measure import cpu_seconds
from tests.bench.packs import Past, Today
from tests.lab.exporter import Metrics, http_get
from tests.lab.prometheus import Prometheus
from tests.lab.watch import INTERVAL

COLUMNS = (
    "Case",
    "Series scraped",
    "Warnings and pages firing",
    "Prometheus CPU ms in 30 s",
    "Against 0.1.0",
    "Against healthy",
)
JOB = "amq-exporter"
# The longest window on a queue's series reaches back 35 minutes.
HISTORY_STEPS = 40 * 60 // INTERVAL
# Pending alerts cost as much as firing ones, but the measurement starts with each queue firing.
_FIRING_WITHIN = 420
_MISSED = "rule_group_iterations_missed"


class Target:
    """Serves the next step of an estate at each scrape."""

    def __init__(self, pack, estate):
        steps = itertools.count(HISTORY_STEPS + 1)

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                body = gzip.compress(pack.exposition(estate.snapshot(next(steps))), 1)
                self.send_response(200)
                self.send_header("Content-Type", "text/plain; version=0.0.4")
                self.send_header("Content-Encoding", "gzip")
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        self._server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
        self.address = f"127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def kill(self):
        self._server.shutdown()
        self._server.server_close()


class Case:
    def __init__(self, name, folder, pack, estate, stack):
        self.name, self._folder, self._pack, self._estate = name, folder, pack, estate
        self._target = Target(pack, estate)
        stack.callback(self._target.kill)
        self.prometheus = Prometheus(folder, {}, "--web.enable-remote-write-receiver")
        stack.callback(self.prometheus.kill)

    def _fill(self):
        backfill = Backfill(self.prometheus, HISTORY_STEPS, int(time.time()))
        first, last = (self._pack.exposition(self._estate.snapshot(n)) for n in (0, HISTORY_STEPS))
        backfill.scraped(first, last, {"job": JOB, "instance": self._target.address})
        files = (yaml.safe_load(file.read_text()) for file in self._pack.rule_files)
        rules = [rule for file in files for group in file["groups"] for rule in group["rules"]]
        backfill.recorded([rule for rule in rules if "record" in rule])

    def start(self):
        self._fill()
        every = f"{INTERVAL}s"
        config = {
            "global": {
                "scrape_interval": every,
                "scrape_timeout": every,
                "evaluation_interval": every,
            },
            "rule_files": [str(file) for file in self._pack.rule_files],
            "scrape_configs": [
                {"job_name": JOB, "static_configs": [{"targets": [self._target.address]}]}
            ],
        }
        (self._folder / "prometheus.yml").write_text(yaml.safe_dump(config))
        self.prometheus.process.child.send_signal(signal.SIGHUP)

    def firing(self):
        found = self.prometheus.query('ALERTS{alertstate="firing", severity!="info"}')
        return {(each["metric"]["alertname"], each["metric"].get("destination")) for each in found}

    def is_warm(self):
        """Its caches have been filled by a scrape, and every failing queue has an alert."""
        failing = {destination for _, destination in self._estate.expected_alerts()}
        return bool(self.prometheus.query("count_over_time(up[5m]) >= 2")) and failing <= {
            destination for _, destination in self.firing()
        }

    def count(self, name):
        """One of Prometheus's own counters."""
        found = Metrics(http_get(f"{self.prometheus.url}/metrics")).select(
            f"prometheus_{name}_total"
        )
        if not found:
            raise RuntimeError(f"{self.name}: Prometheus has no count of {name}")
        return sum(sample.value for sample in found)

    def check(self, missed_before):
        """Refuses a run in which Prometheus did less than the whole job, or the wrong one."""
        for name in ("rule_evaluation_failures", "template_text_expansion_failures"):
            if count := self.count(name):
                raise RuntimeError(f"{self.name}: {count:.0f} {name}")
        if self.count(_MISSED) > missed_before:
            raise RuntimeError(f"{self.name}: the machine was too busy to evaluate every rule")
        if self.prometheus.query("min_over_time(up[1h]) == 0"):
            raise RuntimeError(f"{self.name}: a scrape failed")
        if wrong := self.firing() ^ self._estate.expected_alerts():
            raise RuntimeError(f"{self.name}: {len(wrong)} wrong alerts, as {[*wrong][:5]}")
        ever = self.prometheus.query(
            'count by (alertname) (last_over_time(ALERTS{destination!=""}[1h]))'
        )
        if ever and not self._estate.expected_alerts():
            raise RuntimeError(f"{self.name}: healthy queues had alerts: {ever}")

    def series(self):
        [scraped] = self.prometheus.query("scrape_samples_scraped")
        return int(scraped["value"][1])


def measure(cases, minutes):
    """Each one's CPU seconds in an interval."""
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(Case.start, cases))
    deadline = time.monotonic() + _FIRING_WITHIN
    while cold := [case.name for case in cases if not case.is_warm()]:
        if time.monotonic() > deadline:
            raise RuntimeError(f"no scrapes, or queues without an alert: {cold}")
        time.sleep(5)
    missed = {case: case.count(_MISSED) for case in cases}
    before = [cpu_seconds(case.prometheus.process.pid) for case in cases]
    time.sleep(60 * minutes)
    after = [cpu_seconds(case.prometheus.process.pid) for case in cases]
    for case in cases:
        case.check(missed[case])
    return [
        (end - start) * INTERVAL / (60 * minutes) for start, end in zip(before, after, strict=True)
    ]


def rows(folder, queues=10_000, minutes=4):
    """`minutes` is even, so that it holds each group of rules equally often."""
    failing, today = queues // 10, Today()
    # Those with alerts come first, so that their `for` passes while the others are filled.
    plan = {
        f"{failing:,} queues alerting": (today, Estate(queues, failing)),
        f"lean, {failing:,} queues alerting": (today, Estate(queues, failing, lean=True)),
        "0.1.0, healthy": (Past(folder / "released"), Estate(queues)),
        "healthy": (today, Estate(queues)),
        "lean, healthy": (today, Estate(queues, lean=True)),
    }
    with contextlib.ExitStack() as stack:
        cases = [
            Case(name, folder / f"prometheus-{number}", *parts, stack)
            for number, (name, parts) in enumerate(plan.items())
        ]
        costs = dict(zip(cases, measure(cases, minutes), strict=True))
        alerting, lean_alerting, released, healthy, lean = cases
        against = {alerting: healthy, lean_alerting: lean}
        return [
            (
                case.name,
                f"{case.series():,}",
                f"{len(case.firing()):,}",
                f"{costs[case] * 1000:,.0f}",
                f"{costs[case] / costs[released]:.2f}",
                f"{costs[case] / costs[against[case]]:.2f}" if case in against else "",
            )
            for case in (released, healthy, alerting, lean, lean_alerting)
        ]
