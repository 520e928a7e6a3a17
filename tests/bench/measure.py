"""Times a read and what it costs each process."""

import gzip
import re
import statistics
import threading
import time
import urllib.request
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from tests.lab.exporter import http_get


def fetch(url, timeout=120):
    """The body as sent, so that unpacking it is not timed."""
    headers = {"Accept-Encoding": "gzip", "X-Prometheus-Scrape-Timeout-Seconds": str(timeout)}
    with urllib.request.urlopen(urllib.request.Request(url, None, headers), None, 300) as reply:
        return reply.read()


def whole_scrape(body):
    """Its text. Refuses to time a scrape in which anything failed."""
    text = gzip.decompress(body).decode()
    if failed := re.search(r"^activemq_(up|scrape_collector_success)\{.*\} 0$", text, re.M):
        raise RuntimeError(f"incomplete scrape: {failed[0]}")
    return text


def cpu_seconds(pid):
    times = psutil.Process(pid).cpu_times()
    return times.user + times.system


def settled_cpu_seconds(pid):
    """The same, once the JVM has finished compiling and collecting for what it has just done."""
    busy_until = cpu_seconds(pid)
    for _ in range(30):
        time.sleep(0.1)
        if (now := cpu_seconds(pid)) - busy_until <= 0.025:
            break
        busy_until = now
    return now


def peak_megabytes(pid):
    return (
        int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024 / 1e6
    )


@dataclass
class Meter:
    """Repeated runs of one read."""

    read: object
    pids: dict = field(default_factory=dict)
    walls: list = field(default_factory=list)
    cpu: dict = field(default_factory=dict)
    body: bytes = b""

    def run(self):
        for pid in self.pids.values():
            settled_cpu_seconds(pid)
        before = {name: cpu_seconds(pid) for name, pid in self.pids.items()}
        started = time.perf_counter()
        self.body = self.read()
        self.walls.append(time.perf_counter() - started)
        for name, pid in self.pids.items():
            self.cpu.setdefault(name, []).append(settled_cpu_seconds(pid) - before[name])

    def forget(self):
        self.walls.clear()
        self.cpu.clear()

    @property
    def wall_ms(self):
        return statistics.median(self.walls) * 1000

    def cpu_ms(self, name):
        """A mean, because CPU time comes in 10 ms ticks and garbage collection in bursts."""
        return statistics.mean(self.cpu[name]) * 1000


def slowest_health_check_ms(exporter, scrapes):
    def scrape():
        for _ in range(scrapes):
            fetch(f"{exporter.url}/metrics")

    health = Meter(lambda: http_get(f"{exporter.url}/-/healthy"))
    scraping = threading.Thread(target=scrape)
    scraping.start()
    while scraping.is_alive():
        health.run()
        scraping.join(0.01)
    return max(health.walls) * 1000
