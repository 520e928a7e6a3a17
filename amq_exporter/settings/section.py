"""The base of every part of a configuration file.

`make generate` copies the comment above each field into docs/settings.md.
"""

import difflib
from collections.abc import Iterable
from typing import ClassVar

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
    # Keys that users may well try here and that cannot be honoured, with what to do instead.
    unsupported: ClassVar[dict[str, str]] = {}

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        before = None
        for key, value in given.items():
            if key in cls.unsupported:
                raise ValueError(f"{key} is not supported here; {cls.unsupported[key]}")
            if key not in cls.model_fields:
                if before == "password" and value is None:
                    # In a flow mapping, a comma makes a key of the rest of the password.
                    raise ValueError("unknown key after password; quote a password with a comma")
                raise ValueError(unknown("key", str(key), cls.model_fields))
            before = key
        # A key with nothing after it counts as not given.
        return {key: value for key, value in given.items() if value is not None}
