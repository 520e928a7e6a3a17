"""A Classic broker with many queues in a steady state, as the exporter shows it at each scrape.

The collectors read a queue from the fake broker, which decides the figures that a queue has.
"""

import asyncio
import itertools

from msgspec.structs import replace

from amq_exporter.brokers.alert_settings import alert_settings
from amq_exporter.metrics.lean import thinned
from amq_exporter.metrics.render import render
from amq_exporter.settings import BrokerSettings
from amq_exporter.snapshot import Consumer, Period
from amq_exporter.symptoms.judge import Judge
from tests.fake.brokers import FakeClassic
from tests.fake.server import FakeServer
from tests.faults.fixtures import Reader
from tests.lab.watch import INTERVAL

DLQ = "ActiveMQ.DLQ"
PAGE = "ActiveMQCriticalQueueFailing"
# Counters and ages are far from 0, as on a broker that has run for a long time.
_PAST = 100_000


def _flowing(queue, step, arriving=60, leaving=60, dispatched=60, held=3):
    depth = held + (arriving - leaving) * step
    return replace(
        queue,
        messages=depth,
        enqueued=_PAST + leaving * step + depth,
        dequeued=_PAST + leaving * step,
        dispatched=_PAST + dispatched * step + held,
        consumers=3,
        inflight=held,
        prefetch_capacity=3000,
        prefetch_saturation=held / 3000,
        slow_consumers=0,
        pending=0,
    )


def _hung(queue, step):
    return _flowing(queue, step, leaving=0, dispatched=0)


def _retrying(queue, step):
    return _flowing(queue, step, leaving=0, dispatched=30)


def _one_stuck(queue, step):
    return _flowing(queue, step)


def _overflowing(queue, step):
    queue = _flowing(queue, step, 60, 20, 20)
    return replace(queue, spilling=True, spilled_bytes=queue.messages * 10_000, cache_enabled=False)


def _consumers(fault, step):
    """Those that retry do it by reconnecting."""
    stuck = 3 if fault in (_hung, _retrying) else fault is _one_stuck
    return [
        Consumer(
            f"{n} {step * (fault is _retrying)}",
            "app",
            1,
            step * (n >= stuck),
            False,
            True,
            "192.0.2.7:50000",
        )
        for n in range(3)
    ]


def _dead_lettering(queue, step):
    return replace(_flowing(queue, step), dead_lettered=_PAST + 60 * step, dead_letter_queue=DLQ)


# Each fault, whether its queues are critical, and the alerts that they must have.
FAULTS = (
    (_hung, True, {PAGE, "ActiveMQConsumersStalled", "ActiveMQMessagesTooOld"}),
    (
        _retrying,
        False,
        {"ActiveMQRedeliveryDivergence", "ActiveMQConsumersStalled", "ActiveMQMessagesTooOld"},
    ),
    (_one_stuck, False, {"ActiveMQConsumerStuck", "ActiveMQMessagesTooOld"}),
    (_overflowing, False, {"ActiveMQSpillOnset", "ActiveMQMessagesTooOld"}),
    (_dead_lettering, False, {"ActiveMQDeadLetterRatioHigh"}),
)


async def _read_one_idle_queue():
    broker = FakeClassic()
    counts = dict.fromkeys(["EnqueueCount", "DispatchCount", "DequeueCount"], _PAST)
    sizes = dict.fromkeys(["MinMessageSize", "AverageMessageSize", "MaxMessageSize"], 2000)
    broker.queue("idle", **counts, **sizes)
    server = FakeServer(broker)
    reader = Reader(url=server.address, name="bench")
    try:
        await reader.scrape()
    finally:
        await reader.source.close()
        await asyncio.to_thread(server.kill)
    if not reader.snapshot.up or any(reader.snapshot.collectors.values()):
        raise RuntimeError(f"the fake broker was not read: {reader.snapshot.collectors}")
    return reader.snapshot


class Estate:
    """One queue in twenty is busy and healthy, `failing` more have a fault, and the rest idle."""

    def __init__(self, queues, failing=0, lean=False):
        self._model = asyncio.run(_read_one_idle_queue())
        [idle] = self._model.queues
        everyone = [replace(idle, name=f"app.orders.{number:05}") for number in range(queues - 1)]
        self._dlq = replace(idle, name=DLQ, dlq=True, enqueued=0, dispatched=0, dequeued=0)
        busy = queues // 20
        self._busy, self._idle = everyone[:busy], everyone[busy + failing :]
        self._failing = list(zip(everyone[busy : busy + failing], itertools.cycle(FAULTS)))
        critical = [queue.name for queue, (_, is_critical, _) in self._failing if is_critical]
        entries = [{"match": critical, "critical": True}] if critical else []
        self._settings = BrokerSettings(url="mq:8161", destinations=entries)
        self._judge, self._steps, self._lean = Judge(), itertools.count(), lean

    def expected_alerts(self):
        """Pairs of an alert and its destination."""
        pairs = {(alert, queue.name) for queue, (*_, alerts) in self._failing for alert in alerts}
        if self._failing:
            pairs |= {("ActiveMQDLQGrowing", DLQ), ("ActiveMQManyQueuesFailing", None)}
        return pairs

    def advance(self):
        """The snapshot of the next scrape."""
        step = next(self._steps)
        now = _PAST + step * INTERVAL
        failing = [fault(queue, step) for queue, (fault, *_) in self._failing]
        dead = sum(queue.dead_lettered for queue in failing)
        dlq = replace(self._dlq, messages=dead, enqueued=dead)
        consumers = {queue.name: _consumers(None, step) for queue in self._busy}
        consumers |= {queue.name: _consumers(fault, step) for queue, (fault, *_) in self._failing}
        snapshot = replace(
            self._model,
            broker=replace(self._model.broker, uptime_seconds=now),
            queues=[*(_flowing(queue, step) for queue in self._busy), *failing, *self._idle, dlq],
            queues_read=Period(now, now),
            known_consumers=consumers,
            stuck_consumers=[],
        )
        self._judge.history.record(snapshot, now, step, 0, bool, None)
        self._judge.judge(snapshot, self._settings)
        snapshot.alerts = alert_settings(self._settings, snapshot)
        if self._lean:
            snapshot.idle_queues = self._judge.history.idleness.idle_queues(snapshot, now)
        return snapshot

    def exposition(self):
        return b"".join(render([thinned(self.advance())]))
