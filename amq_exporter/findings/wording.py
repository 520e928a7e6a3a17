"""Numbers and lists as people read them."""

from collections.abc import Mapping, Sequence

from amq_exporter.snapshot import Snapshot, Usage

# More names would bury the rest of a finding.
_MOST_LISTED = 5


def size(amount: float) -> str:
    for unit in ("B", "KiB", "MiB", "GiB"):
        if amount < 1024:
            return f"{round(amount, 1):g} {unit}"
        amount /= 1024
    return f"{round(amount, 1):g} TiB"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_LISTED
    return ", ".join(names[:_MOST_LISTED]) + (f" and {more:,} more" if more > 0 else "")


def commonest(counts: Mapping[str, int]) -> str:
    ranked = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))
    return listed([f"{name} ({number:,})" for name, number in ranked])


def share(usage: Usage) -> str:
    if usage.is_whole_disk:
        return f"{usage.ratio:.0%} of max-disk-usage, with all else on that disk"
    limit = size(usage.limit_bytes) if usage.limit_bytes else "its limit"
    return f"{usage.ratio:.0%} of {limit}"


def usages(snapshot: Snapshot) -> dict[str, Usage]:
    """The usages that are known, by name."""
    broker, jvm = snapshot.broker, snapshot.jvm
    found = {"memory": broker.memory, "store": broker.store, "temp": broker.temp} if broker else {}
    if broker and broker.flavor == "artemis":
        found["store"] = Usage(broker.store.ratio, is_whole_disk=True)
    if jvm and jvm.heap_used_bytes is not None and jvm.heap_max_bytes:
        found["heap"] = Usage(jvm.heap_used_bytes / jvm.heap_max_bytes, jvm.heap_max_bytes)
    return {name: usage for name, usage in found.items() if usage.ratio is not None}


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:,.1f} h"
