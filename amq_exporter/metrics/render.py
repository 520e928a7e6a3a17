"""Writes snapshots as text. prometheus-client's own writer takes seconds at 10,000 queues."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress, groupby, islice, repeat
from operator import add, attrgetter, is_not
from typing import Any, NamedTuple

from amq_exporter.metrics.catalogue import CATALOGUE, Metric
from amq_exporter.metrics.scopes import Scope
from amq_exporter.snapshot import Snapshot

# One family of a broker in trouble can be tens of megabytes, so it is written in parts.
_ROWS_IN_A_PART = 2000


class _Part(NamedTuple):
    labels: list[str]
    columns: dict[str, Sequence[Any]]


def escape(value: str) -> str:
    return value.replace("\\", r"\\").replace("\n", r"\n").replace('"', r"\"")


def render(snapshots: Sequence[Snapshot], openmetrics: bool = False) -> Iterator[bytes]:
    """OpenMetrics's `# EOF` is left to the caller."""
    of_broker = [f'{{broker="{escape(snapshot.label)}' for snapshot in snapshots]
    members = (f'",member="{escape(snapshot.member)}' for snapshot in snapshots)
    of_member = list(map(add, of_broker, members))
    for scope, group in groupby(CATALOGUE, attrgetter("scope")):
        metrics = list(group)
        sources = [metric.source for metric in metrics if metric.source]
        starts = of_member if scope.of_member else of_broker
        parts: Iterable[_Part] = (
            _part(scope, sources, *each) for each in _in_parts(starts, map(scope.rows, snapshots))
        )
        if len(metrics) > 1:
            parts = list(parts)
        for metric in metrics:
            header = _header(metric, openmetrics)
            for labels, columns in parts:
                values = columns[metric.source] if metric.source else [1] * len(labels)
                if samples := _samples(metric.name, labels, values):
                    yield (header + samples).encode(errors="replace")
                    header = ""


def _in_parts(
    starts: list[str], rows_by_broker: Iterable[Iterable[Any]]
) -> Iterator[tuple[list[str], list[Any]]]:
    """Splits a large broker's rows and joins small brokers', each row beside its broker's start."""
    brokers: list[str] = []
    rows: list[Any] = []
    for start, own in zip(starts, map(iter, rows_by_broker), strict=True):
        while more := list(islice(own, _ROWS_IN_A_PART - len(rows))):
            brokers += [start] * len(more)
            rows += more
            if len(rows) == _ROWS_IN_A_PART:
                yield brokers, rows
                brokers, rows = [], []
    if rows:
        yield brokers, rows


def _part(scope: Scope, sources: list[str], brokers: list[str], rows: list[Any]) -> _Part:
    texts: list[Iterable[str]] = [brokers]
    for label, source in scope.labels.items():
        texts += repeat(f'",{label}="'), _escaped(map(attrgetter(source), rows))
    if scope.has_users_labels:
        texts.append([_users_labels(row.labels) if row.labels else "" for row in rows])
    return _Part(list(map("".join, zip(*texts, repeat('"} ')))), _columns(sources, rows))


def _users_labels(labels: Mapping[str, str]) -> str:
    return "".join([f'",{name}="{escape(value)}' for name, value in labels.items()])


def _columns(sources: list[str], rows: Sequence[Any]) -> dict[str, Sequence[Any]]:
    """Takes all values from a row at once, which is kinder to the CPU's cache."""
    if len(sources) < 2:
        return {source: list(map(attrgetter(source), rows)) for source in sources}
    return dict(zip(sources, zip(*map(attrgetter(*sources), rows), strict=True), strict=False))


def _samples(name: str, labels: list[str], values: Sequence[Any]) -> str:
    """Formats each distinct value once, and runs no Python code for each sample."""
    is_constant = values.count(values[0]) == len(values)
    distinct = {values[0]} if is_constant else set(values)
    # Unary plus writes a bool as a number.
    endings = {value: f"{+value}\n" for value in distinct if value is not None}
    if not endings:
        return ""
    if is_constant:
        ending = endings[values[0]]
        return f"{name}{(ending + name).join(labels)}{ending}"
    if None in distinct:
        known = list(map(is_not, values, repeat(None)))
        labels, values = list(compress(labels, known)), list(compress(values, known))
    parts = [name] * (3 * len(values))
    parts[1::3] = labels
    parts[2::3] = map(endings.__getitem__, values)
    return "".join(parts)


def _escaped(values: Iterable[str | None]) -> list[str]:
    """Hardly any name needs it, so all are looked at in one go."""
    texts = [value or "" for value in values]
    joined = "".join(texts)
    return texts if escape(joined) == joined else list(map(escape, texts))


def _header(metric: Metric, openmetrics: bool) -> str:
    family = metric.name.removesuffix("_total") if openmetrics else metric.name
    return f"# HELP {family} {metric.help}\n# TYPE {family} {metric.type}\n"
