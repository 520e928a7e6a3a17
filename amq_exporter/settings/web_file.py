"""The file behind --web.config.file, with the keys of the Prometheus exporter toolkit."""

import contextlib
import re
import ssl
from functools import partial
from pathlib import Path
from typing import Annotated, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)

from amq_exporter.settings.errors import SettingsError, explain
from amq_exporter.settings.section import Section, unknown
from amq_exporter.settings.values import ReadableFile, home_expanded, one_or_many
from amq_exporter.settings.yaml_file import place_in, read_yaml

HEADERS = (
    "Content-Security-Policy",
    "Strict-Transport-Security",
    "X-Content-Type-Options",
    "X-Frame-Options",
    "X-XSS-Protection",
)
_BASE64 = "[./A-Za-z0-9]"
_BCRYPT = re.compile(rf"\$2[aby]\$(0[4-9]|[12][0-9]|3[01])\${_BASE64}{{21}}[.Oeu]{_BASE64}{{31}}")
_VERSIONS = {"TLS12": ssl.TLSVersion.TLSv1_2, "TLS13": ssl.TLSVersion.TLSv1_3}
_VERIFY_MODES = {
    "NoClientCert": ssl.CERT_NONE,
    "VerifyClientCertIfGiven": ssl.CERT_OPTIONAL,
    "RequireAndVerifyClientCert": ssl.CERT_REQUIRED,
}


def _bcrypt_hash(secret: SecretStr) -> SecretStr:
    hashed = secret.get_secret_value().strip()
    if not _BCRYPT.fullmatch(hashed):
        raise ValueError("not a bcrypt hash; make one with: htpasswd -nBC 10 USER")
    return SecretStr(hashed)


class ServerTls(Section):
    unsupported: ClassVar[dict[str, str]] = {
        "cert": "use cert_file",
        "key": "use key_file",
        "client_ca": "use client_ca_file",
        "cipher_suites": "remove it, or set min_version: TLS13",
        "curve_preferences": "remove it",
    }

    # The exporter's certificate.
    cert_file: ReadableFile
    # The certificate's key.
    key_file: ReadableFile
    # Whether clients need a certificate.
    client_auth_type: Literal[
        "NoClientCert", "VerifyClientCertIfGiven", "RequireAndVerifyClientCert"
    ] = "NoClientCert"
    # The CA that signed the clients' certificates.
    client_ca_file: ReadableFile | None = None
    # The names that a client's certificate may have. Other clients get 403.
    client_allowed_sans: Annotated[list[str], BeforeValidator(one_or_many)] = Field(
        default_factory=list
    )
    # The oldest version of TLS to accept.
    min_version: Literal["TLS12", "TLS13"] = "TLS12"
    # The newest version of TLS to accept.
    max_version: Literal["TLS12", "TLS13"] = "TLS13"
    # Whether the exporter's order of cipher suites wins over the client's.
    prefer_server_cipher_suites: bool = True

    def context(self) -> ssl.SSLContext:
        """Raises ValueError."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.minimum_version = _VERSIONS[self.min_version]
        context.maximum_version = _VERSIONS[self.max_version]
        context.verify_mode = _VERIFY_MODES[self.client_auth_type]
        if not self.prefer_server_cipher_suites:
            context.options &= ~ssl.OP_CIPHER_SERVER_PREFERENCE
        try:
            # The empty password stops OpenSSL from prompting for an encrypted key.
            context.load_cert_chain(self.cert_file, self.key_file, password="")
        except OSError:
            raise ValueError(
                "cert_file and key_file are not a PEM certificate and its unencrypted key"
            ) from None
        try:
            if self.client_ca_file:
                context.load_verify_locations(self.client_ca_file)
        except OSError:
            raise ValueError("client_ca_file holds no PEM certificate") from None
        return context

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.client_ca_file and self.client_auth_type == "NoClientCert":
            raise ValueError("client_ca_file needs client_auth_type: RequireAndVerifyClientCert")
        if not self.client_ca_file and self.client_auth_type != "NoClientCert":
            raise ValueError("client_auth_type needs client_ca_file")
        if self.client_allowed_sans and self.client_auth_type != "RequireAndVerifyClientCert":
            raise ValueError(
                "client_allowed_sans needs client_auth_type: RequireAndVerifyClientCert"
            )
        if self.min_version > self.max_version:
            raise ValueError("min_version is above max_version")
        self.context()
        return self


class ServerHttp(Section):
    # Only `false` is supported.
    http2: bool = False
    # Values for Content-Security-Policy, Strict-Transport-Security, X-Content-Type-Options,
    # X-Frame-Options and X-XSS-Protection. A policy that forbids the status page's inline script
    # stops that page from refreshing itself.
    headers: dict[str, Annotated[str, Field(pattern=r"^[ -~]*$")] | None] = Field(
        default_factory=dict
    )

    @field_validator("http2")
    @classmethod
    def _refuse_http2(cls, wanted: bool) -> bool:
        if wanted:
            raise ValueError("HTTP/2 is not supported; set it to false")
        return wanted

    @field_validator("headers")
    @classmethod
    def _check_headers(cls, headers: dict[str, str | None]) -> dict[str, str | None]:
        for name in headers.keys() - set(HEADERS):
            raise ValueError(unknown("header", name, HEADERS))
        return headers


class WebConfig(Section):
    unsupported: ClassVar[dict[str, str]] = {"rate_limit": "remove it"}

    tls_server_config: ServerTls | None = None
    http_server_config: ServerHttp = ServerHttp()
    # A bcrypt hash for each user, as `htpasswd -nBC 10 USER` prints it.
    basic_auth_users: dict[str, Annotated[SecretStr, AfterValidator(_bcrypt_hash)]] = Field(
        default_factory=dict
    )

    @property
    def requires_certificates(self) -> bool:
        tls = self.tls_server_config
        return tls is not None and tls.client_auth_type == "RequireAndVerifyClientCert"

    @property
    def identifies_clients(self) -> bool:
        return self.requires_certificates or bool(self.basic_auth_users)


def named_files(file: Path | None) -> list[Path]:
    """The file and the certificates that it names, valid or not: mending any one may be enough."""
    if not file:
        return []
    tls = None
    with contextlib.suppress(SettingsError):
        tls = read_yaml(file).get("tls_server_config")
    keys = ("cert_file", "key_file", "client_ca_file")
    names = map(tls.get, keys) if isinstance(tls, dict) else ()
    return [file, *(file.parent / home_expanded(name) for name in names if isinstance(name, str))]


def load_web_config(file: Path | None) -> WebConfig:
    if not file:
        return WebConfig()
    try:
        config = WebConfig.model_validate(read_yaml(file), context={"folder": file.parent})
    except ValidationError as error:
        raise explain(error, partial(place_in, file)) from None
    if config == WebConfig():
        raise SettingsError(f"{file}: sets nothing, so the port would be open to everyone")
    return config
