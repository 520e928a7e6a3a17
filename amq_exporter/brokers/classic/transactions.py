"""The connections of stuck consumers: their address, and whether they retry or hang.

Each rollback starts a new transaction, and a hang keeps one open. But the attribute that claims to
give a connection's oldest transaction gives its newest, so a small value means something only
while it is the connection's only one.
"""

from collections import Counter

from amq_exporter import clock
from amq_exporter.brokers.classic.context import Context, encode
from amq_exporter.brokers.collector import Collector, Subject
from amq_exporter.jolokia import objectname
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import ReadAll
from amq_exporter.jolokia.values import count, number, text
from amq_exporter.snapshot import Snapshot

_NEWEST = "OldestActiveTransactionDuration"
_OPEN = "ActiveTransactionCount"


class _Verdicts(dict[str, tuple[bool, float]]):
    """For each stuck consumer, whether it retries, and how long it had been stuck by then."""


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    queues = {queue.name: queue for queue in snapshot.backlogs}
    stuck = [c for c in snapshot.stuck_consumers if c.seconds or queues[c.queue].stalled]
    verdicts = context.memory.recall(_Verdicts)
    if snapshot.known_consumers is not None:
        lasting = {
            c.key: verdicts[c.key]
            for c in stuck
            if verdicts.get(c.key, (0, c.seconds))[1] < c.seconds
        }
        verdicts.clear()
        verdicts.update(lasting)
    if not stuck or not context.settings.inspect_queues:
        return
    pattern = context.having("connectionViewType=clientId")
    beans = await reads.one(ReadAll(pattern, (_OPEN, _NEWEST, "RemoteAddress")))
    connections = {objectname.key(name, "connectionName"): bean for name, bean in beans.items()}
    stuck_sessions = Counter(consumer.client_id for consumer in stuck if consumer.seconds)
    for consumer in stuck:
        bean, queue = connections.get(encode(consumer.client_id), {}), queues[consumer.queue]
        address = text(bean.get("RemoteAddress")) or ""
        consumer.remote_address = address.rpartition("//")[2] or None
        open_count, newest = count(bean.get(_OPEN)), number(bean.get(_NEWEST), per=1000)
        if open_count and newest is not None:
            newest = clock.age(newest)
            young = newest < consumer.seconds / 2
            hung = (
                consumer.seconds and not young and open_count >= stuck_sessions[consumer.client_id]
            )
            if hung or (young and open_count == 1):
                verdicts[consumer.key] = young, consumer.seconds
            if hung or open_count == 1:
                queue.oldest_transaction_age_seconds = max(
                    queue.oldest_transaction_age_seconds or 0, newest
                )
        # Only some scrapes find exactly one open transaction, so the last answer is kept.
        consumer.retrying, _ = verdicts.get(consumer.key, (None, 0))


COLLECTOR = Collector(
    "transactions",
    "the address of a stuck consumer, and whether it retries or hangs",
    collect,
    "classic",
    subject=Subject.KEPT_DESTINATIONS,
)
