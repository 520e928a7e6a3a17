"""Many distant brokers: one real broker under many names, behind a proxy that delays requests."""

import asyncio
import re
import threading
from functools import partial

from tests.bench.measure import Meter, fetch, peak_megabytes, whole_scrape
from tests.lab.processes import free_port

DELAY = 0.3
# That of the prometheus.yml that `assets` writes.
TIMEOUT = 20
QUEUES = 20
WARM_UP_ROUNDS = 5
COLUMNS = (
    "Broker",
    "Brokers",
    "Scrape ms",
    "Slowest ms",
    "Against one",
    "Exporter CPU ms",
    "Peak MB",
)


class DelayingProxy:
    def __init__(self, target_port):
        self.port = free_port()
        self._target_port = target_port
        self._connecting = asyncio.Lock()
        self._loop = asyncio.new_event_loop()
        self._loop.run_until_complete(
            asyncio.start_server(self._serve, "127.0.0.1", self.port, backlog=1000)
        )
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    async def _serve(self, client_reader, client_writer):
        # The one broker takes the connections of the whole fleet. All at once, they would overflow
        # its listen queue, and the kernel would try some again only after the scrape's timeout.
        async with self._connecting:
            reader, writer = await asyncio.open_connection("127.0.0.1", self._target_port)
            await asyncio.sleep(0.001)
        await asyncio.gather(
            self._copy(client_reader, writer, DELAY),
            self._copy(reader, client_writer, 0),
            return_exceptions=True,
        )

    async def _copy(self, reader, writer, delay):
        try:
            while data := await reader.read(1 << 16):
                self._loop.call_later(delay, writer.write, data)
        finally:
            self._loop.call_later(delay, writer.close)


def small_broker(lab):
    """With something for each of the collectors that an ordinary application keeps busy."""
    broker = lab.new_broker(java_options=["-Xmx1g", "-Dsun.net.httpserver.maxIdleConnections=1000"])
    broker.configure().start().producer().send(QUEUES, each="app.%d")
    broker.dead_letter("refunds")
    broker.consumer("payments")
    broker.consumer("prices", "topic", durable="ticker", client_id="shop")
    return broker


def rows(lab, sizes, rounds):
    proxy = DelayingProxy(small_broker(lab).http_port)
    one_ms = None
    for size in sizes:
        targets = [{"name": f"b{n}", "url": f"127.0.0.1:{proxy.port}"} for n in range(size)]
        exporter = lab.exporter(config={"brokers": targets})
        scrape = partial(fetch, f"{exporter.url}/metrics", TIMEOUT)
        meter = Meter(scrape, {"own": exporter.process.pid})
        for _ in range(WARM_UP_ROUNDS):
            whole_scrape(meter.read())
        for _ in range(rounds):
            meter.run()
            if len(re.findall(r"^activemq_up\{", whole_scrape(meter.body), re.M)) != size:
                raise RuntimeError("a broker was not read")
        one_ms = one_ms or meter.wall_ms
        yield (
            lab.release,
            str(size),
            f"{meter.wall_ms:,.0f}",
            f"{max(meter.walls) * 1000:,.0f}",
            f"{meter.wall_ms / one_ms:.2f}",
            f"{meter.cpu_ms('own'):,.0f}",
            f"{peak_megabytes(exporter.process.pid):.0f}",
        )
        exporter.kill()
