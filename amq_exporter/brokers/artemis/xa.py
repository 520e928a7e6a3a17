"""Prepared XA transactions, and the queues whose messages they hold."""

from amq_exporter.brokers.artemis import queues
from amq_exporter.brokers.artemis.context import Context
from amq_exporter.brokers.collector import Collector
from amq_exporter.brokers.xa_ages import SIGNAL, ages_of
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Exec, Read
from amq_exporter.jolokia.values import count
from amq_exporter.snapshot import Snapshot, XaTransactions

_HELD = "PreparedTransactionMessageCount"
# Each queue's getter walks every message of every prepared transaction. This bounds their sum.
_MOST_STEPS = 1_000_000


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    with reads.optional(SIGNAL):
        listed = await reads.one(Exec(context.bean.mbean, "listPreparedTransactions"))
        if not isinstance(listed, list):
            return
        ages = ages_of(map(str, listed), context.memory)
        oldest = max(ages.values(), default=None)
        snapshot.xa = XaTransactions(len(ages), oldest, oldest)
        if oldest:
            snapshot.xa.receives = await _held(context, reads, snapshot, len(ages))


async def _held(
    context: Context, reads: PacedReads, snapshot: Snapshot, transactions: int
) -> dict[str, int]:
    # What a transaction holds stays in flight, also once its consumer has gone.
    suspects = [queue for queue in snapshot.queues if queue.inflight]
    suspects.sort(key=lambda queue: (bool(queue.consumers), -(queue.inflight or 0)))
    steps = transactions + sum(queue.inflight or 0 for queue in suspects)
    suspects = suspects[: min(context.settings.inspect_queues, _MOST_STEPS // steps)]
    beans = await reads.bulk(*(Read(context.queue_mbeans[q.name], (_HELD,)) for q in suspects))
    counts = (count((bean or {}).get(_HELD)) for bean in beans)
    return {queue.name: held for queue, held in zip(suspects, counts, strict=True) if held}


COLLECTOR = Collector(
    "xa", "XA transactions that have not ended", collect, "artemis", needs=(queues.COLLECTOR,)
)
