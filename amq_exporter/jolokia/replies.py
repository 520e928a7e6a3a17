"""From a reply's bytes to its items."""

import codecs
import contextlib
import json
import re
from typing import Any

import msgspec

from amq_exporter.jolokia.errors import JolokiaError, Reason

# The zeros lift the agent's own limits, which would cut replies without saying so.
COMPLETE_REPLIES = {
    "ignoreErrors": "true",
    "maxCollectionSize": "0",
    "maxDepth": "0",
    "maxObjects": "0",
    "serializeLong": "number",
}

_PIECE_BYTES = 64 << 10
_JAVA_CLASS = re.compile(r"[a-z]+(\.[\w$]+)+(Exception|Error)", re.ASCII)
# The first two are sound, and are matched so that their second halves are not misread.
_ESCAPE = re.compile(
    rb"\\(?:\\|u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}"
    rb"|u00[01](?P<control>[:-?])|u(?P<surrogate>[dD][89a-fA-F][0-9a-fA-F]{2}))"
)


class Item(msgspec.Struct, gc=False):
    status: int
    value: Any = None
    error_type: Any = None
    error: Any = None

    @property
    def cause(self) -> str:
        """The status and the exception's class, without its message."""
        known = isinstance(self.error_type, str) and _JAVA_CLASS.fullmatch(self.error_type)
        return f"status {self.status}" + (f", {self.error_type}" if known else "")


_DECODER: msgspec.json.Decoder[list[Item] | Item] = msgspec.json.Decoder(list[Item] | Item)


def decode(body: bytes | bytearray, expected: int) -> list[Item]:
    if not re.match(rb"\s*[\[{]", body):
        raise JolokiaError(Reason.NOT_JOLOKIA, "the reply is a web page or other text, not JSON")
    try:
        reply = _parse(body)
    except msgspec.ValidationError:
        raise JolokiaError(Reason.NOT_JOLOKIA, "the reply is JSON, but not Jolokia's") from None
    except RecursionError:
        raise JolokiaError(Reason.INVALID_REPLY, "the reply is nested too deeply") from None
    except ValueError:
        raise JolokiaError(Reason.INVALID_REPLY, "the reply is not valid JSON") from None
    if isinstance(reply, Item):
        raise _refusal(reply)
    if len(reply) != expected:
        raise JolokiaError(Reason.INVALID_REPLY, f"{len(reply)} answers to {expected} requests")
    return reply


def _parse(body: bytes | bytearray) -> list[Item] | Item:
    with contextlib.suppress(msgspec.DecodeError, UnicodeDecodeError):
        return _DECODER.decode(body)
    # One odd name or NaN must not cost the whole reply.
    repaired = _as_utf8(body)
    _repair_escapes(repaired)
    with contextlib.suppress(msgspec.DecodeError):
        return _DECODER.decode(repaired)
    # The last resort, because text takes up to four times the room.
    text = repaired.decode()
    del repaired
    reply: list[Item] | Item = msgspec.convert(json.loads(text, strict=False), list[Item] | Item)
    return reply


def _as_utf8(body: bytes | bytearray) -> bytearray:
    pieces = (body[at : at + _PIECE_BYTES] for at in range(0, len(body), _PIECE_BYTES))
    copy = bytearray()
    for text in codecs.iterdecode(map(bytes, pieces), "utf-8", "replace"):
        copy += text.encode()
    return copy


def _repair_escapes(body: bytearray) -> None:
    for match in _ESCAPE.finditer(body):
        if match["control"]:
            # Jolokia 2.1 to 2.6 write the hex digits a to f of control characters as `:` to `?`.
            body[match.start("control")] += ord("a") - ord(":")
        elif match["surrogate"]:
            body[slice(*match.span("surrogate"))] = b"fffd"


def _refusal(item: Item) -> JolokiaError:
    """One object in place of an array: the agent refused the whole bulk."""
    if item.status != 403:
        return JolokiaError(Reason.INVALID_REPLY, f"Jolokia refused the request ({item.cause})")
    if "origin" in str(item.error).lower():
        return JolokiaError(Reason.ORIGIN_REFUSED, "Jolokia's policy refused the Origin header")
    return JolokiaError(Reason.FORBIDDEN, "Jolokia's policy refused this address or method")
