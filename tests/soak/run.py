"""Scrapes without a break while the broker is killed, paused and restarted."""

import http.client
import re

import psutil

from tests.lab.exporter import Metrics, http_get
from tests.soak import truth
from tests.soak.churn import Churn
from tests.soak.tally import Footprint, Tally

_PATIENT = 30
_IMPATIENT = 0.4
_SCRAPES_WHILE_DOWN = 15
_FOOTPRINT_EVERY = 10


class Soak:
    def __init__(self, lab):
        self.tally = Tally()
        self._lab = lab
        self._broker = lab.broker()
        self.exporter = lab.exporter(self._broker)
        self.churn = Churn(self._broker)
        self._process = psutil.Process(self.exporter.process.pid)

    def run(self, scrapes, rounds):
        """Each round has one incident of each kind."""
        incidents = [self._kill, self._pause, self._restart] * rounds
        stretch = -(-scrapes // (len(incidents) + 1))
        with self.churn:
            for incident in incidents:
                self._steady(stretch)
                with self.churn.still:
                    incident()
                    self.churn.step()
                    self._check_first_scrape(incident.__name__.lstrip("_"))
            self._steady(stretch)
        if "Traceback" in self.exporter.process.output():
            self.tally.wrong.append("the log holds a traceback")
        return self.tally

    def _scrape(self, up, timeout=_PATIENT):
        """`up` is what activemq_up must be; None while the broker starts."""
        self.tally.scrapes += 1
        self.tally.while_down += up != 1
        headers = {"X-Prometheus-Scrape-Timeout-Seconds": str(timeout)}
        try:
            text = http_get(f"{self.exporter.url}/metrics", headers)
        except (OSError, http.client.HTTPException) as error:
            self.tally.failed_requests.append(f"scrape {self.tally.scrapes}: {error!r}")
            return ""
        if up is not None and _value("activemq_up", text) != up:
            self.tally.wrong.append(f"scrape {self.tally.scrapes}: activemq_up is not {up}")
        if up and (failed := re.findall(r"^activemq_scrape_collector_success.* 0$", text, re.M)):
            self.tally.wrong.append(f"scrape {self.tally.scrapes}: {failed}")
        return text

    def _steady(self, scrapes):
        for number in range(1, scrapes + 1):
            text = self._scrape(up=1)
            if text and number % _FOOTPRINT_EVERY == 0:
                memory = self._process.memory_info().rss / 1e6
                sockets = len(self._process.net_connections("all"))
                tasks = _value("amq_exporter_tasks", text)
                self.tally.footprints.append(Footprint(memory, sockets, tasks))

    def _kill(self):
        self._broker.kill()
        for _ in range(_SCRAPES_WHILE_DOWN):
            self._scrape(up=0)
        self._broker.launch()
        self._broker.process.wait_until(self._scrape_and_see_active, "the broker to start")

    def _scrape_and_see_active(self):
        self._scrape(up=None)
        return self._broker.active()

    def _pause(self):
        self._broker.pause()
        try:
            for _ in range(_SCRAPES_WHILE_DOWN):
                self._scrape(up=0, timeout=_IMPATIENT)
        finally:
            self._broker.resume()

    def _restart(self):
        """Between two scrapes, so that only the uptime gives it away."""
        self._broker.process.terminate()
        self._broker.start()

    def _check_first_scrape(self, incident):
        flavor = self._broker.flavor
        # It starts first, which also gives the last acknowledgements time to settle.
        fresh = self._lab.exporter(self._broker)
        first = Metrics(self._scrape(up=1))
        pairs = [
            (truth.core_values(first, flavor), truth.from_broker(self._broker)),
            (truth.steady_values(first, flavor), truth.steady_values(fresh.scrape(), flavor)),
        ]
        fresh.kill()
        self.tally.recoveries += 1
        for seen, expected in pairs:
            self.tally.values_compared += len(expected)
            self.tally.wrong += [
                f"after {incident}: {d}" for d in truth.differences(seen, expected)
            ]


def _value(name, text):
    """Parsing every scrape whole would take longer than the scrapes."""
    found = re.search(rf"^{name}(?:{{.*}})? (\S+)$", text, re.M)
    return float(found[1]) if found else None
