"""Gives each scrape its findings, at no cost to the broker."""

import asyncio
import time
from pathlib import Path

from amq_exporter.file_threads import NO_ANSWER, read_in_thread
from amq_exporter.findings.audit.configuration import Loaded, declared_in, judge_loaded, load
from amq_exporter.scrape.target import Target
from amq_exporter.settings.files import Stamp, stamp
from amq_exporter.snapshot import Snapshot

# Seconds that a scrape waits for the file, before and after its read, so a slow one costs little.
_FILE_WAIT = 0.1


class ConfigFile:
    """Parsed again only when it has changed, and never on the event loop."""

    def __init__(self, path: Path) -> None:
        self.loaded: Loaded = ()
        self._path = path
        self._included: list[Path] = []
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
        now = stamp([self._path, *self._included])
        if now == self._stamp:
            return None
        loaded = load(self._path)
        included = [] if isinstance(loaded, str) else list(loaded[0].included)
        # A file that was not stamped before the read may have changed during it.
        settled = included == self._included
        self._stamp, self._included = now if settled else None, included
        return loaded


class Findings:
    def __init__(self) -> None:
        self._files: dict[Path, ConfigFile] = {}

    async def read(self, target: Target, seconds: float) -> list[Snapshot]:
        """The target's snapshots, with the findings about its configuration filled in."""
        path = target.settings.broker_config_file
        file = self._files.setdefault(path, ConfigFile(path)) if path else None
        refreshing = file.refresh() if file else None
        if file and refreshing:
            began = time.monotonic()
            await asyncio.wait([refreshing], timeout=min(_FILE_WAIT, seconds / 20))
            seconds -= time.monotonic() - began
            target.source.declared = declared_in(file.loaded)
        snapshots = await target.read(seconds)
        if refreshing and not refreshing.done():
            await asyncio.wait([refreshing], timeout=_FILE_WAIT)
        for snapshot in snapshots:
            snapshot.findings = judge_loaded(snapshot, file.loaded if file else ())
        return snapshots
