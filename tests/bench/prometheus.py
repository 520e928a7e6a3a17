"""What scraping and rules cost Prometheus: a real server for each case, all running at once."""

import contextlib
import gzip
import http.server
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import yaml

from tests.bench.backfill import Backfill
from tests.bench.estate import Estate
from tests.bench.measure import cpu_seconds
from tests.lab.exporter import Metrics, http_get
from tests.lab.prometheus import Prometheus, rule_files
from tests.lab.watch import INTERVAL

COLUMNS = (
    "Case",
    "Series scraped",
    "Warnings and pages firing",
    "Prometheus CPU ms in 30 s",
    "Against no rules",
)
JOB = "amq-exporter"
# Long enough for every fault to be judged, and for the longest window on a queue's series.
HISTORY_STEPS = 40 * 60 // INTERVAL
# Pending alerts cost as much as firing ones, but the measurement starts with each queue firing.
_FIRING_WITHIN = 420
_MISSED = "rule_group_iterations_missed"


class Target:
    """Serves the next step of an estate at each scrape."""

    def __init__(self, estate):
        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                body = gzip.compress(estate.exposition(), 1)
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
    def __init__(self, name, folder, rules, estate, stack):
        self.name, self._folder, self._rules, self._estate = name, folder, rules, estate
        self._target = Target(estate)
        stack.callback(self._target.kill)
        self.prometheus = Prometheus(folder, {}, "--web.enable-remote-write-receiver")
        stack.callback(self.prometheus.kill)

    def _fill(self):
        first = self._estate.exposition()
        for _ in range(HISTORY_STEPS - 1):
            self._estate.advance()
        last = self._estate.exposition()
        backfill = Backfill(self.prometheus, HISTORY_STEPS, int(time.time()))
        backfill.scraped(first, last, {"job": JOB, "instance": self._target.address})

    def expected_alerts(self):
        return self._estate.expected_alerts() if self._rules else set()

    def start(self):
        self._fill()
        every = f"{INTERVAL}s"
        config = {
            "global": {
                "scrape_interval": every,
                "scrape_timeout": every,
                "evaluation_interval": every,
            },
            "rule_files": [str(file) for file in self._rules],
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
        failing = {destination for _, destination in self.expected_alerts()}
        return bool(self.prometheus.query("count_over_time(up[5m]) >= 2")) and failing <= {
            destination for _, destination in self.firing()
        }

    def count(self, name):
        """One of Prometheus's own counters."""
        found = Metrics(http_get(f"{self.prometheus.url}/metrics")).select(
            f"prometheus_{name}_total"
        )
        if not found and self._rules:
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
        if wrong := self.firing() ^ self.expected_alerts():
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


def rows(folder, queues=10_000, minutes=10):
    """`minutes` holds each group of rules equally often, and several garbage collections."""
    failing = queues // 10
    estates = {
        f"{failing:,} queues alerting": (failing, False),
        "healthy": (0, False),
        "lean, healthy": (0, True),
    }
    plan = {
        name if rules else f"{name}, no rules": (rules, Estate(queues, *options))
        for name, options in estates.items()
        for rules in (rule_files(), [])
    }
    with contextlib.ExitStack() as stack:
        cases = [
            Case(name, folder / f"prometheus-{number}", *parts, stack)
            for number, (name, parts) in enumerate(plan.items())
        ]
        costs = measure(cases, minutes)
        return [
            (
                case.name,
                f"{case.series():,}",
                f"{len(case.firing()):,}",
                f"{costs[number] * 1000:,.0f}",
                "" if number % 2 else f"{costs[number] / costs[number + 1]:.2f}",
            )
            for number, case in enumerate(cases)
        ]
