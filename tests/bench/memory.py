"""`python -m tests.bench.memory`: the exporter's peak on a real broker whose queues page."""

import tempfile
from pathlib import Path

from tests.bench.measure import fetch, peak_megabytes, whole_scrape
from tests.lab.classic import WITH_COUNTERS
from tests.lab.lab import QUICK_RELEASES, Lab

QUEUES = 10_000
# A minute apart on the exporter's clock, which fills its history.
SCRAPES = 24


def peak(lab, broker, failing):
    exporter, producer = lab.exporter(broker, config={"critical": r"app\..*"}), broker.producer()
    for _ in range(SCRAPES):
        producer.send(failing, persistent=False, each="app.%d")
        exporter.step(60)
        body = fetch(f"{exporter.url}/metrics")
    pages = whole_scrape(body).count("\nactivemq_destination_paging_symptoms{")
    if pages != failing:
        raise RuntimeError(f"{pages} queues page")
    return peak_megabytes(exporter.process.pid)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Lab(Path(folder), QUICK_RELEASES[0]) as lab:
        broker = lab.new_broker(java_options=["-Xms4g", "-Xmx4g"])
        broker.configure(memory="2 gb", plugins=WITH_COUNTERS).start()
        broker.create_queues([f"app.{number}" for number in range(QUEUES)])
        for failing in (QUEUES // 10, QUEUES):
            print(f"{failing:,} queues page: {peak(lab, broker, failing):.0f} MB", flush=True)
