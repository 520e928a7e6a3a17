"""What the status costs at 10,000 queues."""

import statistics
import tempfile
import threading
import time
from pathlib import Path

from tests.bench.measure import fetch, peak_megabytes
from tests.lab.lab import Lab

QUEUES, ROUNDS = 10_000, 10
PATHS = "/", "/?search=app.99&sort=depth", "/?name=app.7", "/api/status", "/api/status?limit=0"


def milliseconds(url):
    began = time.perf_counter()
    fetch(url)
    return 1000 * (time.perf_counter() - began)


def measure(exporter, case):
    for _ in range(ROUNDS):
        exporter.step(120)
        fetch(f"{exporter.url}/metrics")
    before, times, peaks, health = peak_megabytes(exporter.process.pid), {}, {}, []

    def ask():
        for path in PATHS:
            times[path] = statistics.median(
                milliseconds(exporter.url + path) for _ in range(ROUNDS)
            )
            peaks[path] = peak_megabytes(exporter.process.pid)

    asking = threading.Thread(target=ask)
    asking.start()
    while asking.is_alive():
        health.append(milliseconds(f"{exporter.url}/-/healthy"))
        asking.join(0.05)
    print(f"{case}: {exporter.status()['states']}, peak of the scrapes {before:.0f} MB")
    for path, median in times.items():
        size = len(fetch(exporter.url + path)) / 1000
        print(f"  {path}: {median:.0f} ms, {size:,.0f} kB, peak so far {peaks[path]:.0f} MB")
    print(f"  slowest health check: {max(health):.0f} ms")


def main():
    with tempfile.TemporaryDirectory() as folder, Lab(Path(folder)) as lab:
        broker = lab.new_broker(java_options=["-Xmx2g"]).configure(memory="1 gb").start()
        broker.create_queues(f"app.{number}" for number in range(QUEUES))
        for late in (QUEUES // 20, QUEUES):
            broker.producer().send(late, each="app.%d", persistent=False)
            exporter = lab.exporter(broker)
            measure(exporter, f"{late:,} queues late")
            exporter.kill()


if __name__ == "__main__":
    main()
