"""What the plugin costs: two brokers, one with it, take turns at the same traffic."""

import math
import statistics
import time

from tests.bench.measure import cpu_seconds

COLUMNS = ["Broker", "Traffic", "Messages a second without", "Throughput with", "Broker CPU with"]
# Whether messages are persistent, whether each is consumed in a transaction, and a turn's number.
TRAFFIC = {
    "non-persistent": (False, False, 4000),
    "persistent": (True, False, 800),
    "persistent, one transaction each": (True, True, 400),
}
# Many short turns, because a shared machine's speed drifts from second to second.
WARM_UP_TURNS, TURNS = 25, 60


class Flow:
    def __init__(self, broker, name, persistent, transacted, number):
        self._pid, self._number, self._persistent = broker.process.pid, number, persistent
        self._producer = broker.producer(name, sync=False)
        self._consumer = broker.consumer(name, transacted=transacted)

    def turn(self):
        """Seconds, and the broker's CPU seconds."""
        before = self._consumer.counts()["completed"]
        cpu, started = cpu_seconds(self._pid), time.perf_counter()
        self._producer.send(self._number, persistent=self._persistent, background=True)
        assert self._consumer.receive(self._number)["completed"] == before + self._number
        return time.perf_counter() - started, cpu_seconds(self._pid) - cpu


def _change(ratios):
    """The geometric mean, with two standard errors between the pairs of brokers."""
    logs = [math.log(ratio) for ratio in ratios]
    change = f"{math.exp(statistics.mean(logs)) - 1:+.1%}"
    if len(logs) < 2:
        return change
    return f"{change} ± {2 * statistics.stdev(logs) / math.sqrt(len(logs)):.1%}"


def _compare(flows):
    """A turn's seconds without the plugin; and its throughput and CPU against that broker's."""
    turns = []
    for number in range(WARM_UP_TURNS + TURNS):
        order = 1 if number % 2 else -1
        turns.append([flow.turn() for flow in flows[::order]][::order])
    plain, counting = zip(*turns[WARM_UP_TURNS:], strict=True)
    seconds, cpu = map(sum, zip(*plain, strict=True))
    seconds_with, cpu_with = map(sum, zip(*counting, strict=True))
    return seconds / TURNS, seconds / seconds_with, cpu_with / cpu


def _broker(lab, with_plugin):
    broker = lab.new_broker(java_options=["-Xms1g", "-Xmx1g"])
    xml = {"memory": "512M", "scans": ""} if lab.flavor == "artemis" else {"memory": "512 mb"}
    return broker.configure(plugins=broker.with_counters if with_plugin else "", **xml).start()


def rows(new_lab, pairs):
    """Each pair is started anew, because two runs of one JVM can differ by more than the plugin."""
    results = {name: [] for name in TRAFFIC}
    for _ in range(pairs):
        with new_lab() as lab:
            brokers = [_broker(lab, with_plugin) for with_plugin in (False, True)]
            for index, (name, traffic) in enumerate(TRAFFIC.items()):
                flows = [Flow(broker, f"bench.{index}", *traffic) for broker in brokers]
                results[name].append(_compare(flows))
    for name, compared in results.items():
        seconds, throughput, cpu = zip(*compared, strict=True)
        rate = TRAFFIC[name][2] / statistics.median(seconds)
        yield [lab.release, name, f"{rate:,.0f}", _change(throughput), _change(cpu)]
