"""Writes snapshots as text. prometheus-client's own writer takes seconds at 10,000 queues."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, repeat
from operator import attrgetter, is_not
from typing import Any

from amq_exporter.metrics.catalogue import CATALOGUE, Metric
from amq_exporter.metrics.scopes import Scope
from amq_exporter.snapshot import Snapshot


def escape(value: str) -> str:
    return value.replace("\\", r"\\").replace("\n", r"\n").replace('"', r"\"")


def render(snapshots: Sequence[Snapshot], openmetrics: bool = False) -> Iterator[bytes]:
    """One chunk for each family that has samples. OpenMetrics's `# EOF` is left to the caller."""
    tables: dict[Scope, tuple[list[str], dict[str, Sequence[Any]]]] = {}
    for metric in CATALOGUE:
        if metric.scope not in tables:
            rows, labels = _rows_and_labels(metric.scope, snapshots)
            tables[metric.scope] = labels, _columns(metric.scope, rows)
        labels, columns = tables[metric.scope]
        values = columns.get(metric.source, ()) if metric.source else [1] * len(labels)
        if samples := _samples(metric.name, labels, values):
            yield (_header(metric, openmetrics) + samples).encode(errors="replace")


def _columns(scope: Scope, rows: list[Any]) -> dict[str, Sequence[Any]]:
    """Takes all values from a row at once, which is kinder to the CPU's cache."""
    sources = [metric.source for metric in CATALOGUE if metric.scope is scope and metric.source]
    if len(sources) < 2:
        return {source: list(map(attrgetter(source), rows)) for source in sources}
    return dict(zip(sources, zip(*map(attrgetter(*sources), rows), strict=True), strict=False))


def _samples(name: str, labels: list[str], values: Sequence[Any]) -> str:
    """Formats each distinct value once, and runs no Python code for each sample."""
    distinct = set(values)
    # Unary plus writes a bool as a number.
    endings = {value: f"{+value}\n" for value in distinct if value is not None}
    if not endings:
        return ""
    if None in distinct:
        known = list(map(is_not, values, repeat(None)))
        labels, values = list(compress(labels, known)), list(compress(values, known))
    parts = [name] * (3 * len(values))
    parts[1::3] = labels
    parts[2::3] = map(endings.__getitem__, values)
    return "".join(parts)


def _rows_and_labels(scope: Scope, snapshots: Sequence[Snapshot]) -> tuple[list[Any], list[str]]:
    all_rows: list[Any] = []
    all_labels: list[str] = []
    for snapshot in snapshots:
        rows = scope.rows(snapshot)
        member = f'",member="{escape(snapshot.member)}' if scope.of_member else ""
        parts: list[Iterable[str]] = [[f'{{broker="{escape(snapshot.label)}{member}'] * len(rows)]
        for label, source in scope.labels.items():
            parts += repeat(f'",{label}="'), _escaped(map(attrgetter(source), rows))
        all_rows += rows
        all_labels += map("".join, zip(*parts, repeat('"} ')))
    return all_rows, all_labels


def _escaped(values: Iterable[str | None]) -> list[str]:
    """Hardly any name needs it, so all are looked at in one go."""
    texts = [value or "" for value in values]
    joined = "".join(texts)
    return texts if escape(joined) == joined else list(map(escape, texts))


def _header(metric: Metric, openmetrics: bool) -> str:
    family = metric.name.removesuffix("_total") if openmetrics else metric.name
    return f"# HELP {family} {metric.help}\n# TYPE {family} {metric.type}\n"
