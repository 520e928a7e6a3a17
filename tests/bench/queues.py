"""One broker with many queues, read in turn by the exporter, a plain wildcard and jmx_exporter."""

import gzip
import re

import yaml

from tests.bench.measure import Meter, fetch, peak_megabytes, slowest_health_check_ms
from tests.lab.classic import NO_SWEEP
from tests.lab.jars import jars
from tests.lab.processes import free_port

WARM_UP_ROUNDS = 3
COLUMNS = (
    "Queues",
    "Case",
    "Exporter ms",
    "Plain ms",
    "jmx_exporter ms",
    "Broker CPU ms: exporter / plain / jmx_exporter",
    "MB from the broker: exporter / plain / jmx_exporter",
    "Exporter CPU ms",
    "Peak MB",
    "First scrape ms",
    "Slowest health check ms",
)
JMX_EXPORTER = {
    "includeObjectNames": [
        "org.apache.activemq:type=Broker,brokerName=*,destinationType=Queue,destinationName=*"
    ],
    "rules": [
        {
            "pattern": r"org.apache.activemq<type=Broker, brokerName=(\S*), destinationType=Queue, "
            r"destinationName=(\S*)><>(\w+)",
            "name": "queue_$3",
            "labels": {"destination": "$2"},
            "cache": True,
        }
    ],
}


class QueueBench:
    def __init__(self, lab, queues, rounds):
        self._lab, self._queues, self._rounds = lab, queues, rounds
        self._jmx_address = f"127.0.0.1:{free_port()}"
        config = lab.folder / "jmx-exporter.yml"
        config.write_text(yaml.safe_dump(JMX_EXPORTER))
        [agent] = jars("jmx-exporter").glob("*.jar")
        java = ["-Xms4g", "-Xmx4g", f"-javaagent:{agent}={self._jmx_address}:{config}"]
        # The expiry sweep would charge its CPU to whichever read it overlapped.
        self._broker = lab.new_broker(java_options=java).configure(memory="2 gb", policies=NO_SWEEP)
        self._broker.start()
        for first in range(0, queues, 1000):
            self._broker.create_queues(f"app.{n}" for n in range(first, min(first + 1000, queues)))
        self._producer = self._broker.producer()

    def rows(self):
        yield self._case("5% busy", self._queues // 20)
        if self._queues >= 1000:
            with self._broker.consumer(f"app.{self._queues - 1}") as client:
                idle = range(self._queues // 20, self._queues)
                for number in range(999):
                    client.command("subscribe", name=f"app.{idle[number % len(idle)]}")
                yield self._case("5% busy, 1,000 consumers", self._queues // 20)
        yield self._case("all busy", self._queues)

    def _case(self, name, busy):
        broker, exporter = self._broker, self._lab.exporter(self._broker)
        pids = {"broker": broker.process.pid}
        everything = {"type": "read", "mbean": broker.queue_mbean("*")}
        ours = Meter(
            lambda: fetch(f"{exporter.url}/metrics"), {**pids, "own": exporter.process.pid}
        )
        plain = Meter(lambda: broker.post(everything), pids)
        peer = Meter(lambda: fetch(f"http://{self._jmx_address}/metrics"), pids)

        first_ms, received = None, []
        for round_number in range(WARM_UP_ROUNDS + self._rounds):
            self._producer.send(busy, persistent=False, each="app.%d")
            for meter in (ours, plain, peer):
                if round_number == WARM_UP_ROUNDS:
                    meter.forget()
                meter.run()
            first_ms = first_ms or ours.wall_ms
            received.append(self._checked(ours.body))
        if (
            len(re.findall(rb"^queue_QueueSize\{", gzip.decompress(peer.body), re.M))
            != self._queues
        ):
            raise RuntimeError("jmx_exporter did not export every queue")

        health_ms = slowest_health_check_ms(exporter, scrapes=3)
        sizes = (received[-1] - received[-2], len(plain.body), len(peer.body))
        row = (
            f"{self._queues:,}",
            name,
            *(f"{meter.wall_ms:,.0f}" for meter in (ours, plain, peer)),
            " / ".join(f"{meter.cpu_ms('broker'):,.0f}" for meter in (ours, plain, peer)),
            " / ".join(f"{size / 1e6:.2f}" for size in sizes),
            f"{ours.cpu_ms('own'):,.0f}",
            f"{peak_megabytes(exporter.process.pid):.0f}",
            f"{first_ms:,.0f}",
            f"{health_ms:.0f}",
        )
        exporter.kill()
        return row

    def _checked(self, body):
        """Refuse to time a scrape that is incomplete. Returns the bytes received so far."""
        text = gzip.decompress(body)
        failed = re.search(rb"^activemq_(up|scrape_collector_success)\{.*\} 0$", text, re.M)
        if failed or text.count(b"\nactivemq_queue_messages{") != self._queues:
            raise RuntimeError(f"incomplete scrape: {failed}")
        return float(re.search(rb"^amq_exporter_broker_reply_bytes_total\S+ (\S+)", text, re.M)[1])
