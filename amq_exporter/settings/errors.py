"""Messages that name the place, the key and the cause, and never the value."""

from collections.abc import Callable
from typing import NamedTuple

from pydantic import ValidationError

Key = tuple[str | int, ...]

_PLAIN_WORDS = {
    "model_type": "must be a mapping of keys to values",
    "dict_type": "must be a mapping of keys to values",
    "missing": "is required",
}
# An alias repeats its mistakes wherever it is used.
_MOST_PROBLEMS = 50


class SettingsError(Exception):
    pass


class Place(NamedTuple):
    # A file, a flag or a variable.
    source: str
    key: Key = ()
    line: int | None = None

    def has(self, problem: str) -> str:
        text = ": ".join(filter(None, [self.source, _key_text(self.key), problem]))
        return f"{text} (line {self.line})" if self.line else text


def _key_text(key: Key) -> str:
    parts = (
        f"[{part}]" if isinstance(part, int) else f".{part}" for part in key if part != "[key]"
    )
    return "".join(parts).lstrip(".")


def explain(error: ValidationError, place_of: Callable[[Key], Place]) -> SettingsError:
    lines = []
    for problem in error.errors(include_input=False, include_url=False)[:_MOST_PROBLEMS]:
        cause = _PLAIN_WORDS.get(problem["type"], problem["msg"].removeprefix("Value error, "))
        lines.append(place_of(problem["loc"]).has(cause))
    if more := error.error_count() - len(lines):
        lines.append(f"and {more:,} more")
    return SettingsError("\n".join(lines))
