"""What an address that is short of memory does with further messages."""

import json
from typing import Any

from amq_exporter.brokers.artemis import addresses
from amq_exporter.brokers.artemis.context import Context
from amq_exporter.brokers.collector import Collector
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Attributes, Exec
from amq_exporter.jolokia.values import count, text
from amq_exporter.snapshot import Address, Queue, Snapshot

# A full global memory puts every address under pressure, so the largest come first.
_MOST_LOOKUPS = 100


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    beans = context.address_beans
    memory_full = ((snapshot.broker and snapshot.broker.memory.ratio) or 0) >= 1
    pressed = sorted(
        (
            address
            for address in snapshot.addresses
            if (address.pages or address.memory_bytes)
            and (
                beans[address.name].get("Paging") is True
                or (address.limit_ratio or 0) >= 1
                or memory_full
            )
        ),
        key=lambda address: -(address.memory_bytes or 0),
    )[:_MOST_LOOKUPS]
    if not pressed:
        return
    answers = await reads.bulk(
        *(Exec(context.bean.mbean, "getAddressSettingsAsJSON", [a.name]) for a in pressed)
    )
    queues = context.queues_by_address(snapshot)
    for address, answer in zip(pressed, answers, strict=True):
        if (settings := _settings(answer)) is not None:
            name = address.name
            address.full_policy = _full_policy(address, beans[name], settings, queues[name])


def _settings(answer: object) -> dict[str, Any] | None:
    try:
        settings = json.loads(text(answer) or "")
    except ValueError:
        return None
    return settings if isinstance(settings, dict) else None


def _full_policy(
    address: Address, bean: Attributes, settings: dict[str, Any], queues: list[Queue]
) -> str | None:
    policy = settings.get("addressFullMessagePolicy", "PAGE")
    if policy == "PAGE":
        # No attribute says that a page limit has been reached.
        paged_bytes = (address.pages or 0) * (count(bean.get("NumberOfBytesPerPage")) or 0)
        messages = max((queue.messages or 0 for queue in queues), default=0)
        byte_limit = count(settings.get("pageLimitBytes"))
        message_limit = count(settings.get("pageLimitMessages"))
        reached = (byte_limit and paged_bytes > byte_limit) or (
            message_limit and address.pages and messages >= message_limit
        )
        policy = settings.get("pageFullMessagePolicy") if reached else None
    return policy.lower() if policy in ("DROP", "FAIL", "BLOCK") else None


COLLECTOR = Collector(
    "policies",
    "whether a full address drops, rejects or blocks",
    collect,
    "artemis",
    needs=(addresses.COLLECTOR,),
    budget=0.5,
)
