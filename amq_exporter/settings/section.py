"""The base of every part of a configuration file."""

import difflib
from collections.abc import Iterable

from pydantic import BaseModel, ConfigDict, model_validator


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """A message that suggests the nearest known name."""
    known = list(known)
    # In a flow mapping, `password:secret` without its space is one key.
    name = name.partition(":")[0].partition("=")[0]
    if nearest := difflib.get_close_matches(name, known, 1):
        return f"unknown {kind} {name!r}; did you mean {nearest[0]!r}?"
    return f"unknown {kind} {name!r}; expected one of: {', '.join(known)}"


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        for key in given:
            if key not in cls.model_fields:
                raise ValueError(unknown("key", str(key), cls.model_fields))
        # A key with nothing after it counts as not given.
        return {key: value for key, value in given.items() if value is not None}
