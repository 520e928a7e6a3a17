"""Who may use our own port: TLS, client certificates and basic auth, following their files."""

import ipaddress
import ssl
from collections.abc import Callable
from pathlib import Path
from typing import Any

import structlog
from aiohttp import hdrs, web
from aiohttp.typedefs import Handler

from amq_exporter.settings import SettingsError
from amq_exporter.settings.files import stamp
from amq_exporter.settings.web_file import WebConfig, load_web_config, named_files
from amq_exporter.web.passwords import Passwords

log = structlog.get_logger()

OPEN_PATHS = ("/-/healthy", "/-/ready")


class _CurrentContext(ssl.SSLContext):
    """Hands each new connection to the context of the moment.

    An SNI callback could swap the certificate, but not the versions or the client policy.
    """

    current: Callable[[], ssl.SSLContext]

    def wrap_bio(self, *arguments: Any, **options: Any) -> ssl.SSLObject:
        return self.current().wrap_bio(*arguments, **options)


class Gate:
    def __init__(self, file: Path | None, on_reload: Callable[[], None]) -> None:
        # False while the files on disk are refused and older settings are in force.
        self.current = True
        self._file = file
        self._on_reload = on_reload
        self._config = WebConfig()
        self._passwords = Passwords({})
        self._context: ssl.SSLContext | None = None
        self._load(starting=True)
        if file and not any(_protection(self._config)):
            log.warning("the web configuration sets neither TLS nor users", file=str(file))

    def listening_context(self) -> ssl.SSLContext | None:
        if not self._context:
            return None
        context = _CurrentContext(ssl.PROTOCOL_TLS_SERVER)
        context.current = self._fresh_context
        return context

    @web.middleware
    async def guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        self.refresh()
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

    def refresh(self, force: bool = False) -> None:
        """Read the files again if they have changed. Bad ones leave the old settings in force."""
        changed = force or stamp(self._watched) != self._stamp
        if not self._file or not changed:
            return
        try:
            self._load()
        except SettingsError as error:
            self.current = False
            log.error("web configuration refused; keeping the old one", detail=str(error))
        else:
            self.current = True
            log.info("web configuration reloaded")
        self._on_reload()

    def _load(self, starting: bool = False) -> None:
        # Stamped before they are read, so that a change in between is not missed.
        self._watched = named_files(self._file)
        self._stamp = stamp(self._watched)
        config = load_web_config(self._file)
        if not starting:
            self._check_protection(config)
        tls = config.tls_server_config
        try:
            self._context = tls.context() if tls else None
        except ValueError as error:
            raise SettingsError(f"{self._file}: tls_server_config: {error}") from None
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

    def _fresh_context(self) -> ssl.SSLContext:
        self.refresh()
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
    tls = config.tls_server_config
    certificates = tls is not None and tls.client_auth_type == "RequireAndVerifyClientCert"
    return tls is not None, certificates, bool(config.basic_auth_users)
