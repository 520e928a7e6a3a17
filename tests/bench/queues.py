"""One broker with many queues, read in turn by the exporter, a plain wildcard and jmx_exporter."""

import gzip
import json
import re

import yaml

from tests.bench.measure import Meter, fetch, peak_megabytes, slowest_health_check_ms, whole_scrape
from tests.lab.artemis import anycast_queues
from tests.lab.jars import jars
from tests.lab.processes import free_port

# A broker that is scraped all day has long since compiled what a scrape runs. The other readers run
# one hot loop and get there in a few rounds. The exporter's many small requests take longer.
NEW_BROKER_ROUNDS, NEW_CASE_ROUNDS, NEW_BROKER_SCRAPES = 12, 2, 40
COLUMNS = (
    "Broker",
    "Queues",
    "Case",
    "Time against plain",
    "Broker CPU against plain",
    "Broker CPU against jmx_exporter",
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
        self._warm_up_rounds, self._jmx_address = NEW_BROKER_ROUNDS, None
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

    def rows(self):
        yield self._case("5% busy", self._queues // 20)
        if self._queues >= 1000:
            with self._broker.consumer(f"app.{self._queues - 1}") as client:
                for number in range(self._queues // 20):
                    client.command("produce", name=f"app.{number}", kind="queue")
                idle = range(self._queues // 20 + 1, self._queues)
                for number in range(999):
                    client.command("subscribe", name=f"app.{idle[number % len(idle)]}")
                yield self._case("5% busy, with clients", self._queues // 20)
        yield self._case("all busy", self._queues)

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

        first_ms, received = None, []
        for round_number in range(-self._warm_up_rounds, self._rounds):
            self._producer.send(busy, persistent=False, each="app.%d")
            # So that an idle queue's counters move while its depth is 0 at every scrape.
            if busy < self._queues - 1:
                broker.send(f"app.{busy}", persistent=False)
                broker.purge(f"app.{busy}")
            for meter in (ours, *others):
                if round_number == 0:
                    meter.forget()
                meter.run()
            first_ms = first_ms or ours.wall_ms
            if round_number == 1 - NEW_BROKER_ROUNDS:
                for _ in range(NEW_BROKER_SCRAPES):
                    ours.read()
            received.append(self._checked(ours.body, plain.body))
        self._warm_up_rounds = NEW_CASE_ROUNDS
        if peer.body and gzip.decompress(peer.body).count(b"\nqueue_QueueSize{") != self._queues:
            raise RuntimeError("jmx_exporter did not export every queue")

        health_ms = slowest_health_check_ms(exporter, scrapes=3)
        sizes = (received[-1] - received[-2], *(len(meter.body) for meter in others))
        cpu = [meter.cpu_ms("broker") for meter in (ours, *others)]
        row = (
            self._title,
            f"{self._queues:,}",
            name,
            f"{ours.wall_ms / plain.wall_ms:.2f}",
            f"{cpu[0] / cpu[1]:.3f}",
            f"{cpu[0] / cpu[2]:.3f}" if peer.body else "",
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
