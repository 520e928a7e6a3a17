"""Looks for a filter, divert or remote queue on each address whose messages reach no queue."""

from amq_exporter import clock
from amq_exporter.brokers.artemis import addresses
from amq_exporter.brokers.artemis.context import Context
from amq_exporter.brokers.collector import Collector, Subject
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Attributes, Read
from amq_exporter.snapshot import Snapshot

# Bindings seldom change, so an answer is reused. A new divert may go unseen for this long.
_KEPT_SECONDS = 300
# Each queue's filter costs a read, so an address with more queues is assumed to filter.
_MOST_QUEUES = 100
_BINDINGS = ("BindingNames", "QueueNames", "RemoteQueueNames")


class _Explanations(dict[str, tuple[str, float]]):
    """For each address, its explanation and when that was found."""


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    known, now = context.memory.recall(_Explanations), clock.now()
    losing = {address.name: address for address in snapshot.addresses if address.is_losing}
    for name in known.keys() - losing.keys():
        del known[name]
    due = [name for name in losing if name not in known or known[name][1] < now - _KEPT_SECONDS]
    due = sorted(due, key=known.__contains__)[: context.settings.inspect_queues]
    by_address = context.queues_by_address(snapshot) if due else {}
    for name in due:
        # The filter of a temporary queue is not looked up.
        mbeans = list(filter(None, (context.queue_mbeans.get(q.name) for q in by_address[name])))
        if len(mbeans) > _MOST_QUEUES or (by_address[name] and not mbeans):
            known[name] = "filters", now
        else:
            bindings, *queues = await reads.bulk(
                Read(context.address(name), _BINDINGS),
                *(Read(mbean, ("Filter",)) for mbean in mbeans),
            )
            if bindings and not reads.problem:
                known[name] = _explanation(bindings, queues), now
    for name, (explanation, _) in known.items():
        losing[name].unqueued_by = explanation


def _explanation(bindings: Attributes, queues: list[Attributes | None]) -> str:
    every, local, remote = ({*map(str, bindings.get(name) or ())} for name in _BINDINGS)
    if remote:
        return "other brokers"
    if every - local:
        return "diverts"
    all_filter = queues and all((queue or {}).get("Filter") for queue in queues)
    return "filters" if all_filter else "nothing"


COLLECTOR = Collector(
    "bindings",
    "diverts and filters of an address whose messages reach no queue; goes off with addresses",
    collect,
    "artemis",
    subject=Subject.KEPT_DESTINATIONS,
    applies=addresses.COLLECTOR.is_on,
)
