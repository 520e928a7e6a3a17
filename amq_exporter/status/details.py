"""The details of one backlog: its findings, measures, settings, history and clients."""

import copy
from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from amq_exporter.brokers.clients import Client, busiest_first
from amq_exporter.findings.catalogue import grouped
from amq_exporter.findings.live.verdicts import verdict_findings
from amq_exporter.history.broker import History
from amq_exporter.settings import BrokerSettings
from amq_exporter.snapshot import Queue, Snapshot, Topic
from amq_exporter.status.backlogs import SYMPTOM_NAMED, Row, matched
from amq_exporter.status.model import Detail, Measure, Point
from amq_exporter.status.origins import with_sources


def detail(row: Row, snapshot: Snapshot, settings: BrokerSettings, history: History) -> Detail:
    unresolved = [verdict for verdict in row.verdicts if verdict.unresolved]
    findings = verdict_findings(replace(snapshot, verdicts=unresolved), {}) if unresolved else []
    clients = _clients(row, snapshot)
    notes = []
    if len(clients) < (row.backlog.consumers or 0):
        notes.append(
            "The exporter names the consumers of a queue that holds messages, and only stuck ones "
            "unless its port has a login."
        )
    return Detail(
        [found for group in grouped(findings) for found in group],
        sorted(_measures(row), key=lambda measure: not measure.broken),
        with_sources(matched(row.backlog.name, row.subject, settings), settings),
        _points(row, history),
        busiest_first(clients),
        notes,
    )


def _measures(row: Row) -> Iterator[Measure]:
    for each in row.verdicts:
        symptom = SYMPTOM_NAMED[each.symptom]
        yield Measure(
            each.symptom,
            each.alert,
            symptom.help,
            symptom.unit,
            each.value,
            each.limit,
            each.broken,
        )


def _clients(row: Row, snapshot: Snapshot) -> list[Client]:
    if not isinstance(row.subject, Queue):
        return []
    name = row.subject.name
    clients = {
        each.key: Client("consumer", each.client_id or None, each.address, held=each.held)
        for each in (snapshot.known_consumers or {}).get(name, ())
    }
    for stuck in snapshot.stuck_consumers:
        if stuck.queue == name:
            client = clients.setdefault(
                stuck.key, Client("consumer", stuck.client_id or None, None)
            )
            client.host = stuck.remote_address
    return list(clients.values())


def _points(row: Row, history: History) -> list[Point]:
    is_topic = isinstance(row.subject, Topic)
    pasts, name = history.topics if is_topic else history.queues, row.backlog.name
    if isinstance(row.subject, Queue):
        pasts, name = history.queues if row.subject.is_queue else history.others, row.subject.name
    elif row.backlog.kind not in ("topic", "queue", None):
        return []
    if not (past := pasts.get(name)):
        return []
    # A copy, because a scrape may be adding to it in another thread.
    readings = copy.deepcopy(past.readings)
    if not readings:
        return []
    rows, points = readings.rows(), []
    for before, after in pairwise([rows[0], *rows]):
        change = after.since(before)
        rates = [
            round(count / change.time, 4) if change.time > 0 else None
            for count in (change.arrived, change.departed)
        ]
        # A topic's history has only its arrivals.
        depth, departures = (None, None) if is_topic else (after.depth, rates[1])
        points.append(Point(round(rows[-1].time - after.time, 1), depth, rates[0], departures))
    return points
