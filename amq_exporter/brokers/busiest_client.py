"""The host that has most connections, for the text of an alert about a leak."""

from collections import Counter
from collections.abc import Callable

from amq_exporter.brokers.collector import BrokerContext
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Request
from amq_exporter.snapshot import Snapshot

# Fewer are below the smallest leak of `history.growth`, and more would make too large a reply.
_FEWEST, _MOST = 50, 20_000
# Listing is costly, so the busiest host's count may be stale until the total moves by this share.
_CHANGE = 0.1


class _Listed:
    connections = 0
    busiest: tuple[str, int] | None = None


async def note_busiest_client(
    context: BrokerContext,
    reads: PacedReads,
    snapshot: Snapshot,
    listing: Request,
    host_of: Callable[[str], str],
) -> None:
    listed = context.memory.recall(_Listed)
    connections = (snapshot.broker and snapshot.broker.connections) or 0
    if not _FEWEST <= connections <= _MOST:
        return
    if abs(connections - listed.connections) > _CHANGE * listed.connections:
        listed.connections = connections
        with reads.optional("clients' addresses"):
            hosts = Counter(map(host_of, map(str, await reads.one(listing) or ())))
            listed.busiest = hosts.most_common(1)[0] if hosts else None
    snapshot.busiest_client = listed.busiest
