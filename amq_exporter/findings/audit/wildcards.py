"""Destination patterns of both flavours."""

from typing import NamedTuple


class Wildcards(NamedTuple):
    any_words: str
    single_word: str = "*"
    delimiter: str = "."

    def covers(self, wide: str, narrow: str) -> bool:
        """Whether `wide` matches every name that `narrow` does."""
        words = narrow.split(self.delimiter)
        # How many of the words the pattern so far can have consumed.
        reached = {0}
        for part in wide.split(self.delimiter):
            if part == self.any_words:
                reached = set(range(min(reached), len(words) + 1))
            else:
                reached = {
                    n + 1 for n in reached if n < len(words) and self._matches(part, words[n])
                }
            if not reached:
                return False
        return len(words) in reached

    def closeness(self, pattern: str) -> tuple[bool, bool, int]:
        """Sorts the patterns that match a name, the most specific first."""
        return self.any_words in pattern, self.single_word in pattern, -len(pattern)

    def _matches(self, part: str, word: str) -> bool:
        return part == word or (part == self.single_word and word != self.any_words)
