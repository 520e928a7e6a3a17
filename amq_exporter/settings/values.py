"""Values as people type them."""

import ipaddress
import os.path
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ByteSize,
    Field,
    PlainValidator,
    ValidationInfo,
)
from yarl import URL

from amq_exporter.settings.files import read_password
from amq_exporter.settings.pattern import Pattern, compiled
from amq_exporter.settings.yaml_file import CURLY_QUOTES

DEFAULT_BROKER_PORT = 8161
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_DURATION_PART = r"(\d+(?:\.\d+)?)\s*(ms|s|m|h|d)\s*"
_SIZE = re.compile(r"[0-9]{1,18}(\.[0-9]+)?\s*([kmg]i?b|b)?", re.IGNORECASE)
_ESCAPE_CLASS_OR_REPEAT = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{\d*,\d*\}")
_HOST = re.compile(r"[\w.*-]+|[0-9a-f:.]+(%\w+)?")


def parse_duration(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = value.strip().lower()
    if re.fullmatch(f"({_DURATION_PART})+", text):
        return sum(float(n) * _SECONDS[unit] for n, unit in re.findall(_DURATION_PART, text))
    try:
        return float(text)
    except ValueError:
        raise ValueError("not a duration; write it like 10, 10s or 1m30s") from None


def _whole_size(value: object) -> object:
    """pydantic would read the start of `1,000` or `1e9` and drop the rest."""
    if isinstance(value, str) and not _SIZE.fullmatch(value.strip()):
        raise ValueError("not a size; write it like 1048576, 1MB or 1MiB")
    return value


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def host_and_port(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


@dataclass(frozen=True)
class BrokerUrl:
    scheme: str
    host: str
    port: int
    path: str = ""
    username: str | None = None

    @property
    def address(self) -> str:
        return host_and_port(self.host, self.port)

    @property
    def is_numeric(self) -> bool:
        """Whether the host is an IPv4 address, or a pattern for some."""
        return re.fullmatch(r"[0-9*]+(\.[0-9*]+){3}", self.host) is not None

    @property
    def root(self) -> str:
        return f"{self.scheme}://{self.address}"

    def __str__(self) -> str:
        return self.root + self.path


def parse_url_pattern(value: object) -> BrokerUrl:
    """A broker URL whose host may hold `*`. Errors never quote it: it may hold a password."""
    if isinstance(value, BrokerUrl):
        return value
    text = str(value).strip()
    scheme, _, rest = text.partition("://") if "://" in text else ("", "", text)
    if ":" in rest.rpartition("@")[0]:
        raise ValueError("a URL may not hold a password; use password_file or the variables")
    if scheme.lower() not in ("", "http", "https"):
        raise ValueError("must be the http or https address of the broker's web console")
    try:
        url = URL(f"{scheme or 'http'}://{rest}")
        host, port = url.raw_host, url.port if scheme else url.explicit_port
    except (ValueError, IndexError):
        host = port = None
    mistyped = host in ("http", "https") or port == 0
    if not isinstance(value, str) or not host or not _HOST.fullmatch(host) or mistyped:
        raise ValueError("not a URL; write it like host:8161, [::1]:8161 or https://host/path")
    if (
        re.fullmatch(r"[\d.]+|.*:.*", host)
        and re.fullmatch(r"/\d{1,3}(:\d+)?", url.raw_path)
        and not url.explicit_port
    ):
        raise ValueError("is a CIDR range, which is not supported; write it like 10.0.*.*:8161")
    return BrokerUrl(
        url.scheme, host, port or DEFAULT_BROKER_PORT, url.raw_path.rstrip("/"), url.user
    )


def parse_url(value: object) -> BrokerUrl:
    url = parse_url_pattern(value)
    if "*" in url.host:
        raise ValueError("a broker's host name cannot hold a wildcard")
    return url


@dataclass(frozen=True)
class ListenAddress:
    host: str  # Empty for every interface.
    port: int

    def __str__(self) -> str:
        return host_and_port(self.host, self.port)


def _parse_listen_address(value: object) -> ListenAddress:
    if isinstance(value, ListenAddress):
        return value
    found = re.fullmatch(r"(?:(?:\[([^\]]+)\]|([\w.-]*)):)?([0-9]{1,5})", str(value).strip())
    if not found or int(found[3]) > 65535:
        raise ValueError("not an address; write it like :19161, 127.0.0.1:19161 or [::1]:19161")
    return ListenAddress(found[1] or found[2] or "", int(found[3]))


Patterns = tuple[Pattern, ...]


def one_or_many(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _mistake_in(text: str) -> str | None:
    """Each of these is a valid regular expression, which would silently match nothing."""
    if {"#", ">"} & set(text.replace("\\.", ".").split(".")) or text.startswith("*"):
        return "is a broker's wildcard; write a regular expression (.*)"
    if text.startswith(CURLY_QUOTES):
        return "is in curly quotes; use straight ones"
    if "," in _ESCAPE_CLASS_OR_REPEAT.sub("", text):
        return "holds a comma; give a list such as [a, b], or write \\, if the name has one"
    return None


def parse_patterns(value: object) -> Patterns:
    if isinstance(value, tuple):
        return value
    texts = one_or_many(value)
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        raise ValueError("must be a regular expression or a list of them")
    for text in texts:
        if mistake := _mistake_in(text):
            raise ValueError(f"{text!r} {mistake}")
    try:
        return tuple(map(compiled, texts))
    except re.error as error:
        raise ValueError(f"{error.pattern!r} is not a regular expression: {error.msg}") from None
    except (OverflowError, RecursionError):
        raise ValueError("the regular expression is too large") from None


def home_expanded(path: Path | str) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 - Path's raises for an unknown user


def _beside_config_file(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    return folder / home_expanded(path)


def _readable(path: Path) -> Path:
    try:
        path.open("rb").close()
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from None
    return path


def _holds_password(path: Path) -> Path:
    read_password(path)
    return path


def _without_line_end(value: object) -> object:
    """Secrets made with `echo` and YAML blocks end in one."""
    return value.rstrip("\r\n") if isinstance(value, str) else value


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


AnyCase = BeforeValidator(_lower)
OneLine = BeforeValidator(_without_line_end)
Duration = Annotated[float, BeforeValidator(parse_duration), Field(ge=0, allow_inf_nan=False)]
Size = Annotated[ByteSize, BeforeValidator(_whole_size)]
Url = Annotated[BrokerUrl, PlainValidator(parse_url)]
UrlPattern = Annotated[BrokerUrl, PlainValidator(parse_url_pattern)]
Listen = Annotated[ListenAddress, PlainValidator(_parse_listen_address)]
NamePatterns = Annotated[Patterns, PlainValidator(parse_patterns)]
ConfigPath = Annotated[Path, AfterValidator(_beside_config_file)]
ReadableFile = Annotated[ConfigPath, AfterValidator(_readable)]
PasswordFile = Annotated[ConfigPath, AfterValidator(_holds_password)]
