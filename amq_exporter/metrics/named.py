"""Writes the metrics whose names do not come from the catalogue."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from amq_exporter.metrics.render import escape
from amq_exporter.snapshot import NamedMetric, Snapshot


def render_named(snapshots: Sequence[Snapshot], openmetrics: bool = False) -> Iterator[bytes]:
    """One chunk for each family, with every broker's samples under one header."""
    families: dict[str, list[tuple[str, NamedMetric]]] = defaultdict(list)
    for snapshot in snapshots:
        for metric in snapshot.named_metrics:
            if metric.series:
                families[metric.name].append((snapshot.label, metric))
    for parts in families.values():
        samples = "".join(line for broker, metric in parts for line in _samples(broker, metric))
        yield (_header(parts[0][1], openmetrics) + samples).encode(errors="replace")


def _samples(broker: str, metric: NamedMetric) -> Iterator[str]:
    start = f'{metric.name}{{broker="{escape(broker)}"'
    for values, number in metric.series:
        pairs = zip(metric.labels, values, strict=True)
        labels = "".join([f',{label}="{escape(value)}"' for label, value in pairs if value])
        yield f"{start}{labels}}} {+number}\n"


def _header(metric: NamedMetric, openmetrics: bool) -> str:
    name, kind, text = metric.name, str(metric.type), escape(metric.help)
    if not openmetrics:
        text = metric.help.replace("\\", r"\\").replace("\n", r"\n")
    elif kind == "counter":
        name = name.removesuffix("_total")
    elif kind == "untyped":
        kind = "unknown"
    return f"# HELP {name} {text}\n# TYPE {name} {kind}\n"
