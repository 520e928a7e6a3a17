"""Consumers, summed for each destination."""

import time
from collections import defaultdict

from msgspec.structs import replace

from amq_exporter.brokers.classic import queues, topics
from amq_exporter.brokers.classic.context import ADVISORY_PREFIX, Context
from amq_exporter.brokers.classic.spill import MARGIN, OVERHEAD
from amq_exporter.brokers.classic.subscribers import Subscribers
from amq_exporter.brokers.collector import Collector
from amq_exporter.brokers.wildcards import covers, is_wildcard
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Attributes, Beans, ReadAll
from amq_exporter.jolokia.values import count, text, total
from amq_exporter.snapshot import Consumer, Destination, Queue, Snapshot, Topic

_ATTRIBUTES = (
    "DestinationName",
    "PrefetchSize",
    "DispatchedQueueSize",
    "SlowConsumer",
    "PendingQueueSize",
    "DequeueCounter",
)
_OF_QUEUES = (*_ATTRIBUTES, "Selector", "ClientId", "Network")
_OF_TOPICS = (*_ATTRIBUTES, "DiscardedCount", "Active")
# The default for a QueueBrowser, and for no other kind of consumer.
_BROWSER_PREFETCH = 500
# A topic missing from a snapshot may only be unread, so its count is kept for a day, as in history.
_DISCARDS_KEPT_SECONDS = 86400


class Consumers:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._discards = context.memory.recall(Discards)
        self._subscribers = context.memory.recall(Subscribers)

    async def collect(self, reads: PacedReads, snapshot: Snapshot) -> None:
        requests, is_counted = {}, self._context.settings.matcher.counts_consumers
        if any(queue.consumers for queue in snapshot.queues):
            requests["queue"] = ReadAll(self._context.consumers("Queue"), _OF_QUEUES)
        if snapshot.topics:
            requests["topic"] = ReadAll(self._context.consumers("Topic"), _OF_TOPICS)
        found = dict(zip(requests, await reads.bulk(*requests.values()), strict=True))
        by_queue, by_topic = (_by_destination(found.get(kind, {})) for kind in ("queue", "topic"))
        for queue in snapshot.queues:
            if queue.name in by_queue:
                consumers = list(by_queue[queue.name].values())
                _sum_up(queue, consumers)
                queue.has_selector = any(text(c.get("Selector")) for c in consumers)
        if snapshot.topics:
            self._fill_topics(snapshot, by_topic, not reads.problem)
        if not snapshot.queues_read or reads.problem:
            return
        subscribers = {mbean: bean for beans in by_topic.values() for mbean, bean in beans.items()}
        counted = set(filter(is_counted, by_topic))
        backlogs = await self._subscribers.backlogs(reads, subscribers, counted)
        snapshot.other_backlogs += backlogs
        wildcards = {name: beans for name, beans in by_queue.items() if is_wildcard(name)}
        snapshot.known_consumers = {
            queue.name: _of_queue(queue, by_queue.get(queue.name, {}), wildcards)
            for queue in snapshot.queues
            if queue.messages and (queue.consumers or queue.name in by_queue)
        } | {
            each.name: [_consumer(each.name, subscribers[each.name])]
            for each in backlogs
            if each.messages and each.consumers
        }
        snapshot.counted_consumers = {
            name: [_consumer(key, bean) for key, bean in beans.items() if bean.get("Active", True)]
            for name, beans in (by_topic | by_queue).items()
            if is_counted(name)
        }

    def _fill_topics(self, snapshot: Snapshot, by_topic: dict[str, Beans], complete: bool) -> None:
        # A wildcard subscription belongs to no one topic, so it stands under its own pattern.
        known = {topic.name for topic in snapshot.topics}
        patterns = {name for name in by_topic if any(mark in name for mark in "*>,")}
        snapshot.topics += [Topic(name) for name in sorted(patterns - known)]
        discarded = self._discards.update(snapshot.topics, by_topic) if complete else {}
        for topic in snapshot.topics:
            topic.discarded = discarded.get(topic.name)
            if topic.consumers and not by_topic:  # suppressMBean hides them.
                topic.discarded = topic.discarded or None
            subscribers = list(by_topic.get(topic.name, {}).values())
            if subscribers:
                _sum_up(topic, subscribers)
            if complete and (subscribers or topic.consumers == 0):
                self._judge_spill(topic, subscribers)

    def _judge_spill(self, topic: Topic, subscribers: list[Attributes]) -> None:
        """A non-durable subscriber has spilled if more waits for it than is in memory."""
        if topic.memory_bytes is None:
            return
        waiting = [
            count(s.get("PendingQueueSize")) or 0 for s in subscribers if "DiscardedCount" in s
        ]
        in_memory = topic.memory_bytes / max(topic.smallest_message_bytes or 0, OVERHEAD)
        spilled = [messages for messages in waiting if messages > MARGIN * in_memory + 1]
        topic.spilling = bool(spilled) and self._context.persistent
        if not topic.spilling:
            topic.spilled_bytes = 0
        elif topic.average_message_bytes:
            topic.spilled_bytes = sum(spilled) * topic.average_message_bytes


class Discards:
    """Each subscription counts its own discards, and takes the count with it when it leaves."""

    def __init__(self) -> None:
        # For topics that have discarded: how many, and when the topic was last seen.
        self._totals: dict[str, tuple[int, float]] = {}
        self._seen: dict[str, int] = {}

    def update(self, topics: list[Topic], by_topic: dict[str, Beans]) -> dict[str, int]:
        now, seen = time.monotonic(), {}
        totals = {
            name: self._totals.get(name, (0, now))[0]
            for name in (*by_topic, *(topic.name for topic in topics))
        }
        for name, subscriptions in by_topic.items():
            for mbean, bean in subscriptions.items():
                before = self._seen.get(mbean, 0)
                seen[mbean] = count(bean.get("DiscardedCount")) or before
                totals[name] += max(seen[mbean] - before, 0)
        recent = {n: t for n, t in self._totals.items() if t[1] > now - _DISCARDS_KEPT_SECONDS}
        self._totals = recent | {name: (total, now) for name, total in totals.items() if total}
        self._seen = seen
        return totals


def _by_destination(beans: Beans) -> dict[str, Beans]:
    grouped: dict[str, Beans] = defaultdict(dict)
    for mbean, bean in beans.items():
        name = text(bean.get("DestinationName"))
        if name and not (name.startswith(ADVISORY_PREFIX) and "destinationType=Topic" in mbean):
            grouped[name][mbean] = bean
    return dict(grouped)


def _of_queue(queue: Queue, own: Beans, wildcards: dict[str, Beans]) -> list[Consumer]:
    """A wildcard consumer's count covers all its queues, so it is capped at what this one lacks."""
    consumers = [_consumer(*pair) for pair in own.items()]
    if len(consumers) < (queue.consumers or 0):
        unexplained = max((queue.inflight or 0) - sum(each.held for each in consumers), 0)
        for beans in (beans for name, beans in wildcards.items() if covers(name, queue.name)):
            others = (_consumer(*pair) for pair in beans.items())
            consumers += (replace(each, held=min(each.held, unexplained)) for each in others)
    return consumers


def _consumer(mbean: str, bean: Attributes) -> Consumer:
    held = count(bean.get("DispatchedQueueSize")) or 0
    return Consumer(
        key=mbean,
        client_id=text(bean.get("ClientId")) or "",
        held=held,
        completed=count(bean.get("DequeueCounter")),
        selective=bool(text(bean.get("Selector"))),
        has_room=held < max(count(bean.get("PrefetchSize")) or 0, 1),
        is_idle=not held and bool(count(bean.get("PrefetchSize"))),
        has_browser_prefetch=bean.get("PrefetchSize") == _BROWSER_PREFETCH,
        is_link=bean.get("Network") is True,
    )


def _sum_up(destination: Destination, consumers: list[Attributes]) -> None:
    capacity = destination.prefetch_capacity = total(c.get("PrefetchSize") for c in consumers)
    held = total(consumer.get("DispatchedQueueSize") for consumer in consumers)
    if capacity and held is not None:
        destination.prefetch_saturation = held / capacity
    destination.pending = total(consumer.get("PendingQueueSize") for consumer in consumers)
    if all("SlowConsumer" in consumer for consumer in consumers):
        destination.slow_consumers = sum(c["SlowConsumer"] is True for c in consumers)


COLLECTOR = Collector(
    "consumers",
    "consumers summed by destination, subscribers' backlogs, topic discards and topic spill",
    lambda context, reads, snapshot: Consumers(context).collect(reads, snapshot),
    "classic",
    needs=(queues.COLLECTOR, topics.COLLECTOR),
)
