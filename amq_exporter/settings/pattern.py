"""A user's regular expression, matched against whole names within a time limit."""

import functools
import itertools
import re
import time
from re import _parser  # type: ignore[attr-defined]
from typing import Any

import regex
import structlog

log = structlog.get_logger()

# Processor time that every name gets: ample for a pattern that does not backtrack.
_QUICK_SECONDS = 100e-6
_QUICK_SECONDS_PER_CHARACTER_PAIR = 20e-9
# A name that needs more gets one long try, until the pattern has used up its reserve.
_LONG_SECONDS = 0.1
_RESERVE_SECONDS = 1.0
_LONGEST_SHOWN = 200
_MOST_UNROLLED = 20_000
# To `regex`, braces that are no repeat can ask for a fuzzy match.
_LITERAL_BRACE = re.compile(r"(\\N\{|\\.)|\{(?!(?:\d+,?\d*|,\d*)\})", re.DOTALL)
_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{\d+|\S", re.DOTALL)


class Pattern:
    """The syntax is that of `re`. `regex` does the matching, because it has a timeout."""

    def __init__(self, text: str) -> None:
        re.compile(text)
        if _unrolled_size(text) > _MOST_UNROLLED + 2 * len(text):
            raise OverflowError
        # To `regex` alone, [[:alpha:]] has a POSIX class in it.
        plain = _LITERAL_BRACE.sub(lambda found: found[1] or r"\{", text).replace("[:", r"[\:")
        try:
            self._compiled = regex.compile(plain, regex.DOTALL)
        except regex.error as error:
            raise re.error(str(error), text) from None
        self.text = text
        # An ASCII name that matches holds, once in lower case, a text from each of these sets.
        self.required_texts = _required_texts(_parser.parse(text))
        self._reserve = _RESERVE_SECONDS
        self._has_complained = False

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pattern) and other.text == self.text

    def __hash__(self) -> int:
        return hash(self.text)

    def match(self, name: str) -> bool:
        """A name that cannot be decided in time does not match, and the first one is logged."""
        quick = _QUICK_SECONDS + _QUICK_SECONDS_PER_CHARACTER_PAIR * len(self.text) * len(name)
        answer = self._within(quick, name)
        if answer is None:
            began = time.thread_time()
            answer = self._within(_LONG_SECONDS if self._reserve > 0 else quick, name)
            self._reserve -= max(time.thread_time() - began - quick, 0)
        if answer is None and not self._has_complained:
            self._has_complained = True
            # The only level that check and audit show.
            log.critical(
                "pattern too slow; names that it cannot decide count as not matching",
                pattern=self.text,
                example=name[:_LONGEST_SHOWN],
                fix="Rewrite it without nested or overlapping repeats, such as (a+)+ or .*.*",
            )
        return bool(answer)

    def _within(self, seconds: float, name: str) -> bool | None:
        try:
            # The timeout counts every thread's time, so the others must wait for the GIL.
            return self._compiled.fullmatch(name, concurrent=False, timeout=seconds) is not None
        except TimeoutError:
            return None


# Brokers that repeat a pattern share its compiled form and its reserve.
compiled = functools.lru_cache(maxsize=4096)(Pattern)


def _required_texts(parsed: Any) -> list[frozenset[str]]:
    """One set for each run of plain characters, and one for each choice between alternatives."""
    required = []
    runs = itertools.groupby(parsed, lambda item: item[0] is _parser.LITERAL and item[1] < 128)
    for is_plain, items in runs:
        if is_plain:
            required.append(frozenset(["".join(chr(code) for _, code in items).lower()]))
            continue
        for kind, value in items:
            if kind is _parser.SUBPATTERN:
                required += _required_texts(value[-1])
            elif kind is _parser.BRANCH:
                longest = (max(_required_texts(each), key=shortest) for each in value[-1])
                required.append(frozenset().union(*longest))
    return required or [frozenset([""])]


def shortest(texts: frozenset[str]) -> int:
    return min(map(len, texts))


def _unrolled_size(text: str) -> int:
    """`regex` writes out the required turns of each repeat as it compiles, with no timeout."""
    open_groups, item = [0], 0
    for token in _TOKEN.findall(text):
        if token == "(":
            open_groups.append(0)
        elif token == "+" or (token[0] == "{" and token[1:]):
            open_groups[-1] += item * int(token[1:] or 1)
        else:
            item = open_groups.pop() if token == ")" and open_groups[1:] else 1
            open_groups[-1] += item
    return sum(open_groups)
