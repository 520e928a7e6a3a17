"""Answers a query from the last snapshots of every broker."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from amq_exporter import __version__
from amq_exporter.findings.catalogue import grouped
from amq_exporter.findings.live.signals import withheld_signals
from amq_exporter.history.broker import History
from amq_exporter.settings import BrokerSettings
from amq_exporter.snapshot import Queue, Snapshot
from amq_exporter.status.backlogs import Row, rows
from amq_exporter.status.brokers import broker_status, is_serving, note_doubts
from amq_exporter.status.columns import COLUMNS, is_descending, title, urgency
from amq_exporter.status.details import detail
from amq_exporter.status.model import (
    STATES,
    Backlog,
    BrokerStatus,
    Detail,
    Query,
    Status,
    worst_status,
)
from amq_exporter.status.privacy import public

# Prometheus's default lookback, after which it no longer shows a sample either.
STALE_SECONDS = 300
_UNSCRAPED = "It has not been scraped yet: a broker is read only when /metrics or /probe is asked."


class Source(NamedTuple):
    """One configured or discovered URL."""

    name: str
    settings: BrokerSettings
    # One of each for every broker behind the URL.
    snapshots: Sequence[Snapshot] = ()
    histories: Sequence[History] = ()
    # The parameters of the probe that made it known, if it is not configured.
    discovered: dict[str, str] | None = None


class _Scraped(NamedTuple):
    snapshot: Snapshot
    history: History
    source: Source
    is_stale: bool


def survey(sources: Sequence[Source], query: Query, names_clients: bool) -> Status:
    oldest = time.time() - STALE_SECONDS
    scraped = [
        _Scraped(each if names_clients else public(each), history, source, each.taken_at < oldest)
        for source in sources
        for each, history in zip(source.snapshots, source.histories, strict=True)
    ]
    # What a peer did long ago must not excuse a broker that is down now.
    all_snapshots = [each.snapshot for each in scraped if not each.is_stale]
    scraped = [each for each in scraped if query.broker in (None, each.snapshot.label)]
    brokers = [_broker(each, all_snapshots, query.limit) for each in scraped]
    brokers += [
        _with_probe(BrokerStatus(source.name, "unscraped", doubt=_UNSCRAPED), source)
        for source in sources
        if not source.snapshots and query.broker in (None, source.name)
    ]
    details: dict[int, Callable[[], Detail]] = {}
    backlogs = [backlog for each in scraped for backlog in _matching(each, query, details)]
    counts, page = Counter(backlog.state for backlog in backlogs), _page(backlogs, query)
    for backlog in page if details else ():
        backlog.detail = details[id(backlog)]()
    return Status(
        __version__,
        worst_status(brokers),
        sorted(brokers, key=_rank),
        {state: counts[state] for state in STATES if counts[state]},
        page,
    )


def _broker(scraped: _Scraped, all_snapshots: Sequence[Snapshot], limit: int) -> BrokerStatus:
    snapshot = scraped.snapshot
    status = broker_status(
        snapshot, all_snapshots, [*snapshot.findings, *withheld_signals(snapshot)]
    )
    note_doubts(status, snapshot, scraped.is_stale)
    if limit:
        groups = grouped(status.findings)
        status.findings = [found for group in groups for found in group[:limit]]
        status.more_findings = {g[0].id: len(g) - limit for g in groups if len(g) > limit}
    return _with_probe(status, scraped.source)


def _with_probe(status: BrokerStatus, source: Source) -> BrokerStatus:
    status.probe = source.discovered or {"target": source.name}
    status.discovered = bool(source.discovered)
    return status


def _rank(broker: BrokerStatus) -> tuple[bool, bool, bool]:
    severities = {found.severity for found in broker.findings}
    return "critical" not in severities, "warning" not in severities, not broker.doubt


def _matching(
    scraped: _Scraped, query: Query, details: dict[int, Callable[[], Detail]]
) -> Iterator[Backlog]:
    """Yields the matching rows. Details are costly, so `details` gets a function to make each."""
    snapshot, settings = scraped.snapshot, scraped.source.settings
    words = query.search.casefold().split()
    for row in rows(snapshot, settings, is_serving(snapshot) and not scraped.is_stale):
        if words and not all(map(_searched(row.backlog).__contains__, words)):
            continue
        if query.name is None:
            yield row.backlog
        elif _is_named(row, query):
            details[id(row.backlog)] = partial(detail, row, snapshot, settings, scraped.history)
            yield row.backlog


def _searched(backlog: Backlog) -> str:
    texts = title(backlog), backlog.broker, backlog.state, backlog.owner, backlog.cause
    return " ".join(filter(None, texts)).casefold()


def _is_named(row: Row, query: Query) -> bool:
    backlog = row.backlog
    return (
        query.name in (backlog.name, isinstance(row.subject, Queue) and row.subject.name)
        # A link to a queue must still lead to its verdicts while the broker is down.
        and (backlog.kind is None or query.kind in (None, backlog.kind))
        and query.client_id in (None, backlog.client_id)
        and query.subscription in (None, backlog.subscription)
    )


def _page(backlogs: list[Backlog], query: Query) -> list[Backlog]:
    """Among equals the worst comes first, and what is unknown comes last in either direction."""
    value = COLUMNS[query.sort].value
    backlogs.sort(key=urgency)
    known = [backlog for backlog in backlogs if value(backlog) is not None]
    known.sort(key=value, reverse=is_descending(query))
    ordered = known + [backlog for backlog in backlogs if value(backlog) is None]
    start = (query.page - 1) * query.limit
    return ordered[start : start + query.limit] if query.limit else ordered
