"""What an address that is short of memory does with further messages."""

import json
import math
import time
from typing import Any, NamedTuple

from amq_exporter.brokers.artemis import addresses
from amq_exporter.brokers.artemis.context import Context
from amq_exporter.brokers.collector import Collector
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Attributes, Exec
from amq_exporter.jolokia.values import count, text
from amq_exporter.snapshot import Address, Queue, Snapshot

# Each address costs one operation, so a scrape looks up only so many and leaves the rest for later.
_MOST_LOOKUPS = 100
# A full broker puts every address under pressure, and those are more urgent, so more are allowed.
_MOST_URGENT_LOOKUPS = 500
_KEPT = (
    *("addressFullMessagePolicy", "maxSizeBytes", "maxSizeMessages"),
    *("pageFullMessagePolicy", "pageLimitBytes", "pageLimitMessages"),
    *("autoDeleteQueues", "autoDeleteCreatedQueues", "autoDeleteQueuesMessageCount"),
)


class _Policy(NamedTuple):
    read_at: float
    settings: dict[str, Any]


class _Policies(dict[str, _Policy]):
    """The settings of each address that holds messages or is under pressure."""


_UNKNOWN = _Policy(-math.inf, {})


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    beans, queues = context.address_beans, context.queues_by_address(snapshot)
    known = context.memory.recall(_Policies)
    expired = time.monotonic() - context.settings.settings_max_age
    memory_full = ((snapshot.broker and snapshot.broker.memory.ratio) or 0) >= 1

    def is_under_pressure(address: Address) -> bool:
        return (
            memory_full
            or beans[address.name].get("Paging") is True
            or (address.limit_ratio or 0) >= 1
            or _blocks(address, known.get(address.name, _UNKNOWN).settings, queues[address.name])
        )

    def urgency(address: Address) -> tuple[float, bool, bool, int, bool]:
        return (
            known.get(address.name, _UNKNOWN).read_at,
            beans[address.name].get("Paging") is not True,
            not context.is_urgent(address.name),
            -(address.memory_bytes or 0),
            not address.routed,
        )

    def judge(wanted: list[Address]) -> None:
        for address in wanted:
            if (name := address.name) in known and is_under_pressure(address):
                settings = known[name].settings
                address.full_policy = _full_policy(address, beans[name], settings, queues[name])

    pressured = {each.name: each for each in snapshot.addresses if is_under_pressure(each)}
    for name in [
        n for n, policy in known.items() if policy.read_at <= expired and n not in pressured
    ]:
        del known[name]
    # Addresses under pressure are looked up at each scrape, since a limit may have been raised.
    await _look_up(context, reads, sorted(pressured.values(), key=urgency)[:_MOST_URGENT_LOOKUPS])
    judge(list(pressured.values()))
    holding = [each for each in snapshot.addresses if each.pages or each.memory_bytes]
    others = sorted(
        (a for a in holding if not (a.name in known or a.name in pressured)), key=urgency
    )
    with reads.optional("address limits"):
        await _look_up(context, reads, others[:_MOST_LOOKUPS])
        judge(others)
    for address in holding:
        address.deletes_up_to = _deletes_up_to(known.get(address.name, _UNKNOWN).settings)


def _deletes_up_to(settings: dict[str, Any]) -> float:
    # Recent releases omit a setting that has its default, which is true for autoDeleteQueues.
    deletes = settings.get("autoDeleteQueues", True) or settings.get("autoDeleteCreatedQueues")
    most = settings.get("autoDeleteQueuesMessageCount") if deletes else 0
    return math.inf if most == -1 else count(most) or 0


def _blocks(address: Address, settings: dict[str, Any], queues: list[Queue]) -> bool:
    """No attribute shows a blocking address at its message limit, or before 2.20 at its size."""
    if settings.get("addressFullMessagePolicy") != "BLOCK":
        return False
    size, messages = count(settings.get("maxSizeBytes")), count(settings.get("maxSizeMessages"))
    shared = sum(q.messages or 0 for q in queues if q.routing_type == "anycast")
    copied = max((q.messages or 0 for q in queues if q.routing_type != "anycast"), default=0)
    return bool(
        (size and (address.memory_bytes or 0) >= size) or (messages and shared + copied >= messages)
    )


async def _look_up(context: Context, reads: PacedReads, wanted: list[Address]) -> None:
    answers = await reads.bulk(
        *(Exec(context.bean.mbean, "getAddressSettingsAsJSON", [a.name]) for a in wanted)
    )
    for address, answer in zip(wanted, answers, strict=True):
        if (settings := _settings(answer)) is not None:
            kept = {key: settings[key] for key in _KEPT if key in settings}
            context.memory.recall(_Policies)[address.name] = _Policy(time.monotonic(), kept)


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
