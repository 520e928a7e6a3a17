"""`python -m tests.bench.subscribers`: what 1,000 subscribers add to a scrape's cost."""

import tempfile
from pathlib import Path

from tests.bench.measure import Meter, fetch, whole_scrape
from tests.lab.artemis import anycast_queues
from tests.lab.lab import QUICK_RELEASES, Lab

QUEUES, SUBSCRIBERS, TOPICS = 10_000, 1000, 100
WARM_UP, ROUNDS = 25, 12


def cost(broker, exporter, traffic):
    """The broker's CPU milliseconds for a scrape."""
    meter = Meter(lambda: fetch(f"{exporter.url}/metrics"), {"broker": broker.process.pid})
    for number in range(-WARM_UP, ROUNDS):
        if number == 0:
            meter.forget()
        if number >= -3:
            traffic()
        meter.run()
    whole_scrape(meter.body)
    return meter.cpu_ms("broker")


def compare(lab):
    """A twentieth of the queues and of the topics is busy. Half of the subscribers are durable."""
    names = [f"app.{number}" for number in range(QUEUES)]
    broker = lab.new_broker(java_options=["-Xms4g", "-Xmx4g"])
    if lab.flavor == "artemis":
        broker.configure(memory="2G", scans="", addresses=anycast_queues(names)).start()
    else:
        broker.configure(memory="2 gb").start().create_queues(names)
    producer, exporter = broker.producer(), lab.exporter(broker)
    topics = [broker.producer(f"news.{number}", "topic") for number in range(TOPICS)]
    broker.consumer("app.0")

    def traffic():
        producer.send(QUEUES // 20, persistent=False, each="app.%d")
        for topic in topics[: TOPICS // 20]:
            topic.send(persistent=False)

    without = cost(broker, exporter, traffic)
    client = broker.consumer("app.0", client_id="many")
    for number in range(SUBSCRIBERS):
        durable = f"sub{number}" if number // TOPICS % 2 else None
        client.command("subscribe", name=f"news.{number % TOPICS}", kind="topic", durable=durable)
    return without, cost(broker, exporter, traffic)


if __name__ == "__main__":
    for release in QUICK_RELEASES:
        with tempfile.TemporaryDirectory() as folder, Lab(Path(folder), release) as lab:
            without, beside = compare(lab)
        print(f"{release}: {without:.0f} ms without, {beside:.0f} ms with: {beside / without:.2f}")
