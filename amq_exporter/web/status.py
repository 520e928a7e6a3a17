"""The status page: what the last scrapes showed."""

import html
import time
from collections.abc import Iterator, Sequence
from importlib.resources import files
from string import Template
from typing import NamedTuple
from urllib.parse import urlencode

from amq_exporter import __version__
from amq_exporter.findings.availability import active_peers, judge_availability
from amq_exporter.findings.baseline import Baseline
from amq_exporter.findings.catalogue import grouped
from amq_exporter.findings.incidents import judge_incidents
from amq_exporter.findings.wording import counted, share, usages
from amq_exporter.logs import printable
from amq_exporter.snapshot import Finding, Snapshot

HEADERS = {
    # Destination names come from anyone who can reach the broker.
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_TEMPLATE = Template(files(__package__).joinpath("status.html").read_text(encoding="utf-8"))
_MOST_PLACES = 10
_LONGEST_TEXT = 600


class Entry(NamedTuple):
    """One configured broker."""

    name: str
    snapshots: Sequence[Snapshot]
    baselines: dict[str, Baseline | None]


def render_page(entries: Sequence[Entry]) -> str:
    everyone = [snapshot for entry in entries for snapshot in entry.snapshots]
    cards = []
    for entry in entries:
        if not entry.snapshots:
            note = "<p class=facts>Brokers are read only when Prometheus, or you, open a probe.</p>"
            cards.append((2, _card(entry.name, entry.name, "not scraped yet", "info", note)))
        for snapshot in entry.snapshots:
            cards.append(_scraped(entry, snapshot, active_peers(snapshot, everyone)))
    cards.sort(key=lambda card: card[0])
    brokers = "\n".join(text for _, text in cards) or "<p>No broker is configured.</p>"
    return _TEMPLATE.substitute(version=_text(__version__), brokers=brokers)


def _scraped(entry: Entry, snapshot: Snapshot, peers: list[str]) -> tuple[int, str]:
    """The card, after a rank that puts brokers in trouble first."""
    availability = judge_availability(snapshot, peers)
    groups = grouped(
        [
            *([availability] if availability else []),
            *judge_incidents(snapshot, entry.baselines.get(snapshot.label)),
            *snapshot.findings,
        ]
    )
    if availability and availability.id == "standby":
        state, tone = "standby", "info"
    else:
        state, tone = ("down", "critical") if snapshot.failure else ("up", "good")
    urgent = [group for group in groups if group[0].severity != "info"]
    notes = groups[len(urgent) :]
    body = [f"<p class=facts>{_text(' · '.join(_facts(snapshot)))}</p>", _meters(snapshot)]
    body += map(_finding, urgent)
    if notes:
        listing = "".join(map(_finding, notes))
        body.append(f"<details><summary>{counted(len(notes), 'note')}</summary>{listing}</details>")
    rank = 3 if not urgent else 0 if urgent[0][0].severity == "critical" else 1
    return rank, _card(snapshot.label, entry.name, state, tone, "".join(body))


def _card(label: str, target: str, state: str, tone: str, body: str) -> str:
    probe = html.escape(f"probe?{urlencode({'target': target})}")
    return (
        f'<section><header><h2>{_text(label)}</h2><span class="state badge {tone}">{state}</span>'
        f'<a href="{probe}">Probe</a></header>{body}</section>'
    )


def _facts(snapshot: Snapshot) -> Iterator[str]:
    if broker := snapshot.broker:
        yield f"{broker.flavor.capitalize()} {broker.version or ''}".strip()
    if snapshot.ha:
        yield f"group {snapshot.ha.group}"
    if snapshot.queues:
        yield counted(len(snapshot.queues), "queue")
    age = max(time.time() - snapshot.taken_at, 0)
    ago = f"{age:.0f} s" if age < 120 else f"{age / 60:,.0f} min"
    yield f"last scraped {ago} ago, in {snapshot.duration_seconds:.2f} s"


def _meters(snapshot: Snapshot) -> str:
    meters = "".join(
        f'<label>{name} <span>{share(usage)}</span><meter value="{usage.ratio}" low="0.7" '
        'high="0.9" optimum="0"></meter></label>'
        for name, usage in usages(snapshot).items()
    )
    return f"<div class=usage>{meters}</div>" if meters else ""


def _finding(group: list[Finding]) -> str:
    first = group[0]
    places = [
        "<li>"
        + (f"line {found.line}: " if found.line else "")
        + (f"<b>{_text(found.subject)}</b>: " if found.subject else "")
        + f"{_text(found.evidence)}</li>"
        for found in group[:_MOST_PLACES]
    ]
    if len(group) > _MOST_PLACES:
        places.append(f"<li>and {len(group) - _MOST_PLACES:,} more</li>")
    return (
        f'<article><span class="badge {first.severity}">{first.severity}</span><div>'
        f"<h3>{_text(first.title)} <code>{_text(first.id)}</code></h3><ul>{''.join(places)}</ul>"
        f"<p class=fix>Fix: {_text(first.fix)}</p></div></article>"
    )


def _text(text: str) -> str:
    cut = text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…"
    return html.escape(printable(cut))
