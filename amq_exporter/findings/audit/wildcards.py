"""Destination patterns of both flavours."""

from collections.abc import Iterable
from typing import NamedTuple


class Wildcards(NamedTuple):
    any_words: str
    single_word: str = "*"
    delimiter: str = "."


class _Branch(dict[str, "_Branch"]):
    """The words that can follow, and the pattern that ends here, if any."""

    pattern: str | None = None


class PatternTree:
    """Holds patterns word by word, so that a look-up does not try each of them."""

    def __init__(self, wildcards: Wildcards, patterns: Iterable[str]) -> None:
        self._wildcards = wildcards
        self._root = _Branch()
        for pattern in patterns:
            branch = self._root
            for word in pattern.split(wildcards.delimiter):
                branch = branch.setdefault(word, _Branch())
            branch.pattern = pattern

    def covering(self, narrow: str) -> list[str]:
        """The patterns that match every name that `narrow` does, the most specific first."""
        any_words, single_word, delimiter = self._wildcards
        words, found, seen = narrow.split(delimiter), [], set()
        # Each is a branch, and how many of the words have led to it.
        waiting = [(self._root, 0)]
        while waiting:
            branch, used = waiting.pop()
            if (id(branch), used) in seen:
                continue
            seen.add((id(branch), used))
            if any_words in branch:
                waiting += ((branch[any_words], n) for n in range(used, len(words) + 1))
            if used == len(words):
                found += [] if branch.pattern is None else [branch.pattern]
            elif words[used] != any_words:
                waiting += (
                    (branch[w], used + 1) for w in (words[used], single_word) if w in branch
                )
        return sorted(found, key=lambda p: (any_words in p, single_word in p, -len(p), p))
