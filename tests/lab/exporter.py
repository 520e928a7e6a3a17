"""The exporter as users run it, and its output as Prometheus reads it."""

import json
import os
import sys
import time
import urllib.error
import urllib.parse
import urllib.request

import yaml
from prometheus_client.parser import text_string_to_metric_families

from tests.lab.broker import PASSWORD, USER
from tests.lab.processes import ROOT, Process, free_port, wait_until

COMMAND = (sys.executable, "-m", "amq_exporter")
STEPPED = (sys.executable, "-P", str(ROOT / "tests/lab/stepped.py"))
LOGIN = {"AMQ_EXPORTER_USERNAME": USER, "AMQ_EXPORTER_PASSWORD": PASSWORD}


class Metrics:
    """One scrape."""

    def __init__(self, text):
        self.text = text
        self.samples = [
            sample for family in text_string_to_metric_families(text) for sample in family.samples
        ]

    def select(self, name, /, **labels):
        return [s for s in self.samples if s.name == name and labels.items() <= s.labels.items()]

    def get(self, name, destination=None, /, **labels):
        """The value of the one matching series, or None if it is absent."""
        if destination is not None:
            labels["destination"] = destination
        found = self.select(name, **labels)
        assert len(found) <= 1, found
        return found[0].value if found else None

    def by(self, label, name, /, **labels):
        return {sample.labels[label]: sample.value for sample in self.select(name, **labels)}


def http_get(url, headers=None, timeout=60):
    with urllib.request.urlopen(
        urllib.request.Request(url, None, headers or {}), None, timeout
    ) as r:
        return r.read().decode()


def faster(rate):
    """The environment of an exporter for which each second counts as so many."""
    return {**LOGIN, "AMQ_EXPORTER_CLOCK_RATE": str(rate)}


def answers(url):
    try:
        http_get(url)
    except OSError:
        return False
    return True


class Exporter:
    scrape_seconds = 30

    def __init__(self, folder, *flags, config=None, env=LOGIN, command=COMMAND):
        self.address = f"127.0.0.1:{free_port()}"
        self.url = f"http://{self.address}"
        self._folder, self._env = folder, env
        self._stepped_at, self._ahead = time.monotonic(), 0
        folder.mkdir(parents=True, exist_ok=True)
        if config is not None:
            self.config_file = folder / "exporter.yml"
            self.config_file.write_text(yaml.safe_dump(config))
            flags = (*flags, f"--config.file={self.config_file}")
        self._command = [*command, f"--web.listen-address={self.address}", *flags]
        self.start()

    def start(self):
        log, env = self._folder / "exporter.log", {**os.environ, **self._env}
        self.process = Process(self._command, log, env=env, cwd=self._folder)
        self.process.wait_until(lambda: answers(f"{self.url}/-/ready"), "the exporter")

    def step(self, seconds):
        """Moves the clock of a STEPPED exporter on, to so long after the previous step."""
        now = time.monotonic()
        self._ahead += max(seconds - (now - self._stepped_at), 0)
        self._stepped_at = now
        with (self._folder / "steps").open("a") as file:
            file.write(f"{now} {self._ahead}\n")

    def scrape(self, path="/metrics", timeout=None):
        headers = {"X-Prometheus-Scrape-Timeout-Seconds": str(timeout or self.scrape_seconds)}
        return Metrics(http_get(self.url + path, headers))

    def status(self, **query):
        return json.loads(http_get(f"{self.url}/api/status?{urllib.parse.urlencode(query)}"))

    def wait_for(self, name, destination=None, /, *, value, timeout=60, **labels):
        """The first scrape in which a series has a value, or satisfies it if it is a function."""
        seen = None

        def reached():
            nonlocal seen
            metrics = self.scrape()
            seen = metrics.get(name, destination, **labels)
            met = seen is not None and value(seen) if callable(value) else seen == value
            return metrics if met else None

        try:
            return wait_until(reached, f"{name} of {destination or labels}", timeout)
        except TimeoutError as error:
            raise AssertionError(f"{error}; wanted {value}, last saw {seen}") from None

    def kill(self):
        self.process.kill()
