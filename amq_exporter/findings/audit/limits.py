"""Classic's usage limits against each other, the disk and what the broker really uses."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from amq_exporter.findings.catalogue import finding
from amq_exporter.findings.wording import size
from amq_exporter.snapshot import Broker, Directory, Finding

# Classic's default journalMaxFileLength.
JOURNAL_FILE = 32 << 20
# With this much temp store, a memory limit that is a share of an unknown heap is not reported.
_ROOMY_TEMP = 1 << 30


@dataclass(frozen=True)
class Limit:
    """Neither figure is set when the limit is unknown or there is none."""

    size: int | None = None
    # A share of the heap for memory, and of the disk for a store.
    percent: int | None = None
    line: int | None = None


@dataclass(frozen=True)
class Limits:
    """The limits that a file states. The defaults stand for having no file."""

    memory: Limit = field(default_factory=Limit)
    store: Limit = field(default_factory=Limit)
    temp: Limit = field(default_factory=Limit)
    temp_journal_file: int | None = JOURNAL_FILE
    temp_beside_store: bool = True


def discards_in_flush(version: str | None) -> bool | None:
    found = re.match(r"(\d+)\.(\d+)(?:\.(\d+))?", version or "")
    if not found:
        return None
    release = tuple(int(part or 0) for part in found.groups())
    return release >= (6, 2, 8) or (5, 19, 9) <= release < (6,)


def judge_limits(
    stated: Limits, live: Broker | None, directories: Sequence[Directory], version: str | None
) -> Iterator[Finding]:
    disks = _disks(stated, directories)
    sizes: dict[str, int] = {}
    for name in ("memory", "store", "temp"):
        limit: Limit = getattr(stated, name)
        running = getattr(live, name).limit_bytes if live else None
        if running and limit.size and running < limit.size:
            evidence = (
                f"{size(limit.size)} in the file, {size(running)} in the broker, which lowers a "
                "limit at start-up to what fits (or has not been restarted since an edit)"
            )
            yield finding("limit_lowered", f"{name}Usage", evidence, limit.line)
        if known := running or limit.size:
            sizes[name] = known
        elif limit.percent and name in disks:
            sizes[name] = disks[name].filesystem_size_bytes * limit.percent // 100
        elif limit.percent and (name != "memory" or 0 < (stated.temp.size or 0) < _ROOMY_TEMP):
            whole = "heap" if name == "memory" else "disk"
            evidence = f"is {limit.percent}% of a {whole} whose size is not in the file"
            yield finding("value_unknown", f"{name}Usage", evidence, limit.line)
    if "temp" in sizes:
        yield from _judge_temp(stated, sizes["temp"], sizes.get("memory"), version)
    yield from _judge_disks(stated, sizes, disks)


def _judge_temp(
    stated: Limits, temp: int, memory: int | None, version: str | None
) -> Iterator[Finding]:
    line = stated.temp.line
    if stated.temp_journal_file and temp < stated.temp_journal_file:
        evidence = (
            f"{size(temp)} against a journal file of {size(stated.temp_journal_file)}; the last "
            "file is never deleted, so the store can read full for ever"
        )
        yield finding("temp_below_journal_file", "tempUsage", evidence, line)
    if memory and temp < memory:
        evidence = f"{size(temp)} against {size(memory)} of memory, which is flushed all at once"
        yield finding("temp_below_memory", "tempUsage", evidence, line)
    discards = discards_in_flush(version)
    if discards is not False:
        who = f"Classic {version} discards" if discards else "5.19.9, 6.2.8 and later discard"
        evidence = f"{who} the non-persistent messages that no longer fit, and no counter moves"
        yield finding("flush_discards", "tempUsage", evidence, line)


def _disks(stated: Limits, directories: Sequence[Directory]) -> dict[str, Directory]:
    disks = {"store" if d.store == "kahadb" else d.store: d for d in directories}
    # The temp store's folder is made at the first spill.
    if (store := disks.get("store")) and stated.temp_beside_store:
        disks.setdefault("temp", replace(store, store="temp", size_bytes=0))
    return disks


def _judge_disks(
    stated: Limits, sizes: dict[str, int], disks: dict[str, Directory]
) -> Iterator[Finding]:
    known = [name for name in ("store", "temp") if name in sizes and name in disks]
    one_disk = len({(disks[name].device, disks[name].filesystem_size_bytes) for name in known}) == 1
    for names in [known] if one_disk else [[name] for name in known]:
        wanted = sum(sizes[name] for name in names)
        room = disks[names[0]].filesystem_free_bytes + sum(disks[n].size_bytes for n in names)
        if wanted > room:
            subject = " + ".join(f"{name}Usage" for name in names)
            evidence = f"{size(wanted)} on a disk with room for {size(room)}"
            yield finding("limit_exceeds_disk", subject, evidence, getattr(stated, names[0]).line)
