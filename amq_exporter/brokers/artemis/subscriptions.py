"""Subscriptions, which Artemis keeps as multicast queues: temporary unless they are durable."""

import re

from amq_exporter.brokers.artemis import queues
from amq_exporter.brokers.artemis.context import Context
from amq_exporter.brokers.collector import Collector
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.snapshot import DurableSubscription, Snapshot, Subscriber

# JMS clients name the queue CLIENT.SUBSCRIPTION, and escape the dots in each part.
_CLIENT_AND_NAME = re.compile(r"((?:[^.\\]|\\.)+)\.((?:[^.\\]|\\.)+)", re.DOTALL)


async def collect(context: Context, _reads: PacedReads, snapshot: Snapshot) -> None:
    found = {}
    for queue in snapshot.queues:
        if queue.routing_type != "multicast" or queue.dlq or queue.holds_expired:
            continue
        client_id, name = "", queue.name
        if parts := _CLIENT_AND_NAME.fullmatch(queue.name):
            client_id, name = parts.groups()
        elif queue.address and queue.name.endswith(f".{queue.address}"):
            # An MQTT session's is CLIENT.TOPIC, with no escapes.
            client_id, name = queue.name.removesuffix(f".{queue.address}"), queue.address
        client_id, name = (re.sub(r"\\([.\\])", r"\1", part) for part in (client_id, name))
        key = (queue.address or "", client_id, name)
        active = None if queue.consumers is None else queue.consumers > 0
        found[key] = DurableSubscription(*key, queue.messages, active)
        queue.subscriber = Subscriber(key[0], client_id or None, name)
    snapshot.durable_subscriptions = list(found.values())
    for queue in context.temporary_queues:
        if queue.routing_type == "multicast":
            queue.subscriber = Subscriber(queue.address or "", None, queue.name, is_named=False)
            queue.is_queue = False
            snapshot.other_backlogs.append(queue)


COLLECTOR = Collector(
    "durable",
    "subscriptions",
    collect,
    "artemis",
    needs=(queues.COLLECTOR,),
)
