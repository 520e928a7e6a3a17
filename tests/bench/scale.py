"""How a scrape's time and the exporter's memory grow with the number of queues."""

import gzip
import re
import socket

from tests.bench.fleet import small_broker
from tests.bench.measure import Meter, fetch, peak_megabytes, slowest_health_check_ms, whole_scrape

COLUMNS = (
    "Queues",
    "Plugin",
    "Scrape ms",
    "Against the first size",
    "Peak MB",
    "Against the first size",
    "Slowest health check ms",
)
WARM_UP_ROUNDS, ROUNDS = 2, 5
_STATES_OF_SMALL = re.compile(r'^activemq_(?:up|\w+_success)\{broker="small".*\} (\d)$', re.M)


def _measured(lab, broker, size, with_plugin):
    exporter = lab.exporter(broker, flags=[] if with_plugin else ["--no-collector.plugin"])
    meter, producer = Meter(lambda: fetch(f"{exporter.url}/metrics")), broker.producer()
    for number in range(WARM_UP_ROUNDS + ROUNDS):
        if number == WARM_UP_ROUNDS:
            meter.forget()
        producer.send(size // 20, persistent=False, each="app.%d")
        meter.run()
        if whole_scrape(meter.body).count("\nactivemq_queue_messages{") != size:
            raise RuntimeError("a queue was not read")
    health_ms = slowest_health_check_ms(exporter, scrapes=3)
    megabytes = peak_megabytes(exporter.process.pid)
    exporter.kill()
    return meter.wall_ms, megabytes, health_ms


def _check_neighbours(lab, large):
    """A small broker is read in full beside a large one and one that never answers."""
    with socket.create_server(("127.0.0.1", 0)) as silent:
        addresses = {
            "large": large.address,
            "silent": f"127.0.0.1:{silent.getsockname()[1]}",
            "small": small_broker(lab).address,
        }
        exporter = lab.exporter(
            config={"brokers": [{"name": name, "url": url} for name, url in addresses.items()]}
        )
        for _ in range(ROUNDS):
            text = gzip.decompress(fetch(f"{exporter.url}/metrics", timeout=10)).decode()
            if set(_STATES_OF_SMALL.findall(text)) != {"1"}:
                raise RuntimeError("the small broker was not read in full")
    exporter.kill()


def rows(new_lab, sizes):
    first = {}
    for size in sizes:
        with new_lab() as lab:
            broker = lab.new_broker(java_options=["-Xms4g", "-Xmx10g"])
            broker.configure(plugins=broker.with_counters, memory="2 gb").start()
            broker.create_queues([f"app.{number}" for number in range(size)])
            for with_plugin in (False, True):
                wall_ms, megabytes, health_ms = _measured(lab, broker, size, with_plugin)
                first_ms, first_megabytes = first.setdefault(with_plugin, (wall_ms, megabytes))
                yield (
                    f"{size:,}",
                    "yes" if with_plugin else "no",
                    f"{wall_ms:,.0f}",
                    f"{wall_ms / first_ms:.1f}",
                    f"{megabytes:.0f}",
                    f"{megabytes / first_megabytes:.1f}",
                    f"{health_ms:.0f}",
                )
            _check_neighbours(lab, broker)
