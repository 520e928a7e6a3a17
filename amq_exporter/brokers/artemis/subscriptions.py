"""Durable subscriptions, which Artemis keeps as lasting multicast queues."""

import re

from amq_exporter.brokers.artemis import queues
from amq_exporter.brokers.collector import Collector
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.snapshot import DurableSubscription, Snapshot

# JMS clients name the queue CLIENT.SUBSCRIPTION, and escape the dots in each part.
_CLIENT_AND_NAME = re.compile(r"((?:[^.\\]|\\.)+)\.((?:[^.\\]|\\.)+)", re.DOTALL)


async def collect(_reads: PacedReads, snapshot: Snapshot) -> None:
    found = {}
    for queue in snapshot.queues:
        if queue.routing_type != "multicast" or queue.dlq or queue.holds_expired:
            continue
        client_id, name = "", queue.name
        if parts := _CLIENT_AND_NAME.fullmatch(queue.name):
            client_id, name = (re.sub(r"\\(.)", r"\1", part) for part in parts.groups())
        key = (queue.address or "", client_id, name)
        active = None if queue.consumers is None else queue.consumers > 0
        found[key] = DurableSubscription(*key, queue.messages, active)
    snapshot.durable_subscriptions = list(found.values())


COLLECTOR = Collector(
    "durable",
    "durable subscriptions",
    lambda _, reads, snapshot: collect(reads, snapshot),
    "artemis",
    needs=(queues.COLLECTOR,),
)
