"""Reads that are too costly for a scrape: DLQ samples, Artemis's policies, and who is connected."""

import contextlib
import json
from dataclasses import dataclass, field
from typing import Any

from amq_exporter.brokers.artemis import clients as artemis_clients
from amq_exporter.brokers.classic import clients as classic_clients
from amq_exporter.brokers.classic.context import Context as ClassicContext
from amq_exporter.brokers.clients import Clients
from amq_exporter.brokers.collector import BrokerContext
from amq_exporter.brokers.discovery import BrokerBean
from amq_exporter.brokers.sampling import Refusal, sample_dead_letters
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Exec
from amq_exporter.snapshot import Destination, Sample, Snapshot

# Each address costs one operation, so `check` asks for no more than this and reports the rest.
MOST_ADDRESSES = 500


@dataclass
class Inspection:
    samples: dict[str, Sample] = field(default_factory=dict)
    address_settings: dict[str, dict[str, Any]] = field(default_factory=dict)
    unread_addresses: int = 0
    problem: str | None = None
    # Why each DLQ that has no sample was skipped.
    refusals: dict[str, Refusal] = field(default_factory=dict)


async def inspect(
    context: BrokerContext,
    reads: PacedReads,
    snapshot: Snapshot,
    inspection: Inspection,
    browse: bool,
) -> None:
    """Fills `inspection` as it goes, so that a timeout keeps what was found."""
    if context.bean.flavor == "artemis" and not context.settings.broker_config_file:
        await _read_address_settings(reads, context.bean, snapshot, inspection)
    if browse:
        async for name, result in sample_dead_letters(context, reads, snapshot):
            if isinstance(result, Refusal):
                inspection.refusals[name] = result
            else:
                inspection.samples[name] = result


async def read_clients(context: BrokerContext, reads: PacedReads, of: Destination) -> Clients:
    if isinstance(context, ClassicContext):
        return await classic_clients.read(context, reads, of)
    return await artemis_clients.read(context, reads, of)


async def _read_address_settings(
    reads: PacedReads, bean: BrokerBean, snapshot: Snapshot, inspection: Inspection
) -> None:
    for_failures = {queue.address for queue in snapshot.queues if queue.dlq or queue.holds_expired}
    names = sorted(
        address.name for address in snapshot.addresses if address.name not in for_failures
    )
    chosen, inspection.unread_addresses = names[:MOST_ADDRESSES], len(names[MOST_ADDRESSES:])
    answers = await reads.bulk(*(Exec(bean.mbean, "getAddressSettingsAsJSON", [n]) for n in chosen))
    for name, answer in zip(chosen, answers, strict=True):
        with contextlib.suppress(TypeError, ValueError):
            inspection.address_settings[name] = dict(json.loads(answer))
