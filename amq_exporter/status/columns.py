"""The table's columns: how each reads and how it sorts, on the page and in a terminal."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from amq_exporter.findings.wording import counted, duration
from amq_exporter.status.model import (
    STATES,
    Backlog,
    BrokerStatus,
    Measure,
    Query,
    Setting,
    Sort,
    Status,
)

UNKNOWN = "-"
_RANKS = {state: rank for rank, state in enumerate(STATES)}


def number(value: float | None) -> str:
    if value is None:
        return UNKNOWN
    if 0 < value < 0.01:
        return "<0.01"
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"


def amount(value: float | None, unit: str) -> str:
    """`unit` is a symptom's unit, or a setting's key, which ends with one."""
    if value is not None and unit.endswith("per_second"):
        return f"{value:.2g}/s" if value < 1 else f"{number(value)}/s"
    if value is not None and unit.endswith("seconds"):
        return duration(value)
    if value is not None and unit.endswith("ratio"):
        return f"{100 * value:.3g}%"
    return number(value)


def against_limit(measure: Measure) -> str:
    return _against(measure.value, measure.limit, measure.unit)


def _against(value: float | None, limit: float | None, unit: str) -> str:
    return amount(value, unit) + ("" if limit is None else f" / {amount(limit, unit)}")


def title(backlog: Backlog) -> str:
    if backlog.subscription is not None:
        whose = f" of {backlog.client_id}" if backlog.client_id else ""
        return f"{backlog.name} (subscription {backlog.subscription}{whose})"
    return backlog.name if backlog.kind in ("queue", None) else f"{backlog.name} ({backlog.kind})"


def setting_value(setting: Setting) -> str:
    match setting.value:
        case bool():
            return str(setting.value).lower()
        case int() | float() if setting.key.endswith("_seconds") and setting.value % 60:
            return f"{setting.value:g} s"
        case int() | float():
            return amount(setting.value, setting.key)
        case list():
            return ", ".join(map(str, setting.value)) or "none"
    return "none" if setting.value is None else str(setting.value)


def about(broker: BrokerStatus) -> Iterator[str]:
    if broker.discovered:
        yield f"discovered at {broker.probe['target']}"
    if broker.flavor:
        yield f"{broker.flavor.capitalize()} {broker.version or ''}".strip()
    if broker.ha_group:
        yield f"group {broker.ha_group}"
    if (age := broker.scraped_seconds_ago) is not None:
        yield f"scraped {duration(age)} ago in {broker.scrape_seconds:.2f} s"


def more_brokers(brokers: Sequence[BrokerStatus]) -> str:
    troubled = sum(bool(broker.status) for broker in brokers)
    return f"and {counted(len(brokers), 'more broker')}, {troubled:,} not known to be well"


def tally(status: Status) -> str:
    states = ", ".join(f"{count:,} {state}" for state, count in status.states.items())
    text = f"{counted(status.matching, 'backlog')}: {states}." if states else "No backlog to show."
    omitted = sum((Counter(broker.omitted) for broker in status.brokers), Counter[str]())
    reasons = ", ".join(f"{count:,} ({reason})" for reason, count in omitted.items())
    return f"{text} Destinations left out: {reasons}." if omitted else text


class Column(NamedTuple):
    sort: Sort
    heading: str
    value: Callable[[Backlog], Any]
    text: Callable[[Backlog], str]
    # A number sorts with the largest first.
    is_number: bool = False


def _numbers(sort: Sort, heading: str, field: str) -> Column:
    value = attrgetter(field)
    return Column(sort, heading, value, lambda backlog: number(value(backlog)), is_number=True)


def _wait(backlog: Backlog) -> str:
    at_least = "" if backlog.wait_seconds is None else ">"
    return at_least + _against(backlog.wait_seconds, backlog.wait_limit_seconds, "seconds")


COLUMNS = {
    column.sort: column
    for column in (
        Column("state", "State", lambda backlog: _RANKS[backlog.state], attrgetter("state")),
        Column("name", "Backlog", lambda backlog: backlog.name.casefold(), title),
        Column("broker", "Broker", attrgetter("broker"), attrgetter("broker")),
        _numbers("depth", "Depth", "depth"),
        _numbers("in", "In/s", "enqueued_per_second"),
        _numbers("out", "Out/s", "dequeued_per_second"),
        Column("wait", "Wait / limit", attrgetter("wait_seconds"), _wait, is_number=True),
        _numbers("consumers", "Consumers", "consumers"),
        Column("owner", "Owner", attrgetter("owner"), lambda backlog: backlog.owner or UNKNOWN),
    )
}


def shown_columns(status: Status) -> list[Column]:
    return [each for each in COLUMNS.values() if each.sort != "broker" or len(status.brokers) > 1]


def is_descending(query: Query) -> bool:
    return COLUMNS[query.sort].is_number != query.reverse


def urgency(backlog: Backlog) -> tuple[int, float, int, float, str]:
    """The worst first: by state, then by how much of its limit the wait has used."""
    wait, limit = backlog.wait_seconds or 0, backlog.wait_limit_seconds
    used, flow = wait / limit if limit else 0, backlog.enqueued_per_second or 0
    return _RANKS[backlog.state], -used, -(backlog.depth or 0), -flow, backlog.name
