"""One broker with many queues, read in turn by the exporter, a plain wildcard and jmx_exporter."""

import gzip
import json
import re
from statistics import median

import yaml

from tests.bench.measure import Meter, fetch, peak_megabytes, slowest_health_check_ms, whole_scrape
from tests.lab.artemis import anycast_queues
from tests.lab.jars import jars
from tests.lab.processes import free_port

# Users restart brokers and exporters, so the rounds just after a start are reported too.
COLD_ROUNDS = slice(2, 7)
# A broker that is scraped all day has long since compiled what a scrape runs. The other readers run
# one hot loop and get there in a few rounds. The exporter's many small requests take longer.
WARMING_SCRAPES = 40
# The share of the queues that get a message in each round, and whether clients are connected.
CASES = {"5% busy": (0.05, False), "5% busy, with clients": (0.05, True), "all busy": (1, False)}
COLUMNS = (
    "Broker",
    "Queues",
    "Case",
    "Time against plain: cold / warm",
    "Broker CPU against plain: cold / warm",
    "Broker CPU against jmx_exporter: cold / warm",
    "ms: exporter / plain / jmx_exporter",
    "Broker CPU ms: the same",
    "MB from the broker: the same",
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
# The attribute that each metric must equal, at every scrape.
EXACT = {
    "classic": {
        "messages": "QueueSize",
        "inflight_messages": "InFlightCount",
        "consumers": "ConsumerCount",
        "enqueued_total": "EnqueueCount",
        "dispatched_total": "DispatchCount",
        "dequeued_total": "DequeueCount",
    },
    "artemis": {
        "messages": "MessageCount",
        "inflight_messages": "DeliveringCount",
        "consumers": "ConsumerCount",
        "enqueued_total": "MessagesAdded",
        "acknowledged_total": "MessagesAcknowledged",
    },
}


class QueueBench:
    def __init__(self, lab, queues, rounds, plugin=False):
        self._lab, self._queues, self._rounds = lab, queues, rounds
        self._title = lab.release + (" with the plugin" if plugin else "")
        self._jmx_address = None
        names, java = [f"app.{number}" for number in range(queues)], ["-Xms4g", "-Xmx4g"]
        if lab.flavor == "artemis":
            self._broker = lab.new_broker(java_options=java)
            xml = {"memory": "2G", "scans": "", "addresses": anycast_queues(names)}
        else:
            self._broker = lab.new_broker(java_options=[*java, self._jmx_exporter_option()])
            xml = {"memory": "2 gb"}
        self._broker.configure(plugins=self._broker.with_counters if plugin else "", **xml).start()
        if lab.flavor == "classic":
            self._broker.create_queues(names)
        self._producer = self._broker.producer()

    def _jmx_exporter_option(self):
        self._jmx_address = f"127.0.0.1:{free_port()}"
        config = self._lab.folder / "jmx-exporter.yml"
        config.write_text(yaml.safe_dump(JMX_EXPORTER))
        [agent] = jars("jmx-exporter").glob("*.jar")
        return f"-javaagent:{agent}={self._jmx_address}:{config}"

    def row(self, name):
        """Call it once, since a case begins with a broker that has never been read."""
        share, with_clients = CASES[name]
        busy = int(share * self._queues)
        if with_clients:
            client = self._broker.consumer(f"app.{self._queues - 1}")
            for number in range(busy):
                client.command("produce", name=f"app.{number}", kind="queue")
            idle = range(busy + 1, self._queues)
            for number in range(self._queues // 10 - 1):
                client.command("subscribe", name=f"app.{idle[number % len(idle)]}")
        return self._case(name, busy)

    def _case(self, name, busy):
        broker, exporter = self._broker, self._lab.exporter(self._broker)
        pids = {"broker": broker.process.pid}
        everything = {"type": "read", "mbean": broker.queue_mbean("*").replace('"*"', "*")}
        ours = Meter(
            lambda: fetch(f"{exporter.url}/metrics"), {**pids, "own": exporter.process.pid}
        )
        plain = Meter(lambda: broker.post(everything), pids)
        peer = Meter(lambda: fetch(f"http://{self._jmx_address}/metrics"), pids)
        others = [plain, peer] if self._jmx_address else [plain]

        received = []

        def play(rounds):
            for _ in range(rounds):
                self._producer.send(busy, persistent=False, each="app.%d")
                # So that an idle queue's counters move while its depth is 0 at every scrape.
                if busy < self._queues - 1:
                    broker.send(f"app.{busy}", persistent=False)
                    broker.purge(f"app.{busy}")
                for meter in (ours, *others):
                    meter.run()
                received.append(self._checked(ours.body, plain.body))

        play(COLD_ROUNDS.stop)
        first_ms = ours.walls[0] * 1000
        cold_wall = [median(meter.walls[COLD_ROUNDS]) for meter in (ours, plain)]
        cold_cpu = [median(meter.cpu["broker"][COLD_ROUNDS]) for meter in (ours, *others)]
        for _ in range(WARMING_SCRAPES):
            ours.read()
        for meter in (ours, *others):
            meter.forget()
        play(self._rounds)
        if peer.body and gzip.decompress(peer.body).count(b"\nqueue_QueueSize{") != self._queues:
            raise RuntimeError("jmx_exporter did not export every queue")

        health_ms = slowest_health_check_ms(exporter, scrapes=3)
        sizes = (received[-1] - received[-2], *(len(meter.body) for meter in others))
        cpu = [meter.cpu_ms("broker") for meter in (ours, *others)]
        row = (
            self._title,
            f"{self._queues:,}",
            name,
            f"{cold_wall[0] / cold_wall[1]:.2f} / {ours.wall_ms / plain.wall_ms:.2f}",
            f"{cold_cpu[0] / cold_cpu[1]:.3f} / {cpu[0] / cpu[1]:.3f}",
            f"{cold_cpu[0] / cold_cpu[2]:.3f} / {cpu[0] / cpu[2]:.3f}" if peer.body else "",
            " / ".join(f"{meter.wall_ms:,.0f}" for meter in (ours, *others)),
            " / ".join(f"{each:,.0f}" for each in cpu),
            " / ".join(f"{size / 1e6:.2f}" for size in sizes),
            f"{ours.cpu_ms('own'):,.0f}",
            f"{peak_megabytes(exporter.process.pid):.0f}",
            f"{first_ms:,.0f}",
            f"{health_ms:.0f}",
        )
        exporter.kill()
        return row

    def _checked(self, body, plain_body):
        """Refuse to time a scrape that the plain read contradicts. Gives the bytes so far."""
        text, beans = whole_scrape(body), json.loads(plain_body)["value"].values()
        for metric, attribute in EXACT[self._lab.flavor].items():
            series = rf'^activemq_queue_{metric}\{{.*destination="(app\.\d+)"\}} (\d+)$'
            found = {name: int(value) for name, value in re.findall(series, text, re.M)}
            truth = {bean["Name"]: bean[attribute] for bean in beans if "app." in bean["Name"]}
            if found != truth or len(found) != self._queues:
                raise RuntimeError(f"{metric} is not the broker's {attribute} on every queue")
        return float(re.search(r"^amq_exporter_broker_reply_bytes_total\S+ (\S+)", text, re.M)[1])
