"""Matches a user's pattern at a bounded cost, for one name and for all names together."""

import functools
import re
import time
from collections.abc import Callable

import regex
import structlog

log = structlog.get_logger()

# Processor time that every name gets: ample for a pattern that does not backtrack.
_QUICK_SECONDS = 50e-6
_QUICK_SECONDS_PER_CHARACTER_PAIR = 20e-9
# A name that needs more gets one long try, paid from a reserve that refills by the clock.
_LONG_SECONDS = 0.1
_RESERVE_SECONDS = 1.0
_REFILL_SHARE = 0.01
_WORTH_REMEMBERING_SECONDS = 20e-6
_MOST_NAMES = 100_000
_COMPLAINT_INTERVAL = 60
_LONGEST_SHOWN = 200
_MOST_UNROLLED = 20_000
# To `regex`, braces that are no repeat can ask for a fuzzy match.
_LITERAL_BRACE = re.compile(r"(\\N\{|\\.)|\{(?!(?:\d+,?\d*|,\d*)\})", re.DOTALL)
_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{\d+|\S", re.DOTALL)


def _with_timeouts(expression: re.Pattern[str]) -> regex.Pattern[str]:
    """Unlike `re`, `regex` can give a match up."""
    text = expression.pattern
    if _unrolled_size(text) > _MOST_UNROLLED + 2 * len(text):
        raise OverflowError
    # To `regex` alone, [[:alpha:]] has a POSIX class in it.
    plain = _LITERAL_BRACE.sub(lambda found: found[1] or r"\{", text).replace("[:", r"[\:")
    try:
        return regex.compile(plain, regex.DOTALL if expression.flags & re.DOTALL else 0)
    except regex.error as error:
        raise re.error(str(error), text) from None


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


class BoundedPattern:
    """Threads share it without a lock: a race costs at most a repeated try."""

    def __init__(
        self, expression: re.Pattern[str], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._text = expression.pattern
        self._compiled = _with_timeouts(expression)
        self._seconds_per_character = _QUICK_SECONDS_PER_CHARACTER_PAIR * len(self._text)
        self._clock = clock
        self._reserve = _RESERVE_SECONDS
        self._refilled_at = self._complain_at = clock()
        # Names that were not quick: those that wait for their long try, and the others' results.
        self._waiting: set[str] = set()
        self._tried: dict[str, bool | None] = {}

    def match(self, name: str) -> bool:
        """Whether the whole name matches. If that cannot be decided in time: no, and it logs."""
        if name in self._tried:
            answer = self._tried.get(name)
        elif name in self._waiting or (answer := self._quick_try(name)) is None:
            answer = self._long_try(name)
        if answer is None:
            self._complain(name)
        return bool(answer)

    def _quick_try(self, name: str) -> bool | None:
        seconds = _QUICK_SECONDS + self._seconds_per_character * len(name)
        started = time.perf_counter()
        answer = self._within(seconds, name)
        if answer is None:
            # The timeout counts every thread's time, so another thread can spoil so short a try.
            answer = self._within(seconds, name)
        if answer is not None and time.perf_counter() - started > _WORTH_REMEMBERING_SECONDS:
            self._make_room()
            self._tried[name] = answer
        return answer

    def _long_try(self, name: str) -> bool | None:
        self._make_room()
        now = self._clock()
        refill = (now - self._refilled_at) * _REFILL_SHARE
        self._reserve, self._refilled_at = min(self._reserve + refill, _RESERVE_SECONDS), now
        if self._reserve <= 0:
            self._waiting.add(name)
            return None
        started = time.thread_time()
        answer = self._tried[name] = self._within(_LONG_SECONDS, name)
        self._reserve -= time.thread_time() - started
        self._waiting.discard(name)
        return answer

    def _make_room(self) -> None:
        if len(self._waiting) + len(self._tried) > _MOST_NAMES:
            self._waiting.clear()
            self._tried.clear()

    def _within(self, seconds: float, name: str) -> bool | None:
        try:
            # Keeping the GIL keeps other Python threads from using up the time.
            return self._compiled.fullmatch(name, concurrent=False, timeout=seconds) is not None
        except TimeoutError:
            return None

    def _complain(self, name: str) -> None:
        if (now := self._clock()) >= self._complain_at:
            self._complain_at = now + _COMPLAINT_INTERVAL
            # The only level that check and audit show.
            log.critical(
                "pattern too slow; names that it cannot decide count as not matching",
                pattern=self._text,
                example=name[:_LONGEST_SHOWN],
                fix="Rewrite it without nested or overlapping repeats, such as (a+)+ or .*.*",
            )


@functools.lru_cache(maxsize=4096)
def bounded(expression: re.Pattern[str]) -> BoundedPattern:
    """Brokers that repeat a pattern share its reserve."""
    return BoundedPattern(expression)
