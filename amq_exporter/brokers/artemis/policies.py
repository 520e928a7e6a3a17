"""What an address that is short of memory does with further messages."""

import json
import time
from typing import Any, NamedTuple

from amq_exporter.brokers.artemis import addresses
from amq_exporter.brokers.artemis.context import Context
from amq_exporter.brokers.collector import Collector
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Attributes, Exec
from amq_exporter.jolokia.values import count, text
from amq_exporter.snapshot import Address, Queue, Snapshot

# A full global memory puts every address under pressure, so the largest come first.
_MOST_LOOKUPS = 100


class _Limits(NamedTuple):
    read_at: float
    size: int | None
    messages: int | None

    def are_reached(self, address: Address, queues: list[Queue]) -> bool:
        shared = sum(q.messages or 0 for q in queues if q.routing_type == "anycast")
        copied = max((q.messages or 0 for q in queues if q.routing_type != "anycast"), default=0)
        return bool(
            (self.size and (address.memory_bytes or 0) >= self.size)
            or (self.messages and shared + copied >= self.messages)
        )


class _KnownLimits(dict[str, _Limits]):
    """For the addresses that have held messages."""


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    beans, queues = context.address_beans, context.queues_by_address(snapshot)
    holding = [address for address in snapshot.addresses if address.pages or address.memory_bytes]
    holding.sort(key=lambda address: -(address.memory_bytes or 0))
    memory_full = ((snapshot.broker and snapshot.broker.memory.ratio) or 0) >= 1
    shown_full = {
        address.name
        for address in holding
        if beans[address.name].get("Paging") is True
        or (address.limit_ratio or 0) >= 1
        or memory_full
    }
    # No attribute shows a blocking address at its message limit, or before 2.20 at its size limit.
    limits = context.memory.recall(_KnownLimits)
    expired = time.monotonic() - context.settings.settings_max_age
    for name in [name for name, known in limits.items() if known.read_at <= expired]:
        del limits[name]

    def at_limit(address: Address) -> bool:
        known = limits.get(address.name)
        return known is not None and known.are_reached(address, queues[address.name])

    async def judge(wanted: list[Address]) -> None:
        found = await _look_up(context, reads, wanted)
        for address in wanted:
            name = address.name
            if name in found and (name in shown_full or at_limit(address)):
                address.full_policy = _full_policy(address, beans[name], found[name], queues[name])

    pressed = [address for address in holding if address.name in shown_full][:_MOST_LOOKUPS]
    await judge(pressed)
    # One at its limit is looked up again, since the limit may have been raised.
    others = [
        a for a in holding if a.name not in shown_full and (at_limit(a) or a.name not in limits)
    ]
    others.sort(key=lambda address: not at_limit(address))
    with reads.optional("address limits"):
        await judge(others[: _MOST_LOOKUPS - len(pressed)])


async def _look_up(
    context: Context, reads: PacedReads, wanted: list[Address]
) -> dict[str, dict[str, Any]]:
    answers = await reads.bulk(
        *(Exec(context.bean.mbean, "getAddressSettingsAsJSON", [a.name]) for a in wanted)
    )
    found, limits = {}, context.memory.recall(_KnownLimits)
    for address, answer in zip(wanted, answers, strict=True):
        if (settings := _settings(answer)) is not None:
            found[address.name] = settings
            blocks = settings.get("addressFullMessagePolicy") == "BLOCK"
            size, messages = (
                count(settings.get(key)) if blocks else None
                for key in ("maxSizeBytes", "maxSizeMessages")
            )
            limits[address.name] = _Limits(time.monotonic(), size, messages)
    return found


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
