"""Attribute values. Whatever is not of the expected kind is unknown."""

import math
from collections.abc import Iterable

_LONG_MAX = 2**63 - 1


def count(value: object) -> int | None:
    """Negative numbers are sentinels or counts that a reset has broken."""
    return value if type(value) is int and 0 <= value <= _LONG_MAX else None


def number(value: object, per: float = 1) -> float | None:
    known = value if type(value) is float and 0 <= value < math.inf else count(value)
    return None if known is None else known / per


def flag(value: object) -> bool | None:
    return value if type(value) is bool else None


def text(value: object) -> str | None:
    return value if type(value) is str else None


def total(values: Iterable[object]) -> int | None:
    """The sum, if every part is known."""
    result = 0
    for value in values:
        known = count(value)
        if known is None:
            return None
        result += known
    return result
