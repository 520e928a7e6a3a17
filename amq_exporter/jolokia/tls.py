"""One broker's TLS context, following its files."""

import ssl
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from amq_exporter.file_threads import read_in_thread
from amq_exporter.jolokia.errors import JolokiaError, Reason
from amq_exporter.settings.files import Stamp, stamp_after_reading


class RenewedContext:
    def __init__(self, load: Callable[[], ssl.SSLContext], files: Sequence[Path]) -> None:
        self._files = files
        self._load = load
        self._context: ssl.SSLContext | None = None
        self._stamps: list[Stamp] = []

    async def current(self) -> ssl.SSLContext:
        try:
            self._context = await self._renewed()
        except OSError as error:
            # In the middle of a rotation the old certificate still serves.
            if not self._context:
                cause = f": {error.filename}: {error.strerror}" if error.filename else ""
                raise JolokiaError(Reason.TLS, f"cannot load the files under tls{cause}") from None
        return self._context

    async def _renewed(self) -> ssl.SSLContext:
        if not self._files:
            return self._load()
        # File by file, because brokers with different settings share some.
        stamps = [
            await read_in_thread(file, "stamp", partial(stamp_after_reading, file)).result()
            for file in self._files
        ]
        if self._context and stamps == self._stamps:
            return self._context
        context = await read_in_thread(self._files[0], self._load, self._load).result()
        self._stamps = stamps
        return context
