"""Three set-ups in which watching a broker has hurt it. Each gives what the clients saw."""

from tests.lab.classic import NO_SWEEP

FOR_EVER = {"count": 1_000_000_000, "background": True}
PRIORITIES = {
    "classic": {
        "policies": '<policyEntry queue=">" prioritizedMessages="true" useCache="false" '
        'expireMessagesPeriod="0"/>'
    },
    "artemis": {},
}
IDLE_BACKLOGS = {
    "classic": {"policies": NO_SWEEP, "memory": "64 mb"},
    "artemis": {"memory": "64M"},
}


def browse(broker, name):
    """The request that release 0.1 sent for a queue's age."""
    broker.jolokia(
        type="exec", mbean=broker.queue_mbean(name), operation="browse()", path="*/JMSTimestamp"
    )


class FastTraffic:
    """Non-persistent text messages of 2 kB, as fast as they go, with a backlog of 300."""

    def __init__(self, broker):
        self._consumer = broker.consumer("fast", prefetch=100, transacted=False)
        self._consumer.receive(timeout_ms=60_000, **FOR_EVER)
        self._producer = broker.producer("fast", sync=False)
        pace = {"paced_by": self._consumer.number, "backlog": 300}
        self._producer.send(size=2000, persistent=False, text=True, **pace, **FOR_EVER)

    def received(self):
        return self._consumer.counts()["received"]

    def damage(self):
        counts = self._consumer.counts() + self._producer.counts()
        kinds = "null_bodies", "listener_errors", "background_failures", "send_errors"
        return {kind: counts[kind] for kind in kinds if counts[kind]}


def place_of_the_urgent_message(broker, name, look):
    with broker.producer(name, sync=False) as producer:
        producer.send(600, priority=1)
    look()
    broker.send(name, priority=9)
    with broker.consumer(name, prefetch=1) as consumer:
        places = (consumer.receive()["urgent_place"] for _ in range(601))
        return next(filter(None, places), None)


def restart_with_idle_backlogs(lab):
    # While Classic takes them in it caches them, so its memory is made small only afterwards.
    roomy = {"memory": "256 mb"} if lab.flavor == "classic" else {}
    broker = lab.broker(**IDLE_BACKLOGS[lab.flavor] | roomy)
    names = [f"idle.{number}" for number in range(30)]
    for name in names:
        with broker.producer(name, sync=False) as producer:
            producer.send(400, size=8000)
    broker.process.terminate()
    if roomy:
        broker.configure(**IDLE_BACKLOGS[lab.flavor])
    return broker.start(), names


def passes_through(broker, count=1000):
    """How many of `count` messages on another queue reach its consumer."""
    producer = broker.producer("other")
    producer.send(count, background=True)
    with broker.consumer("other") as consumer:
        return consumer.receive(count, timeout_ms=5000)["received"]
