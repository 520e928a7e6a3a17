"""A queue that a script drives, and the exporter's history and judge watching it."""

from collections import Counter
from functools import partial
from typing import NamedTuple

from amq_exporter.brokers.alert_settings import alert_settings, mark_destinations
from amq_exporter.brokers.failures import failure
from amq_exporter.brokers.precedence import settle
from amq_exporter.brokers.selection import Selection, wanted
from amq_exporter.settings import BrokerSettings
from amq_exporter.snapshot import (
    LOSS_REASONS,
    Address,
    Broker,
    Consumer,
    DurableSubscription,
    Period,
    Plugin,
    Queue,
    Snapshot,
    Topic,
    Usage,
)
from amq_exporter.symptoms.catalogue import ONLY_FOR_THE_PAGE, SYMPTOMS
from amq_exporter.symptoms.judge import Judge

STEP = 5
KINDS = "classic", "plugin", "artemis"
DLQ = "DLQ"
_EPOCH = 100_000
_COLLECTORS = (
    "queues topics addresses age progress consumers dead-letters producers durable policies"
)
_PREFETCH = 10
_SYMPTOMS = {each.name: each for each in SYMPTOMS}


class Simulated:
    """At each step the script says what happens, and who is connected."""

    def __init__(self, kind, name="q"):
        self.kind, self.name, self.now = kind, name, 0
        self.messages = self.dead_letters = 0
        self.counts, self.completed = Counter(), Counter()
        self.started, self.restarts = -_EPOCH, 0
        self.next_step()

    def next_step(self):
        self.holding, self.shown, self.others, self.temp = {}, {}, [], 0
        self.selective = self.is_deleted = False

    def every(self, seconds):
        return self.now % seconds == 0

    def send(self, number):
        self.messages += number
        self.counts["enqueued"] += number

    def work(self, number, consumer="app", leaving=0):
        """A consumer completes up to so many. It cannot take the `leaving` that are stuck."""
        done = self._leave(min(number, self.messages - leaving), "acknowledged")
        self.completed[consumer] += done
        self.holding[consumer] = max(min(self.messages - leaving, _PREFETCH), 0)

    def hang(self, consumer="app", holding=_PREFETCH):
        self.holding[consumer] = min(self.messages, holding)

    def redeliver(self, number):
        self.counts["redelivered"] += number

    def hand_back(self, number):
        """A consumer leaves with messages that it has not looked at."""
        self.counts["handed_back"] += number

    def dead_letter(self, number):
        self._to_dlq(self._leave(number, "dead_lettered"))

    def expire(self, number):
        expired = self._leave(number, "expired")
        if self.kind != "artemis":
            self.counts["dead_lettered"] += expired
            self._to_dlq(expired)

    def drop(self, number):
        self._leave(number, "dropped")

    def count(self, name, number):
        self.counts[name] += number
        return self.counts[name]

    def reset(self):
        self.counts.clear()

    def restart(self):
        self.counts.clear()
        self.completed.clear()
        self.started, self.restarts = self.now, self.restarts + 1
        if self.kind == "artemis":
            self.counts.update(enqueued=self.messages, received=self.dead_letters)

    def _leave(self, number, how):
        number = max(min(number, self.messages), 0)
        self.messages -= number
        self.counts.update({"dequeued": number, how: number})
        return number

    def _to_dlq(self, number):
        self.dead_letters += number
        self.counts["received"] += number

    def queues(self):
        counts, inflight = self.counts, min(sum(self.holding.values()), self.messages)
        fields = {
            **{name: counts[name] for name in ("enqueued", "dequeued", "expired", "dead_lettered")},
            "messages": self.messages,
            "inflight": inflight,
            "consumers": len(self.holding),
            "dead_letter_queue": DLQ,
            "spilling": False,
        }
        delivered = counts["dequeued"] + counts["redelivered"]
        if self.kind == "artemis":
            fields |= {"acknowledged": counts["acknowledged"], "acknowledge_attempts": delivered}
            fields |= {"killed": counts["dead_lettered"] + counts["dropped"], "scheduled": 0}
        else:
            fields |= {"dispatched": delivered + counts["handed_back"] + inflight}
            fields |= {"blocked_producers": 0}
        if self.kind == "plugin":
            fields |= {name: counts[name] for name in ("acknowledged", "redelivered", "refused")}
            fields |= {"lost": {reason: counts[f"lost {reason}"] for reason in LOSS_REASONS}}
        dlq = Queue(
            DLQ, dlq=True, messages=self.dead_letters, enqueued=counts["received"], dequeued=0
        )
        others = [Queue(**fields) for kind, fields in self.others if kind is Queue]
        own = [] if self.is_deleted else [Queue(self.name, **fields | self.shown)]
        return [*own, dlq, *others]

    def consumers(self):
        # One that hands messages back is a new consumer each time.
        generation = (
            self.counts["handed_back"] + (self.kind == "classic") * self.counts["redelivered"]
        )
        return [
            Consumer(
                f"{name} {generation} {self.restarts}",
                name,
                held,
                self.completed[name],
                self.selective,
                has_room=held < _PREFETCH,
                address="192.0.2.7:5000",
                is_idle=not held,
            )
            for name, held in self.holding.items()
        ]


class Alert(NamedTuple):
    name: str
    destination: str
    owner: str | None = None


class Exporter:
    """Reads the simulated queue as the real one reads a broker."""

    def __init__(self, queue, script, **settings):
        self.queue, self._script = queue, script
        self.settings = BrokerSettings(url="mq:8161", **settings)
        # "broker" or the name of a collector, while that cannot be read. When the queues' time has
        # run out, it is "queues" if the queue was missed and "details" if only its depth was read.
        self.failing = None
        self._attempts = 0
        self.restart()

    def restart(self):
        self._judge = Judge()

    def step(self, seconds):
        for _ in range(int(seconds) // STEP):
            self.queue.now += STEP
            self.queue.next_step()
            self._script(self.queue)

    def read(self):
        simulated, now = self.queue, _EPOCH + self.queue.now
        snapshot = Snapshot("b", now, member="mq:8161")
        self._attempts += 1
        if self.failing == "broker":
            snapshot.failure = failure("timeout", "no answer")
            self._judge.hold(snapshot, now, may_be_standby=False)
            return snapshot
        flavor = "artemis" if simulated.kind == "artemis" else "classic"
        uptime = simulated.now - simulated.started
        snapshot.broker = Broker(
            flavor, "b", active=True, uptime_seconds=uptime, temp=Usage(simulated.temp)
        )
        snapshot.collectors = {
            name: "no answer" if name == self.failing else None for name in _COLLECTORS.split()
        }
        snapshot.queues, snapshot.queues_read = simulated.queues(), Period(now, now)
        snapshot.plugin = Plugin(0) if simulated.kind == "plugin" else None
        if self.failing != "consumers":
            snapshot.known_consumers = {simulated.name: simulated.consumers()}
            snapshot.counted_consumers = snapshot.known_consumers
        if self.failing in ("queues", "details"):
            snapshot.collectors["queues"], whole = "no time", snapshot.queues.pop(0)
            snapshot.omitted["deadline"] = int(self.failing == "queues")
            if self.failing == "details":
                snapshot.queues.append(
                    Queue(whole.name, messages=whole.messages, dequeued=whole.dequeued)
                )
        if self.failing == "dead-letters":
            snapshot.queues[0].dead_lettered = snapshot.queues[0].dead_letter_queue = None
        for kind, part in (
            (Topic, "topics"),
            (Address, "addresses"),
            (DurableSubscription, "durable_subscriptions"),
        ):
            setattr(
                snapshot,
                part,
                [kind(**fields) for each, fields in simulated.others if each is kind],
            )
        mark_destinations(snapshot, self.settings.matcher)
        wants = partial(wanted, self.settings)
        self._judge.history.record(snapshot, now, self._attempts, simulated.restarts, wants, None)
        Selection(self.settings).choose(snapshot)
        settle(snapshot)
        self._judge.judge(snapshot, self.settings)
        snapshot.alerts = alert_settings(self.settings, snapshot)
        return snapshot


class Pager:
    """What the rules make of the verdicts. test_rules.py holds the real ones to the same."""

    def __init__(self):
        # For each alert, the [start, end] of each time that it fired. An open end is None.
        self.spans = {}
        self.texts, self.steps = {}, {}

    def note(self, snapshot, now):
        verdicts = [
            (Alert(each.alert, each.destination, each.owner), each)
            for each in snapshot.verdicts
            if each.symptom not in ONLY_FOR_THE_PAGE
        ]
        unresolved = {alert for alert, verdict in verdicts if verdict.unresolved}
        for alert, spans in self.spans.items():
            if spans[-1][1] is None and snapshot.judged and alert not in unresolved:
                spans[-1][1] = now
        for alert, verdict in verdicts:
            is_past = _SYMPTOMS[verdict.symptom].is_past(verdict.value, verdict.limit)
            if is_past and self.spans.get(alert, [[0, 0]])[-1][1] is not None:
                self.spans.setdefault(alert, []).append([now, None])
                self.texts.setdefault(alert, "; ".join(map(str, verdict.facts)))
                self.steps.setdefault(alert, verdict.step)
