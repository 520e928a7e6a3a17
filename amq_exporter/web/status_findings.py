"""Gives each scrape its findings, at no cost to the broker."""

import asyncio
from pathlib import Path
from weakref import WeakKeyDictionary

from amq_exporter.file_threads import NO_ANSWER, read_in_thread
from amq_exporter.findings.baseline import Baseline
from amq_exporter.findings.configuration import Loaded, judge_loaded, load
from amq_exporter.settings.files import Stamp, stamp
from amq_exporter.snapshot import Snapshot
from amq_exporter.web.fleet import Target

# Consumers count as stalled, and counters as rising, over at least this many seconds.
WINDOW = 60.0
# How long a scrape waits for the file once the broker has been read.
_FILE_WAIT = 0.1


class ConfigFile:
    """Parsed again only when it has changed, and never on the event loop."""

    def __init__(self, path: Path) -> None:
        self.loaded: Loaded = ()
        self._path = path
        self._stamp: Stamp | None = None
        self._refreshing: asyncio.Task[None] | None = None

    def refresh(self) -> asyncio.Task[None]:
        if not self._refreshing or self._refreshing.done():
            self._refreshing = asyncio.create_task(self._refresh())
        return self._refreshing

    async def _refresh(self) -> None:
        reading = read_in_thread(self._path, self, self._load_if_changed)
        loaded = self.loaded
        if await reading.hangs():
            self.loaded = f"cannot read {self._path}: {NO_ANSWER}"
        changed = await reading.result_however_late()
        self.loaded = loaded if changed is None else changed

    def _load_if_changed(self) -> Loaded | None:
        now = stamp([self._path])
        if now == self._stamp:
            return None
        loaded, self._stamp = load(self._path), now
        return loaded


class History:
    """Two baselines of one broker, so that one of them is always old enough to compare with."""

    def __init__(self) -> None:
        self.older: Baseline | None = None
        self._newer: Baseline | None = None

    def record(self, snapshot: Snapshot) -> None:
        if snapshot.failure or not (snapshot.broker and snapshot.broker.active):
            self.older = self._newer = None
        elif not self._newer or snapshot.taken_at - self._newer.taken_at >= WINDOW:
            self.older, self._newer = self._newer, Baseline(snapshot)


class Findings:
    def __init__(self) -> None:
        self._files: dict[Path, ConfigFile] = {}
        self._histories: WeakKeyDictionary[Target, dict[str, History]] = WeakKeyDictionary()

    async def read(self, target: Target, seconds: float) -> list[Snapshot]:
        """The target's snapshots, with the findings about its configuration filled in."""
        path = target.settings.broker_config_file
        file = self._files.setdefault(path, ConfigFile(path)) if path else None
        refreshing = file.refresh() if file else None
        snapshots = await target.read(seconds)
        if refreshing and not refreshing.done():
            await asyncio.wait([refreshing], timeout=_FILE_WAIT)
        known = self._histories.get(target, {})
        histories = {s.label: known.get(s.label) or History() for s in snapshots}
        self._histories[target] = histories
        for snapshot in snapshots:
            snapshot.findings = judge_loaded(snapshot, file.loaded if file else ())
            histories[snapshot.label].record(snapshot)
        return snapshots

    def baselines(self, target: Target) -> dict[str, Baseline | None]:
        return {label: history.older for label, history in self._histories.get(target, {}).items()}
