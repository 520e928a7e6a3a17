"""Which destinations a consumer's wildcard, or its list of several, covers."""

import functools
import re
from collections.abc import Callable

# `>` is Classic's and `#` is Artemis's. Both stand for any number of words, even none.
_ANY_WORDS = (">", "#")


def is_wildcard(name: str) -> bool:
    return "," in name or not {"*", *_ANY_WORDS}.isdisjoint(name.split("."))


@functools.lru_cache(maxsize=1000)
def covers(wildcard: str) -> Callable[[str], bool]:
    alternatives = "|".join("".join(map(_word, part.split("."))) for part in wildcard.split(","))
    pattern = re.compile(alternatives, re.DOTALL)
    # A client chooses the wildcard, and many `#` in it could take long.
    is_simple = all(part.count("#") + part.count(">") < 3 for part in wildcard.split(","))
    return lambda name: is_simple and pattern.fullmatch(f"{name}.") is not None


def _word(word: str) -> str:
    if word in _ANY_WORDS:
        return r"(?:.*\.)?"
    return r"[^.]*\." if word == "*" else re.escape(word) + r"\."
