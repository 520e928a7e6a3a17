"""Access to the exporter's port: TLS, client certificates and basic auth, reloaded on change."""

import asyncio
import ipaddress
import ssl
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import structlog
from aiohttp import hdrs, web
from aiohttp.typedefs import Handler

from amq_exporter.file_threads import NO_ANSWER, read_in_thread
from amq_exporter.settings import SettingsError
from amq_exporter.settings.files import Stamp, stamp
from amq_exporter.settings.web_file import WebConfig, load_web_config, named_files
from amq_exporter.web.passwords import Passwords

log = structlog.get_logger()

OPEN_PATHS = ("/-/healthy", "/-/ready")
# How long a request waits for a check of the files, so that a dead mount cannot fail a scrape.
_FILE_WAIT = 0.5


class _CurrentContext(ssl.SSLContext):
    """Hands each new connection to the TLS context that is current.

    An SNI callback could swap the certificate, but not the versions or the client policy.
    """

    current: Callable[[], ssl.SSLContext]

    def wrap_bio(self, *arguments: Any, **options: Any) -> ssl.SSLObject:
        return self.current().wrap_bio(*arguments, **options)


class _Files(NamedTuple):
    """What was on disk at one moment."""

    watched: list[Path]
    stamp: Stamp
    content: tuple[WebConfig, ssl.SSLContext | None] | SettingsError


def _read_files(file: Path | None) -> _Files:
    # Stamped before they are read, so that a change in between is not missed.
    watched = named_files(file)
    before = stamp(watched)
    try:
        config = load_web_config(file)
        tls = config.tls_server_config
        return _Files(watched, before, (config, tls.context() if tls else None))
    except SettingsError as error:
        return _Files(watched, before, error)
    except ValueError as error:
        return _Files(watched, before, SettingsError(f"{file}: tls_server_config: {error}"))


class Gate:
    def __init__(self, file: Path | None, on_reload: Callable[[], None]) -> None:
        # False while the files on disk are refused and older settings are in force.
        self.current = True
        self._file = file
        self._on_reload = on_reload
        self._config = WebConfig()
        self._passwords = Passwords({})
        self._context: ssl.SSLContext | None = None
        self._following: asyncio.Task[None] | None = None
        self._wait_until = 0.0
        self._adopt(_read_files(file), starting=True)

    def identifies_clients(self) -> bool:
        return self._config.identifies_clients

    def listening_context(self) -> ssl.SSLContext | None:
        if not self._context:
            return None
        context = _CurrentContext(ssl.PROTOCOL_TLS_SERVER)
        context.current = self._context_in_force
        return context

    @web.middleware
    async def guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        await self.follow()
        if not self._certificate_allowed(request):
            raise web.HTTPForbidden(text="The certificate is not in client_allowed_sans.\n")
        authorization = request.headers.get(hdrs.AUTHORIZATION, "")
        if request.path not in OPEN_PATHS and not await self._passwords.admit(authorization):
            raise web.HTTPUnauthorized(
                headers={hdrs.WWW_AUTHENTICATE: 'Basic realm="amq-exporter", charset="UTF-8"'}
            )
        return await handler(request)

    async def finish_headers(self, request: web.Request, response: web.StreamResponse) -> None:
        for name, value in self._config.http_server_config.headers.items():
            if value:
                response.headers[name] = value
        connection = request.get_extra_info("ssl_object")
        if connection and connection.context is not self._context:
            # Scrapers keep a connection for ever; this makes them face the new certificates.
            response.force_close()
            response.headers[hdrs.CONNECTION] = "close"

    async def follow(self, force: bool = False) -> None:
        """Reads the files again if they have changed, with only a short wait for slow ones."""
        if not self._file:
            return
        if force:
            await self._wait_for_files()
        if not self._following or self._following.done():
            self._following = asyncio.create_task(self._follow(self._file, force))
            self._wait_until = asyncio.get_running_loop().time() + _FILE_WAIT
        await self._wait_for_files()

    async def _wait_for_files(self) -> None:
        left = self._wait_until - asyncio.get_running_loop().time()
        if self._following and left > 0:
            await asyncio.wait([self._following], timeout=left)

    async def _follow(self, file: Path, force: bool) -> None:
        reading = read_in_thread(file, self, partial(self._read_if_changed, force))
        if hung := await reading.hangs():
            self._refuse(f"{file} or a file that it names: {NO_ANSWER}")
        if files := await reading.result_however_late():
            self._reload(files)
        elif hung:
            await self._follow(file, force=True)

    def _read_if_changed(self, force: bool) -> _Files | None:
        changed = force or stamp(self._watched) != self._stamp
        return _read_files(self._file) if changed else None

    def _reload(self, files: _Files) -> None:
        try:
            self._adopt(files)
        except SettingsError as error:
            self._refuse(str(error))
        else:
            self.current = True
            log.info("web configuration reloaded")
            self._on_reload()

    def _refuse(self, detail: str) -> None:
        self.current = False
        log.error("web configuration refused; keeping the old one", detail=detail)
        self._on_reload()

    def _adopt(self, files: _Files, starting: bool = False) -> None:
        self._watched, self._stamp = files.watched, files.stamp
        if isinstance(files.content, SettingsError):
            raise files.content
        config, context = files.content
        if not starting:
            self._check_protection(config)
        self._context = context
        if config.basic_auth_users != self._config.basic_auth_users:
            self._passwords = Passwords(config.basic_auth_users)
        self._config = config

    def _check_protection(self, config: WebConfig) -> None:
        """A file that is caught half-written must not open the port to everyone."""
        for key, before, after in zip(
            ("tls_server_config", "client_auth_type", "basic_auth_users"),
            _protection(self._config),
            _protection(config),
            strict=True,
        ):
            if before and not after:
                raise SettingsError(f"{self._file}: {key}: switching it off takes a restart")
        if config.tls_server_config and not self._context:
            raise SettingsError(f"{self._file}: tls_server_config: switching it on takes a restart")

    def _context_in_force(self) -> ssl.SSLContext:
        assert self._context  # TLS is never switched off.
        return self._context

    def _certificate_allowed(self, request: web.Request) -> bool:
        tls = self._config.tls_server_config
        if not tls or not tls.client_allowed_sans:
            return True
        names = (request.get_extra_info("peercert") or {}).get("subjectAltName", ())
        return any(
            (str(ipaddress.ip_address(name)) if kind == "IP Address" else name)
            in tls.client_allowed_sans
            for kind, name in names
        )


def _protection(config: WebConfig) -> tuple[bool, bool, bool]:
    return (
        bool(config.tls_server_config),
        config.requires_certificates,
        bool(config.basic_auth_users),
    )
