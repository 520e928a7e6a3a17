"""Prints docs/metrics.md."""

import asyncio

from amq_exporter.metrics.catalogue import SECTIONS
from amq_exporter.metrics.own import OwnMetrics

_INTRODUCTION = """# Metrics

<!-- Written by `make generate` from amq_exporter/metrics/catalogue.py. -->

Every `activemq_*` series has the label `broker`: the configured name, by default the URL's
`host:port`. Names that end in `_total` are counters and the rest are gauges. Units are seconds,
bytes and ratios, which may exceed 1. A value that is unknown is absent, never 0. The
[glossary](glossary.md) explains words such as spill and cursor.

Advisory topics and Artemis's internal queues are left out. On Artemis, a multicast address is a
topic, and each lasting queue on it is both a queue and a durable subscription. On Classic, a
wildcard subscription's figures stand under its pattern.
"""


async def own_metrics() -> dict[str, str]:
    """The name and help of each of the exporter's own metrics."""
    return {
        family.name + ("_total" if family.type == "counter" else ""): family.documentation
        for family in OwnMetrics(dict).registry.collect()
    }


def reference() -> str:
    lines = [_INTRODUCTION]
    for title, metrics in SECTIONS.items():
        lines += [f"## {title}\n", "| Metric | Labels | Only on | Meaning |", "|---|---|---|---|"]
        for metric in metrics:
            labels = ", ".join(f"`{label}`" for label in metric.labels[1:])
            only = (metric.only or "").capitalize()
            lines.append(f"| `{metric.name}` | {labels} | {only} | {metric.help} |")
        lines.append("")
    lines += [
        "## The exporter\n",
        "Served on `/metrics` only.\n",
        "| Metric | Meaning |",
        "|---|---|",
    ]
    lines += [f"| `{name}` | {text} |" for name, text in asyncio.run(own_metrics()).items()]
    return "\n".join(lines)


if __name__ == "__main__":
    print(reference())
