"""Writes docs/collectors.md from the collectors' declarations."""

from amq_exporter.brokers.collector import Collector, Subject
from amq_exporter.brokers.registry import COLLECTORS

_INTRODUCTION = """\
# Collectors

<!-- Written by `make generate` from amq_exporter/brokers/registry.py. -->

A collector reads one part of a broker, and fails alone. Each has its own
`activemq_scrape_collector_success` and `activemq_scrape_collector_duration_seconds`. Switch one
with `--collector.NAME` or `--no-collector.NAME`, with a variable such as
`AMQ_EXPORTER_COLLECTOR_DEAD_LETTERS=false`, or under `collectors` in the file.

| Name | Broker | Reads | Runs after | Notes |
|---|---|---|---|---|
"""
_SUBJECTS = {
    Subject.PROCESS: "Also runs on a standby and under heap pressure.",
    Subject.KEPT_DESTINATIONS: "Looks only at destinations that the filters and the cap keep.",
}


def _row(collector: Collector) -> str:
    notes = [
        "The broker is down without it." if collector.essential else "",
        f"Gets {collector.budget:.0%} of the time left." if collector.budget < 1 else "",
        _SUBJECTS.get(collector.subject, ""),
    ]
    cells = [
        f"`{collector.name}`",
        (collector.flavor or "both").capitalize(),
        collector.help,
        ", ".join(dict.fromkeys(f"`{needed.name}`" for needed in collector.needs)),
        " ".join(filter(None, notes)),
    ]
    return f"| {' | '.join(cells)} |\n"


def page() -> str:
    return _INTRODUCTION + "".join(map(_row, sorted(COLLECTORS, key=lambda each: each.name)))


if __name__ == "__main__":
    print(page(), end="")
