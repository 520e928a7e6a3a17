"""A real Prometheus, and where to find its tools."""

import json
import shutil
import urllib.parse

import yaml

from tests.lab.exporter import answers, http_get
from tests.lab.processes import CACHE, ROOT, Process, free_port

UNPACKED = CACHE / "prometheus"
# A short promtool run otherwise spends a quarter of its time on garbage and threads.
THRIFTY_GO = {"GOGC": "400", "GOMAXPROCS": "1"}


def tool(name):
    """prometheus, promtool, alertmanager or amtool."""
    for candidate in (name, f"prometheus-{name}"):
        if found := shutil.which(candidate, path=UNPACKED / "usr/bin") or shutil.which(candidate):
            return found
    raise FileNotFoundError(f"{name} is missing: run `make setup`")


def rule_files():
    return sorted((ROOT / "alerts").glob("*.rules.yml"))


class Prometheus:
    def __init__(self, folder, config, *flags, wrapper=(), program=None):
        self.address = f"127.0.0.1:{free_port()}"
        self.url = f"http://{self.address}"
        folder.mkdir(parents=True, exist_ok=True)
        file = folder / "prometheus.yml"
        file.write_text(yaml.safe_dump(config))
        assets = UNPACKED / "usr/share/prometheus/web"
        self.process = Process(
            [
                *wrapper,
                program or tool("prometheus"),
                f"--config.file={file}",
                f"--storage.tsdb.path={folder / 'data'}",
                f"--web.listen-address={self.address}",
                *([f"--web.local-assets={assets}"] if assets.exists() and not program else []),
                *flags,
            ],
            folder / "prometheus.log",
        )
        self.process.wait_until(lambda: answers(f"{self.url}/-/ready"), "Prometheus")

    def api(self, path, **parameters):
        query = urllib.parse.urlencode(parameters)
        return json.loads(http_get(f"{self.url}/api/v1/{path}?{query}"))["data"]

    def query(self, expression, **parameters):
        return self.api("query", query=expression, **parameters)["result"]

    def kill(self):
        self.process.kill()
