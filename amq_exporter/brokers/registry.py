"""Every collector, and how to start reading a broker of each flavour."""

from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from amq_exporter.brokers import custom, deadlocks, filesystem, jvm
from amq_exporter.brokers.artemis import (
    addresses,
    bindings,
    paused,
    policies,
    replacements,
    replica,
    subscriptions,
)
from amq_exporter.brokers.artemis import broker as artemis_broker
from amq_exporter.brokers.artemis import connections as artemis_connections
from amq_exporter.brokers.artemis import consumers as artemis_consumers
from amq_exporter.brokers.artemis import context as artemis_context
from amq_exporter.brokers.artemis import dead_letters as artemis_dead_letters
from amq_exporter.brokers.artemis import network as artemis_network
from amq_exporter.brokers.artemis import plugin as artemis_plugin
from amq_exporter.brokers.artemis import queues as artemis_queues
from amq_exporter.brokers.artemis import topics as artemis_topics
from amq_exporter.brokers.artemis import xa as artemis_xa
from amq_exporter.brokers.classic import (
    broker,
    connections,
    consumers,
    context,
    cursors,
    dead_letters,
    durable,
    jmx_exporter,
    network,
    plugin,
    producers,
    queues,
    scheduler,
    store,
    topics,
    transactions,
    xa,
)
from amq_exporter.brokers.collector import BrokerContext, switch
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.snapshot import Broker, Flavor

# Each comes after those that it needs. Earlier ones also get a connection first.
COLLECTORS = (
    queues.COLLECTOR,
    topics.COLLECTOR,
    topics.TEMPORARY,
    plugin.COLLECTOR,
    dead_letters.COLLECTOR,
    consumers.COLLECTOR,
    durable.COLLECTOR,
    producers.COLLECTOR,
    cursors.COLLECTOR,
    transactions.COLLECTOR,
    store.COLLECTOR,
    connections.COLLECTOR,
    network.COLLECTOR,
    scheduler.COLLECTOR,
    xa.COLLECTOR,
    artemis_queues.COLLECTOR,
    artemis_queues.TEMPORARY,
    addresses.COLLECTOR,
    artemis_topics.COLLECTOR,
    artemis_plugin.COLLECTOR,
    artemis_dead_letters.COLLECTOR,
    artemis_consumers.COLLECTOR,
    replacements.COLLECTOR,
    policies.COLLECTOR,
    subscriptions.COLLECTOR,
    paused.COLLECTOR,
    bindings.COLLECTOR,
    artemis_connections.COLLECTOR,
    artemis_network.COLLECTOR,
    replica.COLLECTOR,
    artemis_xa.COLLECTOR,
    switch("age", "age of the oldest message, from counters"),
    switch("progress", "stuck consumers and messages that are left behind, from counters"),
    deadlocks.COLLECTOR,
    jvm.COLLECTOR,
    filesystem.COLLECTOR,
    custom.COLLECTOR,
    jmx_exporter.COLLECTOR,
)


class FlavorReader(NamedTuple):
    context: type[BrokerContext]
    # Reads the broker's own bean, before any collector of that broker runs.
    read_broker: Callable[[Any, PacedReads], Awaitable[Broker]]


READERS: dict[Flavor, FlavorReader] = {
    "classic": FlavorReader(context.Context, broker.read_broker),
    "artemis": FlavorReader(artemis_context.Context, artemis_broker.read_broker),
}


def _help(name: str) -> str:
    same_name = [collector for collector in COLLECTORS if collector.name == name]
    texts = {collector.help for collector in same_name}
    if len(texts) == 1 and (len(same_name) > 1 or not same_name[0].flavor):
        return texts.pop()
    return "; ".join(f"{str(each.flavor).capitalize()}: {each.help}" for each in same_name)


# By name, for the flags and the manual.
HELP = {collector.name: _help(collector.name) for collector in COLLECTORS}
