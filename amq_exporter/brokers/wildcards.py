"""Which destinations a consumer's wildcard, or its list of several, covers."""

from itertools import takewhile

# `>` is Classic's and `#` is Artemis's. Both stand for any number of words, even none.
_ANY_WORDS = (">", "#")
_MARKS = {"*", *_ANY_WORDS}


def is_wildcard(name: str) -> bool:
    return "," in name or not _MARKS.isdisjoint(name.split("."))


def prefixes(wildcard: str) -> list[str]:
    """Every name that it covers begins with one of these."""
    parts = (part.split(".") for part in wildcard.split(","))
    return [".".join(takewhile(lambda word: word not in _MARKS, words)) for words in parts]


def covers(wildcard: str, name: str) -> bool:
    return any(_matches(part.split("."), name.split(".")) for part in wildcard.split(","))


def _matches(pattern: list[str], words: list[str]) -> bool:
    # How many of the words the pattern so far can stand for.
    used = {0}
    for part in pattern:
        if part in _ANY_WORDS:
            used = set(range(min(used), len(words) + 1))
        elif not (used := {n + 1 for n in used if n < len(words) and part in ("*", words[n])}):
            return False
    return len(words) in used
