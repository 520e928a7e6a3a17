"""Writes snapshots as text. prometheus-client's own writer takes seconds at 10,000 queues."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, compress, groupby, islice, repeat
from operator import attrgetter, is_not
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
    for scope, group in groupby(CATALOGUE, attrgetter("scope")):
        metrics = list(group)
        parts: Iterable[_Part] = _parts(scope, [m.source for m in metrics if m.source], snapshots)
        if len(metrics) > 1:
            parts = list(parts)
        for metric in metrics:
            header = _header(metric, openmetrics)
            for labels, columns in parts:
                values = columns[metric.source] if metric.source else [1] * len(labels)
                if samples := _samples(metric.name, labels, values):
                    yield (header + samples).encode(errors="replace")
                    header = ""


def _parts(scope: Scope, sources: list[str], snapshots: Sequence[Snapshot]) -> Iterator[_Part]:
    pairs = chain.from_iterable(zip(repeat(_start(s, scope)), scope.rows(s)) for s in snapshots)
    while part := list(islice(pairs, _ROWS_IN_A_PART)):
        brokers, rows = zip(*part, strict=True)
        texts: list[Iterable[str]] = [brokers]
        for label, source in scope.labels.items():
            texts += repeat(f'",{label}="'), _escaped(map(attrgetter(source), rows))
        if scope.has_users_labels:
            texts.append(_users_labels(row.labels or {}) for row in rows)
        yield _Part(list(map("".join, zip(*texts, repeat('"} ')))), _columns(sources, rows))


def _start(snapshot: Snapshot, scope: Scope) -> str:
    member = f'",member="{escape(snapshot.member)}' if scope.of_member else ""
    return f'{{broker="{escape(snapshot.label)}{member}'


def _users_labels(labels: Mapping[str, str]) -> str:
    return "".join([f'",{name}="{escape(value)}' for name, value in labels.items()])


def _columns(sources: list[str], rows: Sequence[Any]) -> dict[str, Sequence[Any]]:
    """Takes all values from a row at once, which is kinder to the CPU's cache."""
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


def _escaped(values: Iterable[str | None]) -> list[str]:
    """Hardly any name needs it, so all are looked at in one go."""
    texts = [value or "" for value in values]
    joined = "".join(texts)
    return texts if escape(joined) == joined else list(map(escape, texts))


def _header(metric: Metric, openmetrics: bool) -> str:
    family = metric.name.removesuffix("_total") if openmetrics else metric.name
    return f"# HELP {family} {metric.help}\n# TYPE {family} {metric.type}\n"
