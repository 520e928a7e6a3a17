"""Durable subscriptions. Offline ones report Durable=false, so they are found by consumer id."""

from amq_exporter.brokers.classic import rare_beans, topics
from amq_exporter.brokers.classic.context import Context
from amq_exporter.brokers.collector import Collector
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.values import count, flag, text, total
from amq_exporter.snapshot import DurableSubscription, Snapshot

_NAMES = ("DestinationName", "ClientId", "SubscriptionName")
_ATTRIBUTES = (*_NAMES, "Active", "PendingQueueSize", "DispatchedQueueSize")
_LISTS = ("DurableTopicSubscribers", "InactiveDurableTopicSubscribers")


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    kind = rare_beans.Kind(context.having("consumerId=Durable(*"), _LISTS)
    beans = await rare_beans.read(context, reads, kind, _ATTRIBUTES)
    found = {}
    for bean in beans.values():
        topic, client_id, name = (text(bean.get(key)) for key in _NAMES)
        if not topic or client_id is None or name is None:
            continue
        active = flag(bean.get("Active"))
        # A connected subscriber's backlog includes what it holds and has not acknowledged.
        held = count(bean.get("DispatchedQueueSize")) if active else 0
        pending = total([bean.get("PendingQueueSize"), held])
        found[topic, client_id, name] = DurableSubscription(topic, client_id, name, pending, active)
    snapshot.durable_subscriptions = list(found.values())
    if not context.declared.counts_offline_backlogs:
        _doubt_offline_zeros(snapshot)


def _doubt_offline_zeros(snapshot: Snapshot) -> None:
    """With keepDurableSubsActive="false", which JMX does not show, offline backlogs all read 0."""
    offline = [each for each in snapshot.durable_subscriptions if each.active is False]
    if not any(each.pending for each in offline):
        empty = {topic.name for topic in snapshot.topics if topic.stored_bytes == 0}
        for each in offline:
            each.pending = each.pending if each.topic in empty else None


COLLECTOR = Collector(
    "durable", "durable subscriptions", collect, "classic", needs=(topics.COLLECTOR,)
)
