"""Phrases with one number in them, which notifications, `check` and the status page all quote."""

import functools
import math

from msgspec.structs import replace

from amq_exporter.snapshot import Fact


def titled(fact: Fact) -> Fact:
    return replace(fact, in_title=True)


def of_client(fact: Fact) -> Fact:
    return replace(fact, names_client=True)


@functools.lru_cache(maxsize=2000)
def shared(fact: Fact) -> Fact:
    """Returns one object for equal facts, to save memory when thousands of queues fail alike."""
    return fact


def _rounded(before: str, number: float, unit: str, after: str) -> Fact:
    """Rounds to a tenth below ten, and otherwise to a whole number."""
    number = round(number, 1) if number < 9.95 else round(number)
    return Fact(before, number, int(number % 1 != 0), unit + after if after else unit)


def lasted(before: str, seconds: float, after: str = "") -> Fact:
    if seconds < 120:
        return _rounded(before, round(seconds), " s", after)
    if seconds < 7200:
        return _rounded(before, round(seconds / 60), " min", after)
    if seconds < 172_800:
        return _rounded(before, seconds / 3600, " h", after)
    return _rounded(before, seconds / 86400, " days", after)


def counted(before: str, number: float, noun: str = "message", after: str = "") -> Fact:
    whole = math.ceil(round(number, 3))
    return _rounded(before, whole, f" {noun}{'' if whole == 1 else 's'}", after)


def share(ratio: float, after: str) -> Fact:
    return _rounded("", round(100 * ratio) or 100 * ratio, "%", after)


def rate(before: str, per_second: float, after: str = "") -> Fact:
    if per_second >= 0.95 or not per_second:
        return _rounded(before, per_second, " a second", after)
    if per_second * 60 >= 0.95:
        return _rounded(before, per_second * 60, " a minute", after)
    return _rounded(before, per_second * 3600, " an hour", after)


def sized(before: str, amount: float, after: str = "") -> Fact:
    power = min(int(math.log(max(amount, 1), 1024)), 3)
    return _rounded(before, amount / 1024**power, (" B", " KiB", " MiB", " GiB")[power], after)
