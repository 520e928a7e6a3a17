"""From a reply's bytes to its items."""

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

_JAVA_CLASS = re.compile(r"[a-z]+(\.[\w$]+)+(Exception|Error)", re.ASCII)
_ESCAPE = re.compile(r"\\(?:u00([01])([:-?])|u([0-9a-fA-F]{4})|.)", re.DOTALL)
_SURROGATE = re.compile("[\ud800-\udfff]")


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
    try:
        return _DECODER.decode(body)
    except (msgspec.DecodeError, UnicodeDecodeError):
        # One odd name or NaN must not cost the whole reply.
        repaired = _ESCAPE.sub(_repair_escape, body.decode(errors="replace"))
        clean = json.dumps(json.loads(repaired, strict=False), ensure_ascii=False)
        reply: list[Item] | Item = msgspec.convert(
            json.loads(_SURROGATE.sub("\ufffd", clean)), list[Item] | Item
        )
        return reply


def _repair_escape(match: re.Match[str]) -> str:
    """Jolokia 2.1 to 2.6 write the hex digits a to f of control characters as `:` to `?`."""
    return f"\\u00{match[1]}{ord(match[2]) - ord('0'):x}" if match[1] else match[0]


def _refusal(item: Item) -> JolokiaError:
    """One object in place of an array: the agent refused the whole bulk."""
    if item.status != 403:
        return JolokiaError(Reason.INVALID_REPLY, f"Jolokia refused the request ({item.cause})")
    if "origin" in str(item.error).lower():
        return JolokiaError(Reason.ORIGIN_REFUSED, "Jolokia's policy refused the Origin header")
    return JolokiaError(Reason.FORBIDDEN, "Jolokia's policy refused this address or method")
