"""Writes snapshots as text. prometheus-client's own writer takes seconds at 10,000 queues."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from operator import attrgetter
from typing import Any

from amq_exporter.metrics.catalogue import CATALOGUE, Metric
from amq_exporter.metrics.scopes import Scope
from amq_exporter.snapshot import Snapshot


def escape(value: str) -> str:
    return value.replace("\\", r"\\").replace("\n", r"\n").replace('"', r"\"")


def render(snapshots: Sequence[Snapshot], openmetrics: bool = False) -> Iterator[bytes]:
    """One chunk for each family that has samples. OpenMetrics's `# EOF` is left to the caller."""
    prepared: dict[Scope, tuple[list[Any], list[str]]] = {}
    for metric in CATALOGUE:
        if metric.scope not in prepared:
            prepared[metric.scope] = _rows_and_labels(metric.scope, snapshots)
        rows, labels = prepared[metric.scope]
        values = map(attrgetter(metric.source), rows) if metric.source else repeat(1)
        name = metric.name
        # Unary plus writes a bool as a number.
        lines = [
            f"{name}{label}{+value}\n"
            for label, value in zip(labels, values, strict=False)
            if value is not None
        ]
        if lines:
            yield (_header(metric, openmetrics) + "".join(lines)).encode(errors="replace")


def _rows_and_labels(scope: Scope, snapshots: Sequence[Snapshot]) -> tuple[list[Any], list[str]]:
    all_rows: list[Any] = []
    all_labels: list[str] = []
    for snapshot in snapshots:
        rows = scope.rows(snapshot)
        labels = [f'{{broker="{escape(snapshot.label)}"'] * len(rows)
        for label, source in scope.labels.items():
            values = map(attrgetter(source), rows)
            labels = [
                f'{start},{label}="{escape(value or "")}"'
                for start, value in zip(labels, values, strict=True)
            ]
        all_rows += rows
        all_labels += [start + "} " for start in labels]
    return all_rows, all_labels


def _header(metric: Metric, openmetrics: bool) -> str:
    family = metric.name.removesuffix("_total") if openmetrics else metric.name
    return f"# HELP {family} {metric.help}\n# TYPE {family} {metric.type}\n"
