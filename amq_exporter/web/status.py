"""The status page: what the last scrapes showed."""

import time
from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import NamedTuple
from urllib.parse import urlencode

from jinja2 import Environment, StrictUndefined

from amq_exporter import __version__
from amq_exporter.findings.catalogue import grouped
from amq_exporter.findings.live.availability import active_peers, judge_availability
from amq_exporter.findings.live.incidents import judge_incidents
from amq_exporter.findings.live.signals import withheld_signals
from amq_exporter.findings.patterns import unmatched_patterns
from amq_exporter.findings.wording import counted, share, usages
from amq_exporter.logs import printable
from amq_exporter.snapshot import Finding, Snapshot, Usage

HEADERS = {
    # Destination names come from anyone who can reach the broker.
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
# Of one kind of finding, by its severity.
_MOST_PLACES = {"critical": 100, "warning": 100, "info": 10}
_LONGEST_TEXT = 600


class Entry(NamedTuple):
    """One configured or discovered broker."""

    name: str
    snapshots: Sequence[Snapshot]
    # The parameters of the probe that made it known, if it is not configured.
    discovered: dict[str, str] | None = None

    @property
    def probe(self) -> str:
        return f"probe?{urlencode(self.discovered or {'target': self.name})}"


class _Card(NamedTuple):
    label: str
    probe: str
    state: str
    tone: str
    facts: str
    # Puts brokers in trouble first.
    rank: int
    usages: Sequence[tuple[str, Usage]] = ()
    urgent: Sequence[list[Finding]] = ()
    notes: Sequence[list[Finding]] = ()


def render_page(entries: Sequence[Entry]) -> str:
    everyone = [snapshot for entry in entries for snapshot in entry.snapshots]
    cards = []
    for entry in entries:
        if not entry.snapshots:
            note = "Brokers are read only when Prometheus, or you, open a probe."
            cards.append(_Card(entry.name, entry.probe, "not scraped yet", "info", note, rank=2))
        for snapshot in entry.snapshots:
            cards.append(_scraped(entry, snapshot, everyone))
    cards.sort(key=lambda card: card.rank)
    return _TEMPLATE.render(version=__version__, cards=cards, places=_MOST_PLACES)


def _scraped(entry: Entry, snapshot: Snapshot, everyone: Sequence[Snapshot]) -> _Card:
    availability = judge_availability(snapshot, active_peers(snapshot, everyone))
    groups = grouped(
        [
            *([availability] if availability else []),
            *judge_incidents(snapshot),
            *snapshot.findings,
            *unmatched_patterns(snapshot, everyone),
            *withheld_signals(snapshot),
        ]
    )
    if availability and availability.id == "standby":
        state, tone = "standby", "info"
    else:
        state, tone = ("down", "critical") if snapshot.failure else ("up", "good")
    urgent = [group for group in groups if group[0].severity != "info"]
    return _Card(
        snapshot.label,
        entry.probe,
        state,
        tone,
        facts=" · ".join(_facts(entry, snapshot)),
        rank=3 if not urgent else 0 if urgent[0][0].severity == "critical" else 1,
        usages=list(usages(snapshot).items()),
        urgent=urgent,
        notes=groups[len(urgent) :],
    )


def _facts(entry: Entry, snapshot: Snapshot) -> Iterator[str]:
    if entry.discovered:
        yield f"discovered at {entry.discovered['target']}"
    if broker := snapshot.broker:
        yield f"{broker.flavor.capitalize()} {broker.version or ''}".strip()
    if snapshot.ha:
        yield f"group {snapshot.ha.group}"
    if snapshot.queues:
        yield counted(len(snapshot.queues), "queue")
    age = max(time.time() - snapshot.taken_at, 0)
    ago = f"{age:.0f} s" if age < 120 else f"{age / 60:,.0f} min"
    yield f"last scraped {ago} ago, in {snapshot.duration_seconds:.2f} s"


def _shown(text: str) -> str:
    return printable(text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…")


_JINJA = Environment(
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_JINJA.filters.update(shown=_shown, share=share, counted=counted)
_TEMPLATE = _JINJA.from_string(files(__package__).joinpath("status.html").read_text("utf-8"))
