"""Artemis messages that were routed but reached no queue, or were deleted with their queue."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from amq_exporter.history.runs import LONGEST_QUIET, Run
from amq_exporter.snapshot import Address, DeletedQueue, Queue, Snapshot


class _Counts(NamedTuple):
    routed: int
    enqueued: int
    memory_bytes: int
    # Changes when a queue comes or goes.
    queue_ids: int


@dataclass(slots=True)
class _Seen:
    # The counts at the last two reads.
    older: _Counts
    newer: _Counts
    unqueued: int = 0
    run: Run | None = None
    # The most routing types that its queues have had between them.
    types: int = 0


class Unqueued(dict[str, _Seen]):
    """The counts of each address, by its name."""

    def mark(self, snapshot: Snapshot, now: float) -> None:
        by_address = defaultdict(list)
        for queue in snapshot.backlogs if snapshot.addresses else ():
            by_address[queue.address].append(queue)
        if snapshot.has_every_queue and not snapshot.collectors.get("addresses"):
            for name in self.keys() - by_address.keys():
                del self[name]
        for address in snapshot.addresses:
            queues = by_address.get(address.name, [])
            address.has_queues = bool(queues)
            if counts := _counts(address, queues):
                self._note(address, counts, now)
            if seen := self.get(address.name):
                seen.types = max(seen.types, len({queue.routing_type for queue in queues}))
                address.has_type_without_queue = address.routing_types > seen.types
            if seen and seen.run:
                address.unqueued, address.is_losing = seen.unqueued, seen.run.is_on

    def _note(self, address: Address, counts: _Counts, now: float) -> None:
        seen = self.setdefault(address.name, _Seen(counts, counts))
        older, newer = seen.older, seen.newer
        seen.older, seen.newer = newer, newer if counts == newer else counts
        # An address and its queues are read at different moments, so what was routed in the step
        # before this one is set against all that the queues have got since that step began.
        missing = newer.routed - older.routed - (counts.enqueued - older.enqueued)
        are_comparable = older.queue_ids == counts.queue_ids and counts.enqueued >= older.enqueued
        # The sends of an open transaction are routed too, and they take up room.
        is_holding = counts.memory_bytes > older.memory_bytes or address.pages
        if missing < 0 or not are_comparable or (is_holding and address.full_policy != "drop"):
            missing = 0
        if missing or seen.run:
            seen.run = seen.run or Run(now, now, now)
            seen.run.note(missing, now)
            seen.unqueued += missing


def _counts(address: Address, queues: list[Queue]) -> _Counts | None:
    enqueued = [queue.enqueued for queue in queues]
    # From 2.50, what a filter rejects or a divert takes counts as unrouted, and before as routed.
    sent = (address.routed or 0) + (address.unrouted or 0)
    if not queues or address.routed is None or None in enqueued or address.memory_bytes is None:
        return None
    ids = hash(frozenset(queue.broker_id for queue in queues))
    return _Counts(sent, sum(filter(None, enqueued)), address.memory_bytes, ids)


class Deletions:
    def __init__(self) -> None:
        # The id and the depth of each queue that the broker would delete with its messages.
        self._at_risk: dict[str, tuple[int | None, int]] = {}
        self._recent: dict[str, tuple[float, int]] = {}

    def mark(self, snapshot: Snapshot, now: float, is_whole: bool) -> None:
        if is_whole and (self._at_risk or snapshot.addresses):
            present = {queue.name: queue.broker_id for queue in snapshot.queues}
            for name, (broker_id, depth) in self._at_risk.items():
                if name not in present or present[name] not in (None, broker_id):
                    self._recent[name] = now, depth
            limits = {a.name: a.deletes_up_to for a in snapshot.addresses if a.deletes_up_to}
            self._at_risk = {
                queue.name: (queue.broker_id, queue.messages)
                for queue in (snapshot.queues if limits else ())
                if queue.messages and queue.messages <= limits.get(queue.address or "", 0)
                # A queue that was moving may have been emptied before it was deleted.
                if queue.stuck and queue.broker_id and not queue.subscriber
            }
        self._recent = {
            n: pair for n, pair in self._recent.items() if pair[0] > now - LONGEST_QUIET
        }
        snapshot.deleted_queues = [DeletedQueue(n, depth) for n, (_, depth) in self._recent.items()]
