"""What entries of `destinations` cost, on the fake Jolokia: `python -m tests.bench.settings`."""

import statistics
import tempfile
import threading
import time
from pathlib import Path

from tests.bench.measure import cpu_seconds, fetch, whole_scrape
from tests.fake.brokers import FakeClassic
from tests.fake.server import FakeServer
from tests.lab.exporter import Exporter

QUEUES, ENTRIES, STARTS, ROUNDS = 10_000, 500, 3, 5
SHAPES = {
    "none": None,
    "prefix": r"team{}\..*",
    "any case, suffix": r"(?i).*\.T{}",
    "alternatives": r"(team{0}|squad{0})\.\w+\..*",
}


def timed(url):
    began = time.perf_counter()
    body = fetch(url)
    return time.perf_counter() - began, body


def scrape(exporter):
    """Seconds, the exporter's CPU seconds, and the slowest other request meanwhile."""
    done, waits = threading.Event(), [0]

    def ask_others():
        while not done.wait(0.1):
            waits.append(timed(f"{exporter.url}/-/healthy")[0])

    asking = threading.Thread(target=ask_others)
    asking.start()
    cpu = cpu_seconds(exporter.process.pid)
    seconds, body = timed(f"{exporter.url}/metrics")
    cpu = cpu_seconds(exporter.process.pid) - cpu
    done.set()
    asking.join()
    whole_scrape(body)
    return seconds, cpu, max(waits)


def main():
    broker = FakeClassic()
    for number in range(QUEUES):
        broker.queue(f"team{number % ENTRIES}.q{number}.t{number % ENTRIES}", int(number % 10 == 0))
    server = FakeServer(broker)
    results = {(shape, when): [] for when in ("first", "later") for shape in SHAPES}
    for _ in range(STARTS):
        for shape, pattern in SHAPES.items():
            entries = [
                {"match": pattern.format(n), "owner": f"team{n}", "critical": n % 10 == 0}
                for n in range(ENTRIES if pattern else 0)
            ]
            with tempfile.TemporaryDirectory(prefix="amq-bench-") as folder:
                config = {"brokers": [server.address], "destinations": entries}
                exporter = Exporter(Path(folder), config=config)
                try:
                    results[shape, "first"].append(scrape(exporter))
                    results[shape, "later"] += [scrape(exporter) for _ in range(ROUNDS)]
                finally:
                    exporter.kill()
    print("| Entries | Scrape | ms | Exporter CPU ms | Slowest /-/healthy ms |")
    print("|---|---|---|---|---|")
    for key, rows in results.items():
        medians = (f"{statistics.median(column) * 1000:,.0f}" for column in zip(*rows, strict=True))
        print(f"| {' | '.join([*key, *medians])} |")


if __name__ == "__main__":
    main()
