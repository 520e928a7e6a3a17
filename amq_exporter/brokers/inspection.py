"""Reads that are too costly for a scrape and fine once: DLQ samples and Artemis's policies."""

import contextlib
import json
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from amq_exporter.brokers.artemis.context import Context as ArtemisContext
from amq_exporter.brokers.browse_guard import BrowseGuard, Refusal, message_bytes
from amq_exporter.brokers.classic.browse import still_quiet
from amq_exporter.brokers.classic.causes import cause_of
from amq_exporter.brokers.classic.context import Context as ClassicContext
from amq_exporter.brokers.collector import BrokerContext
from amq_exporter.brokers.discovery import BrokerBean
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Exec
from amq_exporter.snapshot import Queue, Sample, Snapshot

MOST_ADDRESSES = 500
_ARTEMIS_PAGE = 100
# Each path makes Jolokia return that one field of each message, so no body is sent.
_CAUSE = "*/StringProperties/dlqDeliveryFailureCause"
_SOURCE = {"classic": "*/OriginalDestination", "artemis": "*/StringProperties/_AMQ_ORIG_QUEUE"}


@dataclass
class Inspection:
    samples: dict[str, Sample] = field(default_factory=dict)
    unsampled: list[str] = field(default_factory=list)
    address_settings: dict[str, dict[str, Any]] = field(default_factory=dict)
    unread_addresses: int = 0
    problem: str | None = None
    # Why each of the unsampled queues was skipped.
    refusals: dict[str, Refusal] = field(default_factory=dict)


async def inspect(
    context: BrokerContext, reads: PacedReads, snapshot: Snapshot, inspection: Inspection
) -> None:
    """Fills `inspection` as it goes, so that a timeout keeps what was found."""
    if context.bean.flavor == "artemis" and not context.settings.broker_config_file:
        await _read_address_settings(reads, context.bean, snapshot, inspection)
    if not context.settings.collects("dead-letters"):
        return
    dlqs = (queue for queue in snapshot.queues if queue.dlq and queue.messages)
    for queue in sorted(dlqs, key=lambda queue: -(queue.messages or 0)):
        refusal: Refusal | None = Refusal.TOO_MANY
        if len(inspection.samples) < context.settings.inspect_queues:
            refusal = await _refusal(context, reads, snapshot, queue)
        if refusal:
            inspection.unsampled.append(queue.name)
            inspection.refusals[queue.name] = refusal
        else:
            inspection.samples[queue.name] = await _sample(context, reads, queue)


async def _refusal(
    context: BrokerContext, reads: PacedReads, snapshot: Snapshot, queue: Queue
) -> Refusal | None:
    assert snapshot.broker
    guard = context.memory.recall(BrowseGuard)
    refusal = guard.admit(queue, snapshot.broker, context.settings.browse_max_bytes)
    if refusal or not isinstance(context, ClassicContext):
        return refusal
    return None if await still_quiet(context, reads, [queue]) else Refusal.DISPATCHING


async def _sample(context: BrokerContext, reads: PacedReads, queue: Queue) -> Sample:
    if isinstance(context, ClassicContext):  # It has one page size.
        browse = Exec(context.queue(queue.name), "browse()")
    else:
        assert isinstance(context, ArtemisContext)
        affordable = int(context.settings.browse_max_bytes // max(message_bytes(queue), 1))
        page = [1, min(affordable, _ARTEMIS_PAGE)]
        browse = Exec(context.queue_mbeans[queue.name], "browse(int,int)", page)
    sources, causes = await reads.bulk(
        browse._replace(path=_SOURCE[context.bean.flavor]), browse._replace(path=_CAUSE)
    )
    return Sample(
        Counter(source.removeprefix("queue://") for source in _texts(sources)),
        Counter(map(cause_of, _texts(causes))),
    )


async def _read_address_settings(
    reads: PacedReads, bean: BrokerBean, snapshot: Snapshot, inspection: Inspection
) -> None:
    ends = {queue.address for queue in snapshot.queues if queue.dlq or queue.holds_expired}
    names = sorted(address.name for address in snapshot.addresses if address.name not in ends)
    chosen, inspection.unread_addresses = names[:MOST_ADDRESSES], len(names[MOST_ADDRESSES:])
    answers = await reads.bulk(*(Exec(bean.mbean, "getAddressSettingsAsJSON", [n]) for n in chosen))
    for name, answer in zip(chosen, answers, strict=True):
        with contextlib.suppress(TypeError, ValueError):
            inspection.address_settings[name] = dict(json.loads(answer))


def _texts(answer: object) -> list[str]:
    return [text for text in answer if isinstance(text, str)] if isinstance(answer, list) else []
