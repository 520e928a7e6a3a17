"""Reads that are too costly for a scrape and fine once: DLQ samples and Artemis's policies."""

import asyncio
import contextlib
import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from amq_exporter.brokers.browse_guard import BrowseGuard, Refusal, message_bytes
from amq_exporter.brokers.classic.age import still_quiet
from amq_exporter.brokers.classic.causes import cause_of
from amq_exporter.brokers.classic.context import Context
from amq_exporter.brokers.discovery import BrokerBean
from amq_exporter.brokers.source import BrokerSource
from amq_exporter.brokers.survey import failure_of
from amq_exporter.jolokia.errors import JolokiaError
from amq_exporter.jolokia.reads import Exec, Reads
from amq_exporter.settings import BrokerSettings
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


class InspectedSource(BrokerSource):
    def __init__(self, settings: BrokerSettings, overall: asyncio.Semaphore) -> None:
        # The whole budget goes to the DLQs.
        collectors = settings.collectors | {"browse": False}
        super().__init__(settings.model_copy(update={"collectors": collectors}), overall)
        self._guards: dict[str, BrowseGuard] = defaultdict(BrowseGuard)

    async def read(self, seconds: float) -> list[Snapshot]:
        snapshots = await super().read(seconds)
        for snapshot in snapshots:
            self._guards[snapshot.label].observe(snapshot.queues)
        return snapshots

    @property
    def origin(self) -> str:
        return self._client.origin

    async def inspect(self, snapshot: Snapshot, seconds: float) -> Inspection:
        inspection, broker = Inspection(), snapshot.broker
        if not broker or not broker.active or snapshot.failure:
            return inspection
        bean = next(b for b in self._surveys if (b.name, b.flavor) == (broker.name, broker.flavor))
        reads = Reads(self._client)
        try:
            async with asyncio.timeout(seconds):
                if bean.flavor == "artemis" and not self.settings.broker_config_file:
                    await _read_address_settings(reads, bean, snapshot, inspection)
                if self.settings.collects("dead-letters"):
                    await self._sample_dlqs(reads, bean, snapshot, inspection)
        except (JolokiaError, TimeoutError) as error:
            reads.note(failure_of(error).detail)
        inspection.problem = reads.problem
        return inspection

    async def _sample_dlqs(
        self, reads: Reads, bean: BrokerBean, snapshot: Snapshot, inspection: Inspection
    ) -> None:
        dlqs = (queue for queue in snapshot.queues if queue.dlq and queue.messages)
        for queue in sorted(dlqs, key=lambda queue: -(queue.messages or 0)):
            refusal: Refusal | None = Refusal.TOO_MANY
            if len(inspection.samples) < self.settings.inspect_queues:
                refusal = await self._refusal(reads, bean, snapshot, queue)
            if refusal:
                inspection.unsampled.append(queue.name)
                inspection.refusals[queue.name] = refusal
                continue
            browse = self._browse(bean, queue)
            sources, causes = await reads.bulk(
                browse._replace(path=_SOURCE[bean.flavor]), browse._replace(path=_CAUSE)
            )
            inspection.samples[queue.name] = Sample(
                Counter(source.removeprefix("queue://") for source in _texts(sources)),
                Counter(map(cause_of, _texts(causes))),
            )

    async def _refusal(
        self, reads: Reads, bean: BrokerBean, snapshot: Snapshot, queue: Queue
    ) -> Refusal | None:
        assert snapshot.broker
        guard = self._guards[snapshot.label]
        refusal = guard.admit(queue, snapshot.broker, self.settings.browse_max_bytes)
        if refusal or bean.flavor == "artemis":
            return refusal
        quiet = await still_quiet(Context(bean, self.settings), reads, [queue])
        return None if quiet else Refusal.DISPATCHING

    def _browse(self, bean: BrokerBean, queue: Queue) -> Exec:
        if bean.flavor == "classic":  # It has one page size.
            return Exec(Context(bean, self.settings).queue(queue.name), "browse()")
        affordable = int(self.settings.browse_max_bytes // max(message_bytes(queue), 1))
        page = [1, min(affordable, _ARTEMIS_PAGE)]
        return Exec(_artemis_queue(bean, queue), "browse(int,int)", page)


async def _read_address_settings(
    reads: Reads, bean: BrokerBean, snapshot: Snapshot, inspection: Inspection
) -> None:
    ends = {queue.address for queue in snapshot.queues if queue.dlq or queue.holds_expired}
    names = sorted(address.name for address in snapshot.addresses if address.name not in ends)
    chosen, inspection.unread_addresses = names[:MOST_ADDRESSES], len(names[MOST_ADDRESSES:])
    answers = await reads.bulk(*(Exec(bean.mbean, "getAddressSettingsAsJSON", [n]) for n in chosen))
    for name, answer in zip(chosen, answers, strict=True):
        with contextlib.suppress(TypeError, ValueError):
            inspection.address_settings[name] = dict(json.loads(answer))


def _artemis_queue(bean: BrokerBean, queue: Queue) -> str:
    def quoted(value: str | None) -> str:
        return '"' + re.sub(r'["\\*?]', r"\\\g<0>", value or "").replace("\n", r"\n") + '"'

    return (
        f"{bean.mbean},component=addresses,address={quoted(queue.address)},subcomponent=queues,"
        f"routing-type={quoted(queue.routing_type)},queue={quoted(queue.name)}"
    )


def _texts(answer: object) -> list[str]:
    return [text for text in answer if isinstance(text, str)] if isinstance(answer, list) else []
