"""Credentials, and restraint after they have been refused."""

import base64
import math
import time
from collections.abc import Callable
from pathlib import Path

from amq_exporter.file_threads import read_in_thread
from amq_exporter.jolokia.errors import JolokiaError, Reason

FIRST_WAIT = 60.0
LONGEST_WAIT = 300.0
LONGEST_RETRY_AFTER = 86400.0


class Login:
    """`password` is asked before each request, and raises ValueError if it has none to give."""

    def __init__(
        self,
        username: str | None = None,
        password: Callable[[], str] = str,
        clock: Callable[[], float] = time.monotonic,
        file: Path | None = None,
    ) -> None:
        """`file` is where `password` reads from, if anywhere."""
        self._file = file
        self._username = username
        self._password = password
        self._clock = clock
        self._header: str | None = None
        self._wait = 0.0
        self._retry_at = 0.0
        self._refusal: JolokiaError | None = None

    async def renew(self) -> None:
        """Ask for the password, off the event loop if it is in a file."""
        if not self._username:
            return
        try:
            if self._file:
                password = await read_in_thread(self._file, "password", self._password).result()
            else:
                password = self._password()
        except OSError as error:
            detail = f"cannot read {error.filename}: {error.strerror}"
            raise JolokiaError(Reason.PASSWORD_FILE, detail) from None
        except ValueError as error:
            raise JolokiaError(Reason.PASSWORD_FILE, str(error)) from None
        pair = f"{self._username}:{password}".encode(errors="surrogateescape")
        header = f"Basic {base64.b64encode(pair).decode()}"
        if header != self._header:
            self._header = header
            self.retry()

    async def replaces(self, header: str | None) -> bool:
        """Whether there is now another password than the one in that header."""
        await self.renew()
        return self._header != header

    def header(self) -> str | None:
        """With the password that `renew` got. Raises the last refusal while we hold back."""
        if self._refusal and self._clock() < self._retry_at:
            raise JolokiaError(self._refusal.reason, self._refusal.detail)
        return self._header

    def accepted(self) -> None:
        # While we hold back, a success is the late answer to an older request.
        if self._clock() >= self._retry_at:
            self._wait = 0.0
            self._refusal = None

    def retry(self) -> None:
        """End the wait after a refused login. A server's Retry-After still holds."""
        if self._refusal and self._refusal.reason is Reason.UNAUTHORIZED:
            self._retry_at = self._wait = 0.0
            self._refusal = None

    def refused(self, status: int, may_lock: bool) -> JolokiaError:
        """Where refusals double a lock-out, our wait doubles without end to stay far ahead."""
        if self._clock() >= self._retry_at or not self._refusal:
            longest = math.inf if may_lock and self._username else LONGEST_WAIT
            self._wait = min(max(self._wait * 2, FIRST_WAIT), longest)
        what = "the login was refused" if self._username else "a login is needed and none is set"
        return self._hold(JolokiaError(Reason.UNAUTHORIZED, f"{what} (HTTP {status})"), self._wait)

    def throttled(self, seconds: float) -> JolokiaError:
        error = JolokiaError(Reason.THROTTLED, "the server asks us to slow down (HTTP 429)")
        return self._hold(error, min(seconds, LONGEST_RETRY_AFTER))

    def _hold(self, error: JolokiaError, seconds: float) -> JolokiaError:
        self._refusal = JolokiaError(error.reason, error.detail)
        self._retry_at = self._clock() + seconds
        return error
