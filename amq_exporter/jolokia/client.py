"""Bulk POSTs to one agent over kept-alive connections."""

import asyncio
import email.utils
import json
import os
import ssl
import time
import weakref
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

import aiohttp

from amq_exporter import __version__, descriptors
from amq_exporter.jolokia.errors import JolokiaError, Reason
from amq_exporter.jolokia.login import Login
from amq_exporter.jolokia.replies import COMPLETE_REPLIES, Item, decode
from amq_exporter.jolokia.tls import RenewedContext

OPTIONS = "?" + urlencode(
    COMPLETE_REPLIES | {"includeRequest": "false", "includeStackTrace": "false"}
)
# How long a request that nobody waits for any more keeps its slot.
ABANDON_AFTER = 60.0
_TIMEOUT = aiohttp.ClientTimeout(total=ABANDON_AFTER, connect=10)
_KEEP_ALIVE = 120.0
_DEFAULT_RETRY_AFTER = 1.0
_DISTANT_SECONDS = 0.1
# The quickest of so many requests is taken for the round trip. The first few meet a cold agent.
_TIMED_REQUESTS = 50
_COLD_REQUESTS = 4


class Reply(NamedTuple):
    items: list[Item]
    size: int
    # Without the wait for a slot.
    seconds: float


@dataclass
class Traffic:
    requests: int = 0
    reply_bytes: int = 0
    in_flight: int = 0


@dataclass(frozen=True)
class Limits:
    max_reply_bytes: int
    max_requests: int
    # Shared by all clients.
    overall: asyncio.Semaphore


# Requests that may hang have limits of their own: for one client, and for all that share `overall`.
_MOST_ASIDE, _MOST_ASIDE_OVERALL = 8, 128
_aside: "weakref.WeakKeyDictionary[asyncio.Semaphore, asyncio.Semaphore]" = (
    weakref.WeakKeyDictionary()
)
# aiohttp does not limit the connections that it keeps alive, so each client reserves its own.
_reserved: "weakref.WeakKeyDictionary[Client, int]" = weakref.WeakKeyDictionary()


class Client:
    def __init__(
        self,
        login: Login,
        limits: Limits,
        tls: Callable[[], ssl.SSLContext] | None = None,
        server_name: str | None = None,
        tls_files: Sequence[Path] = (),
    ) -> None:
        self.url = ""
        self.origin = ""
        self.traffic = Traffic()
        self._login = login
        self._limits = limits
        self._tls = RenewedContext(tls, tls_files) if tls else None
        self._server_name = server_name
        self._slots = asyncio.Semaphore(limits.max_requests)
        self._aside_slots = asyncio.Semaphore(_MOST_ASIDE)
        self._running: dict[asyncio.Task[tuple[bytearray, float]], bytes] = {}
        self._timings: deque[float] = deque(maxlen=_TIMED_REQUESTS)
        self.round_trip = 0.0
        self._session: aiohttp.ClientSession | None = None
        self._closed = False
        # While it tries a path that may be another broker's, a refusal says nothing of the login.
        self.is_guessing = False

    @property
    def is_distant(self) -> bool:
        return len(self._timings) > _COLD_REQUESTS and self.round_trip >= _DISTANT_SECONDS

    async def until_free(self) -> None:
        async with self._slots:
            pass

    async def post(self, payload: list[dict[str, Any]]) -> list[Item]:
        return (await self.exchange(payload)).items

    async def post_aside(self, payload: list[dict[str, Any]]) -> list[Item]:
        """For a request that may hang, and so takes none of the slots that others need."""
        return (await self.exchange(payload, self._aside_slots)).items

    async def exchange(
        self, payload: list[dict[str, Any]], slots: asyncio.Semaphore | None = None
    ) -> Reply:
        """Cancelling this leaves the request running in its slot.

        Hanging up would not stop the agent's work, so each retry would add to a slow broker's load.
        """
        overall = self._limits.overall
        if slots:
            # Every share is given out, so these come from what is kept for files.
            most = min(_MOST_ASIDE_OVERALL, 1 + descriptors.share() // 6)
            overall = _aside.setdefault(overall, asyncio.Semaphore(most))
        try:
            body = json.dumps(payload, separators=(",", ":"), check_circular=False).encode()
            reply, seconds = await self._fetch(body, slots or self._slots, overall)
        except JolokiaError as error:
            if descriptors.ran_out(error):
                detail = f"the exporter is out of file descriptors (limit {descriptors.limit()})"
                raise JolokiaError(Reason.OUT_OF_DESCRIPTORS, detail) from None
            raise
        self._timings.append(seconds)
        self.round_trip = min(self._timings)
        try:
            return Reply(decode(reply, len(payload)), len(reply), seconds)
        finally:
            reply.clear()  # See _read.

    async def close(self) -> None:
        self._closed = True
        for task in self._running:
            task.cancel()
        if self._running:
            await asyncio.wait(self._running)
        if self._session:
            await self._session.close()
        _reserved.pop(self, None)

    def _open(self) -> aiohttp.ClientSession:
        if sum(_reserved.values()) + self._limits.max_requests <= descriptors.share():
            _reserved[self] = self._limits.max_requests
            connector = aiohttp.TCPConnector(keepalive_timeout=_KEEP_ALIVE)
        else:
            connector = aiohttp.TCPConnector(force_close=True)
        return aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar())

    async def _fetch(
        self, body: bytes, slots: asyncio.Semaphore, overall: asyncio.Semaphore
    ) -> tuple[bytearray, float]:
        # A getter that hangs is not called again meanwhile, so it holds one slot and not all.
        if same := [task for task, sent in self._running.items() if sent == body]:
            await asyncio.wait(same)
        await slots.acquire()
        try:
            # After our own wait, so that a password that has just been replaced is not sent, and
            # before the shared one, so that a file that hangs holds up no other broker.
            await self._login.renew()
            tls = await self._tls.current() if self._tls else None
            await overall.acquire()
        except BaseException:
            slots.release()
            raise
        task, ended = asyncio.create_task(self._timed(body, tls)), asyncio.Event()
        self._running[task] = body
        self.traffic.in_flight += 1

        def finish(done: asyncio.Task[tuple[bytearray, float]]) -> None:
            del self._running[done]
            self.traffic.in_flight -= 1
            slots.release()
            overall.release()
            if not done.cancelled():
                done.exception()  # Marks it as seen, for a request that nobody awaits.
            ended.set()

        task.add_done_callback(finish)
        # Awaiting the task itself would pass a cancellation on to it.
        await ended.wait()
        if task.cancelled():
            raise JolokiaError(Reason.CONNECTION_FAILED, "the connection was closed")
        try:
            return task.result()
        finally:
            del task  # Its error refers to this frame, and that cycle would keep the snapshot.

    async def _timed(self, body: bytes, tls: ssl.SSLContext | None) -> tuple[bytearray, float]:
        began = time.monotonic()
        return await self._deliver(body, tls), time.monotonic() - began

    async def _deliver(self, body: bytes, tls: ssl.SSLContext | None) -> bytearray:
        if self._closed:
            raise JolokiaError(Reason.CONNECTION_FAILED, "the connection was closed")
        session = self._session = self._session or self._open()
        try:
            try:
                return await self._send(session, body, tls)
            except (aiohttp.ServerDisconnectedError, aiohttp.ClientOSError) as error:
                if isinstance(error, aiohttp.ClientConnectorError):
                    raise
                # The server may have closed a kept-alive connection just as we reused it.
                return await self._send(session, body, tls)
        except (aiohttp.ClientError, OSError) as error:
            raise _transport_error(error) from None

    async def _send(
        self, session: aiohttp.ClientSession, body: bytes, tls: ssl.SSLContext | None
    ) -> bytearray:
        headers = {
            "Content-Type": "application/json",
            "Origin": self.origin,
            "User-Agent": f"amq-exporter/{__version__}",
        }
        if authorization := self._login.header():
            headers["Authorization"] = authorization
        self.traffic.requests += 1
        async with session.post(
            self.url + OPTIONS,
            data=body,
            headers=headers,
            timeout=_TIMEOUT,
            allow_redirects=False,
            ssl=tls or True,
            server_hostname=self._server_name if self._tls else None,
        ) as response:
            if response.status == 200:
                self._login.accepted()
                return await self._read(response)
            # The password may have been replaced while the request was on its way.
            if response.status not in (401, 403) or not await self._login.replaces(authorization):
                raise await self._status_error(response)
        return await self._send(session, body, tls)

    async def _read(self, response: aiohttp.ClientResponse) -> bytearray:
        limit = self._limits.max_reply_bytes
        body = bytearray()
        try:
            while max(len(body), response.content_length or 0) <= limit:
                before = len(body)
                body += await response.content.readany()
                if len(body) == before:
                    return body
                self.traffic.reply_bytes += len(body) - before
            raise JolokiaError(Reason.REPLY_TOO_LARGE, f"the reply is larger than {limit} bytes")
        except BaseException:
            # The error's traceback would keep the bytes until the next full garbage collection.
            body.clear()
            raise

    async def _status_error(self, response: aiohttp.ClientResponse) -> JolokiaError:
        status = response.status
        if self.is_guessing and status in (401, 403, 429):
            return JolokiaError(Reason.FORBIDDEN, f"HTTP {status}")
        if status == 401:
            return self._login.refused(status, may_lock=False)
        if status == 403:
            start = await response.content.read(4096)
            # Hawtio refuses a login with an empty 403, and locks the account after a few.
            if not start.strip():
                return self._login.refused(status, may_lock=True)
            if start.lstrip().startswith(b"{") and b"origin" in start.lower():
                return JolokiaError(Reason.ORIGIN_REFUSED, "the Origin header was refused")
            return JolokiaError(Reason.FORBIDDEN, "this login or address is not allowed (HTTP 403)")
        if status == 429:
            return self._login.throttled(_retry_after(response.headers.get("Retry-After", "")))
        if status in (404, 405, 410):
            return JolokiaError(Reason.NOT_FOUND, f"no Jolokia at {self.url} (HTTP {status})")
        if 300 <= status < 400:
            return JolokiaError(Reason.NOT_JOLOKIA, f"{self.url} redirects (HTTP {status})")
        return JolokiaError(Reason.HTTP_ERROR, f"HTTP {status}")


def _retry_after(header: str) -> float:
    if header.strip().isdecimal():
        return float(header.strip())
    try:
        return email.utils.parsedate_to_datetime(header).timestamp() - time.time()
    except (ValueError, OverflowError):
        return _DEFAULT_RETRY_AFTER


def _transport_error(error: Exception) -> JolokiaError:
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        cause = getattr(error.certificate_error, "verify_message", "it does not verify")
        return JolokiaError(Reason.TLS, f"the certificate is not accepted: {cause}")
    inner = error.os_error if isinstance(error, aiohttp.ClientConnectorError) else error.__cause__
    for candidate in (inner, error):
        if isinstance(candidate, ssl.SSLError):
            return JolokiaError(Reason.TLS, f"TLS failed: {getattr(candidate, 'reason', None)}")
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return JolokiaError(Reason.DNS, f"cannot resolve {error.host}")
    if isinstance(error, TimeoutError):
        return JolokiaError(Reason.TIMEOUT, "no answer in time")
    if isinstance(inner, ConnectionRefusedError):
        return JolokiaError(Reason.CONNECTION_REFUSED, "nothing listens on that port")
    if isinstance(error, aiohttp.ClientPayloadError):
        return JolokiaError(Reason.CONNECTION_FAILED, "the reply was cut short")
    if isinstance(error, aiohttp.ClientResponseError):
        return JolokiaError(Reason.NOT_JOLOKIA, "that port does not speak HTTP")
    number = getattr(error, "errno", None)
    return JolokiaError(
        Reason.CONNECTION_FAILED, os.strerror(number) if number else "the connection was closed"
    )
