"""Whether an active broker that replicates has a backup that could take over."""

from amq_exporter.brokers.artemis.context import Context
from amq_exporter.brokers.collector import Collector
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Read
from amq_exporter.jolokia.values import flag
from amq_exporter.snapshot import Snapshot


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    # On a broker that does not replicate, ReplicaSync is always false.
    if context.replicates and snapshot.broker:
        with reads.optional("replica"):
            bean = await reads.one(Read(context.bean.mbean, ("ReplicaSync",))) or {}
            snapshot.broker.replica_in_sync = flag(bean.get("ReplicaSync"))


COLLECTOR = Collector("replica", "whether a replicating backup is in sync", collect, "artemis")
