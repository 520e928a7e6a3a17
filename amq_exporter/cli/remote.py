"""`--exporter`: asks a running exporter, which has the history, instead of the broker."""

import argparse
import base64
import os
import ssl
from dataclasses import dataclass, field, replace
from http import HTTPStatus

import aiohttp
import msgspec
from pydantic import ValidationError
from yarl import URL

from amq_exporter.cli.options import CONFIG_FILE, OPTIONS
from amq_exporter.settings.files import read_password
from amq_exporter.settings.model import Tls, Web
from amq_exporter.settings.values import BrokerUrl, home_expanded, parse_url
from amq_exporter.status import NoStatusError
from amq_exporter.status.model import Query, Status

# Generous, because a busy exporter may make a reply wait for its turn.
_TIMEOUT_SECONDS = 30
_FILES = {
    "password_file": "file with the password of the user in that URL",
    "ca_file": "CA that signed the exporter's certificate",
    "cert_file": "client certificate for the exporter",
    "key_file": "that certificate's key",
}
_ADVICE = {
    HTTPStatus.UNAUTHORIZED: "give its login as --exporter=USER@HOST and --exporter.password-file",
    HTTPStatus.FORBIDDEN: "check --exporter.cert-file against its client_allowed_sans",
    HTTPStatus.NOT_FOUND: "give the address of its status page, or upgrade it",
}


@dataclass(frozen=True)
class Exporter:
    url: str
    tls: ssl.SSLContext | bool
    headers: dict[str, str] = field(repr=False)

    async def ask(self, query: Query) -> Status:
        try:
            status = msgspec.json.decode(await self._get(query), type=Status)
        except msgspec.DecodeError:
            raise self._error("its answer is not a status that this version can read") from None
        if not status.brokers:
            raise self._error("it has no broker configured, and none has been probed lately")
        return status

    async def _get(self, query: Query) -> bytes:
        timeout = aiohttp.ClientTimeout(total=_TIMEOUT_SECONDS)
        url = URL(f"{self.url}/api/status", encoded=True).with_query(query.parameters())
        try:
            async with (
                aiohttp.ClientSession(timeout=timeout, headers=self.headers) as session,
                session.get(url, ssl=self.tls, allow_redirects=False) as reply,
            ):
                if reply.status == HTTPStatus.OK:
                    return await reply.read()
                advice = {int(code): f"; {text}" for code, text in _ADVICE.items()}
                raise self._error(f"it answers HTTP {reply.status}{advice.get(reply.status, '')}")
        except TimeoutError:
            raise self._error(f"no answer within {_TIMEOUT_SECONDS} s") from None
        except aiohttp.ClientError as error:
            raise self._error(_cause(error)) from None

    def _error(self, cause: str) -> NoStatusError:
        return NoStatusError(f"no status from the exporter at {self.url}: {cause}")


def _cause(error: aiohttp.ClientError) -> str:
    """The error's own text can quote the request, and with it the login."""
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return "its certificate is not trusted; check its name, and give --exporter.ca-file"
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return "the host name does not resolve"
    if isinstance(error, aiohttp.ClientConnectorError) and not isinstance(
        error, aiohttp.ClientSSLError
    ):
        return os.strerror(error.errno).lower() if error.errno else "cannot connect"
    return "the connection failed; check whether it wants http, https or a client certificate"


def add_exporter_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--exporter",
        metavar="URL",
        help="ask this running exporter, which has the history, instead of the broker",
    )
    for key, text in _FILES.items():
        parser.add_argument(
            _flag(key), dest=f"exporter_{key}", type=home_expanded, metavar="FILE", help=text
        )


def _flag(key: str) -> str:
    return f"--exporter.{key.replace('_', '-')}"


def _url(parser: argparse.ArgumentParser, text: str, needs_tls: bool) -> BrokerUrl:
    try:
        url = parse_url(text)
    except ValueError:
        parser.error(
            "--exporter: write it like host:19161 or https://USER@host/path, with no password"
        )
    if "://" not in text and f":{url.port}" not in text:
        url = replace(url, port=Web().listen_address.port)
    if needs_tls and "://" in text and url.scheme != "https":
        parser.error("--exporter: a CA or a certificate takes an https URL")
    return replace(url, scheme="https") if needs_tls else url


def chosen_exporter(
    parser: argparse.ArgumentParser, flags: argparse.Namespace, *only_for_brokers: str
) -> Exporter | None:
    """The exporter that `--exporter` names, if any. The broker's login is never sent to it."""
    files = {key: path for key in _FILES if (path := getattr(flags, f"exporter_{key}"))}
    if flags.exporter is None:
        if files:
            parser.error(f"{_flag(next(iter(files)))} needs --exporter")
        return None
    options = (CONFIG_FILE, *OPTIONS)
    unusable = [each.name for each in options if getattr(flags, each.field, None) is not None]
    unusable += [name for name in only_for_brokers if getattr(flags, name)]
    if unusable:
        parser.error(f"--{unusable[0]} has no effect with --exporter, whose own settings apply")
    password_file, headers = files.pop("password_file", None), {}
    url = _url(parser, flags.exporter, needs_tls=bool(files))
    if bool(password_file) != bool(url.username):
        parser.error("a login takes both --exporter=USER@HOST and --exporter.password-file")
    try:
        if password_file:
            login = f"{url.username}:{read_password(password_file)}".encode()
            headers["Authorization"] = f"Basic {base64.b64encode(login).decode()}"
        tls = Tls.model_validate({key: path.absolute() for key, path in files.items()})
    except ValidationError as error:
        parser.error(f"--exporter: {error.errors()[0]['msg'].removeprefix('Value error, ')}")
    except ValueError as error:
        parser.error(f"--exporter.password-file: {error}")
    return Exporter(str(url), tls.context() if url.scheme == "https" else True, headers)
