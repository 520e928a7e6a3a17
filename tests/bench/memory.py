"""`python -m tests.bench.memory`: the exporter's peak on a real broker whose every queue pages."""

import tempfile
from pathlib import Path

from tests.bench.measure import fetch, peak_megabytes, whole_scrape
from tests.lab.classic import WITH_COUNTERS
from tests.lab.exporter import STEPPED
from tests.lab.lab import RELEASES, Lab

QUEUES = 10_000
# A minute apart on the exporter's clock, which fills its history.
SCRAPES = 24


def peak(lab, plugins):
    broker = lab.new_broker(java_options=["-Xms4g", "-Xmx4g"])
    broker.configure(memory="2 gb", plugins=plugins).start()
    broker.create_queues([f"app.{number}" for number in range(QUEUES)])
    exporter = lab.exporter(broker, config={"critical": r"app\..*"}, command=STEPPED)
    producer = broker.producer()
    for _ in range(SCRAPES):
        producer.send(QUEUES, persistent=False, each="app.%d")
        exporter.step(60)
        body = fetch(f"{exporter.url}/metrics")
    pages = whole_scrape(body).count("\nactivemq_destination_paging_symptoms{")
    if pages != QUEUES:
        raise RuntimeError(f"only {pages} queues page")
    return peak_megabytes(exporter.process.pid)


if __name__ == "__main__":
    release = next(name for name in RELEASES if name.startswith("classic"))
    for title, plugins in (("with the plugin", WITH_COUNTERS), ("without", "")):
        with tempfile.TemporaryDirectory() as folder, Lab(Path(folder), release) as lab:
            print(f"{release} {title}: {peak(lab, plugins):.0f} MB", flush=True)
