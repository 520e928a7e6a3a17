"""Phrases with one number in them, which notifications, `check` and the status page all quote."""

import math

from amq_exporter.snapshot import Fact


def measured(before: str, number: float, form: str, after: str = "") -> Fact:
    """`form` is a printf format. The texts around it may hold a user's names."""
    if not (number := round(number, 3)):
        return Fact(before + form % 0 + after)
    return Fact(before.replace("%", "%%") + form + after.replace("%", "%%"), number)


def lasted(before: str, seconds: float, after: str = "") -> Fact:
    if seconds < 120:
        return measured(before, seconds, "%.0f s", after)
    if seconds < 7200:
        return measured(before, seconds / 60, "%.0f min", after)
    return measured(before, seconds / 3600, "%.1f h", after)


def counted(before: str, number: float, noun: str = "message", after: str = "") -> Fact:
    whole = math.ceil(round(number, 3))
    return measured(before, whole, f"%.0f {noun}{'' if whole == 1 else 's'}", after)


def share(ratio: float, after: str) -> Fact:
    return measured("", 100 * ratio, "%.0f%%", after)


def rate(before: str, per_second: float, after: str = "") -> Fact:
    return measured(before, per_second, "%.2f a second", after)


def sized(before: str, amount: float, after: str = "") -> Fact:
    power = min(int(math.log(max(amount, 1), 1024)), 3)
    return measured(
        before, amount / 1024**power, "%.1f " + ("B", "KiB", "MiB", "GiB")[power], after
    )
