"""The parts of a snapshot that metrics are about, and the labels that tell their rows apart."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import starmap
from operator import attrgetter
from typing import Any

from msgspec import Struct

from amq_exporter.metrics.alert_text import pieces
from amq_exporter.snapshot import Destination, Snapshot, Verdict
from amq_exporter.symptoms.catalogue import ONLY_FOR_THE_PAGE

_NAMED_AFTER_SECONDS = 30


@dataclass(frozen=True, eq=False)
class Scope:
    rows: Callable[[Snapshot], Iterable[Any]]
    # For each label, the attribute of a row that holds its value.
    labels: dict[str, str]
    # Whether it has the label `member`, which is the snapshot's.
    of_member: bool = False
    # Whether a row's `labels` holds more of them, which the user has named.
    has_users_labels: bool = False


class Entry(Struct, gc=False):
    key: str
    value: float = 1
    detail: str = ""


def _part(name: str, /, **labels: str) -> Scope:
    """A list in the snapshot, or one optional object."""
    get = attrgetter(name)

    def rows(snapshot: Snapshot) -> Sequence[Any]:
        found = get(snapshot)
        return found if isinstance(found, list) else [] if found is None else [found]

    return Scope(rows, labels)


def _entries(pairs: Callable[[Snapshot], Iterable[tuple[Any, ...]]], **labels: str) -> Scope:
    return Scope(lambda snapshot: list(starmap(Entry, pairs(snapshot))), labels)


def _xa_messages(snapshot: Snapshot) -> Iterable[tuple[str, int, str]]:
    if xa := snapshot.xa:
        for direction, counts in (("receive", xa.receives), ("send", xa.sends)):
            yield from ((name, number, direction) for name, number in counts.items())


class _Loss(Struct, gc=False):
    """Every destination has several, and a tuple with names is slow to make."""

    name: str
    reason: str
    value: int


def _losses(part: str) -> Scope:
    def rows(snapshot: Snapshot) -> list[_Loss]:
        destinations: list[Destination] = getattr(snapshot, part)
        return [
            _Loss(each.name, reason, number)
            for each in destinations
            if each.lost
            for reason, number in each.lost.items()
        ]

    return Scope(rows, {"destination": "name", "reason": "reason"})


SCRAPE = Scope(lambda snapshot: [snapshot], {})
FAILURE = _part("failure", reason="reason")
COLLECTOR = _entries(
    lambda s: sorted((name, problem is None) for name, problem in s.collectors.items()),
    collector="key",
)
COLLECTOR_SECONDS = _entries(lambda s: sorted(s.collector_seconds.items()), collector="key")
OMITTED = _entries(lambda s: s.omitted.items(), reason="key")
MISSING_SIGNAL = _entries(lambda s: ((name,) for name in sorted(s.missing_signals)), signal="key")
HA_MEMBER = _part("ha", ha_group="group", member="member")
BROKER = _part("broker")
BROKER_INFO = _part("broker", name="name", version="version", flavor="flavor")
QUEUE = _part("queues", destination="name")
QUEUE_ADDRESS = Scope(
    lambda s: [queue for queue in s.queues if queue.address is not None],
    {"destination": "name", "address": "address", "routing_type": "routing_type"},
)
QUEUE_CAUSE = Scope(
    lambda s: [queue for queue in s.queues if queue.cause],
    {"destination": "name", "cause": "cause"},
)
DEAD_LETTER_ROUTE = Scope(
    lambda s: [queue for queue in s.queues if queue.dead_letter_queue],
    {"destination": "name", "dlq": "dead_letter_queue"},
)
# Sessions on one connection have the same labels. Brief waits would only make series come and go.
STUCK_CONSUMER = Scope(
    lambda s: list(
        {
            (c.queue, c.client_id, c.remote_address or ""): c
            for c in s.stuck_consumers
            if c.seconds >= _NAMED_AFTER_SECONDS and c.is_of_queue
        }.values()
    ),
    {"destination": "queue", "client_id": "client_id", "remote_address": "remote_address"},
)
QUEUE_LOSS = _losses("queues")
TOPIC_LOSS = _losses("topics")
DEAD_LETTER_TARGET = _entries(
    lambda s: (
        (queue.name, number, dlq)
        for queue in s.queues
        if queue.dead_letter_targets
        for dlq, number in queue.dead_letter_targets.items()
    ),
    destination="key",
    dlq="detail",
)
PLUGIN = _part("plugin")
XA = _part("xa")
XA_MESSAGES = _entries(_xa_messages, destination="key", direction="detail")
TOPIC = _part("topics", destination="name")
ADDRESS = _part("addresses", destination="name")
FULL_ADDRESS = Scope(
    lambda s: [address for address in s.addresses if address.full_policy],
    {"destination": "name", "policy": "full_policy"},
)
DURABLE = _part(
    "durable_subscriptions", destination="topic", client_id="client_id", subscription="name"
)
OTHER_TOPICS = _part("other_topics")


class _Behind(Struct, gc=False):
    destination: str
    client_id: str | None
    subscription: str | None
    link: str | None
    messages: int | None
    seconds: float


def _behind(snapshot: Snapshot) -> list[_Behind]:
    """Of a client's subscribers that have no name, the one that is furthest behind."""
    rows = []
    for queue in snapshot.backlogs:
        if (queue.subscriber or queue.link) and queue.is_behind:
            seconds = max(queue.oldest_message_age_seconds or 0, queue.held_back_seconds)
            row = _Behind(queue.name, None, None, queue.link, queue.messages, seconds)
            if each := queue.subscriber:
                row.destination, row.client_id = each.topic, each.client_id
                row.subscription = each.name if each.is_named else None
            rows.append(row)
    rows.sort(key=attrgetter("seconds"))
    return list({(row.destination, row.client_id, row.subscription): row for row in rows}.values())


BEHIND = Scope(_behind, {name: name for name in _Behind.__struct_fields__[:4]})
NOT_SERVING = _entries(lambda s: ((k, bool(why)) for k, why in s.not_serving.items()), reason="key")
GROWTH = _part("growth", what="what")
BUSIEST_CLIENT = _entries(lambda s: filter(None, [s.busiest_client]), client_address="key")
TEMPORARY = _part("temporary", kind="kind")
STORE = _part("store")
CONNECTOR = _part("connectors", connector="name")
LINK = _part("links", kind="kind", link="name")
LINK_TRAFFIC = _part("link_traffic", kind="kind", link="link", peer="peer")
JVM = _part("jvm")
GC = Scope(lambda s: s.jvm.collectors if s.jvm else [], {"gc": "name"})
DIRECTORY = _part("directories", store="store")
FINDING = _entries(
    lambda s: (
        (name, count, severity)
        for (name, severity), count in Counter((f.id, f.severity) for f in s.findings).items()
    ),
    id="key",
    severity="detail",
)
THRESHOLD = _entries(lambda s: s.alerts.thresholds.items(), threshold="key")
DESTINATION_THRESHOLD = _entries(
    lambda s: (
        (name, value, threshold)
        for name, thresholds in s.alerts.destination_thresholds.items()
        for threshold, value in thresholds.items()
    ),
    destination="key",
    threshold="detail",
)
OWNER = _entries(
    lambda s: ((name, 1, owner) for name, owner in s.alerts.owners.items()),
    destination="key",
    owner="detail",
)
CRITICAL = _entries(lambda s: ((name,) for name in s.alerts.critical), destination="key")


class _Labelled(Struct, gc=False):
    name: str
    owner: str | None
    labels: dict[str, str]


LABELS = Scope(
    lambda s: [_Labelled(n, s.alerts.owners.get(n), own) for n, own in s.alerts.labels.items()],
    {"destination": "name", "owner": "owner"},
    has_users_labels=True,
)
EXEMPT = _entries(
    lambda s: ((name, 1, alert) for name, alert in s.alerts.exempt),
    destination="key",
    alert="detail",
)
SETTING_MATCHES = _entries(lambda s: s.setting_matches.items(), pattern="key")

JUDGED = Scope(SCRAPE.rows, {}, of_member=True)
_OF_VERDICT = {name: name for name in ("destination", "alert", "owner")}
_OF_SOME = {name: name for name in ("policy", "client_id", "subscription")}


def measures(symptom: str, *more_labels: str) -> Scope:
    labels = _OF_VERDICT | {name: name for name in more_labels}
    return Scope(lambda s: [v for v in s.verdicts if v.symptom == symptom], labels, True, True)


_series_of = attrgetter(*_OF_VERDICT, *_OF_SOME)


def _unresolved(snapshot: Snapshot) -> list[Verdict]:
    """Where two symptoms raise one alert, the first that is broken stands for both."""
    found: dict[tuple[str | None, ...], Verdict] = {}
    for verdict in snapshot.verdicts:
        if verdict.unresolved and verdict.symptom not in ONLY_FOR_THE_PAGE:
            other = found.setdefault(series := _series_of(verdict), verdict)
            found[series] = verdict if verdict.broken > other.broken else other
    return list(found.values())


class _Detail(Struct, gc=False):
    verdict: Verdict
    place: str
    text: str
    number: float


def _details(snapshot: Snapshot) -> Iterable[_Detail]:
    """Not a list, which would take tens of megabytes when thousands of queues fail."""
    return (
        _Detail(verdict, *piece)
        for verdict in _unresolved(snapshot)
        if verdict.broken
        for piece in pieces(verdict)
    )


UNRESOLVED = Scope(_unresolved, _OF_VERDICT | _OF_SOME, of_member=True)
DETAIL = Scope(
    _details,
    {name: f"verdict.{name}" for name in UNRESOLVED.labels} | {"place": "place", "text": "text"},
    of_member=True,
)
