"""Exact bytes on disk, for an exporter that can see the broker's data directory."""

import contextlib
import glob
import os
import shutil
from functools import partial
from pathlib import Path
from typing import Literal

from amq_exporter.brokers.collector import Collector, Subject
from amq_exporter.file_threads import read_in_thread
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.snapshot import Directory, Snapshot

StoreName = Literal["temp", "kahadb", "scheduler", "journal", "paging"]
Measured = tuple[list[Directory], bool | None]

# Seconds before a walk counts as hung. It is generous, as a large store on a slow disk takes long.
_WALK_HUNG_SECONDS = 30.0
# Classic keeps some stores in a folder named after the broker.
_FOLDERS: dict[StoreName, tuple[str, ...]] = {
    "temp": ("{broker}/tmp_storage", "tmp_storage"),
    "kahadb": ("kahadb", "{broker}/KahaDB", "KahaDB"),
    "scheduler": ("{broker}/scheduler", "scheduler"),
    "journal": ("journal",),
    "paging": ("paging",),
}
# KahaDB and mKahaDB can be in a folder of any name, and have one of these in it.
_KAHADB_MARKS = ("*/txStore", "{broker}/*/txStore", "*/db.data", "{broker}/*/db.data")


async def collect(root: Path, broker_name: str, reads: PacedReads, snapshot: Snapshot) -> None:
    name = snapshot.broker.name if snapshot.broker else broker_name
    try:
        # A dead mount shows here, long before the walk would be given up.
        await read_in_thread(root, "status", root.stat).result()
        walk = read_in_thread(root, ("walk", name), partial(measure, root, name))
        measured = await walk.result(_WALK_HUNG_SECONDS)
    except OSError as error:
        reads.note(f"cannot read {error.filename}: {error.strerror}")
        return
    snapshot.directories, snapshot.directories_share_filesystem = measured
    if not snapshot.directories:
        reads.note(f"{root} holds none of a broker's stores")


def measure(root: Path, broker_name: str) -> Measured:
    """Each store's directory, and whether overflow and durable messages share a filesystem."""
    root.stat()
    found: dict[StoreName, Path] = {}
    for store, layouts in _FOLDERS.items():
        candidates = (root / layout.format(broker=broker_name) for layout in layouts)
        if folder := next((path for path in candidates if path.is_dir()), None):
            found[store] = folder
    if "kahadb" not in found and "journal" not in found:
        patterns = (mark.format(broker=glob.escape(broker_name) or ".") for mark in _KAHADB_MARKS)
        if mark := next((path for each in patterns for path in sorted(root.glob(each))), None):
            found["kahadb"] = mark.parent
    directories = []
    for store, folder in found.items():
        usage, device = shutil.disk_usage(folder), folder.stat().st_dev
        directories.append(Directory(store, _size(folder), usage.free, usage.total, device))
    devices = [each.device for each in directories if each.store != "scheduler"]
    return directories, len(set(devices)) == 1 if len(devices) > 1 else None


def _size(folder: Path | str) -> int:
    size = 0
    with os.scandir(folder) as entries:
        for entry in entries:
            with contextlib.suppress(FileNotFoundError):  # The broker deletes files as we look.
                is_folder = entry.is_dir(follow_symlinks=False)
                size += _size(entry.path) if is_folder else entry.stat().st_size
    return size


COLLECTOR = Collector(
    "filesystem",
    "bytes on disk, given a data directory",
    lambda context, reads, snapshot: collect(
        context.settings.data_directory, context.bean.name, reads, snapshot
    ),
    subject=Subject.PROCESS,
    applies=lambda settings: settings.data_directory,
)
