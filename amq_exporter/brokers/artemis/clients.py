"""One destination's consumers and producers, from the broker's own lists."""

import json
from typing import Literal

import msgspec
from msgspec import Struct, field

from amq_exporter.brokers.clients import Client, Clients
from amq_exporter.brokers.collector import BrokerContext
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Exec
from amq_exporter.snapshot import Destination, Queue

# Only one page is asked for, which bounds the reply and is more than a terminal shows.
_MOST_LISTED = 500
# A client that closes during the listing makes the broker throw, so the call is tried again.
_RETRIES = 4


class _Row(Struct, rename="camel"):
    """Releases before 2.28 have none of the counts."""

    id: str
    session: str
    client_id: str = field(default="", name="clientID")
    user: str = ""
    validated_user: str = ""
    protocol: str = ""
    queue_type: str = ""
    remote_address: str = ""
    messages_in_transit: int | None = None
    messages_acknowledged: int | None = None
    messages_acknowledged_awaiting_commit: int = 0
    msg_sent: int | None = None


class _Page(Struct):
    data: list[_Row]
    count: int


async def read(context: BrokerContext, reads: PacedReads, destination: Destination) -> Clients:
    consuming = sending = _first_page("ADDRESS", destination.name)
    if isinstance(destination, Queue):
        consuming = _first_page("QUEUE", destination.name)
        sending = _first_page("ADDRESS", destination.address or destination.name)
    consumers, producers = await reads.bulk(
        Exec(context.bean.mbean, "listConsumers", consuming, retries=_RETRIES),
        Exec(context.bean.mbean, "listProducers", sending, retries=_RETRIES),
    )
    clients = Clients()
    _add(clients, "consumer", consumers, is_topic=not isinstance(destination, Queue))
    _add(clients, "producer", producers)
    clients.notes.append("A producer that names the address in each send may not be listed.")
    return clients


def _first_page(column: str, value: str) -> list[object]:
    return [json.dumps({"field": column, "operation": "EQUALS", "value": value}), 1, _MOST_LISTED]


def _add(
    clients: Clients, role: Literal["consumer", "producer"], answer: object, is_topic: bool = False
) -> None:
    try:
        # Some releases write numbers as text.
        page = msgspec.json.decode(str(answer), type=_Page, strict=False)
    except ValueError:
        clients.notes.append(f"The broker gave no list of {role}s.")
        return
    if page.count > _MOST_LISTED:
        clients.notes.append(f"Only {_MOST_LISTED} of its {page.count:,} {role}s are listed.")
    for row in page.data:
        # An address can have both a topic's subscriptions and plain queues.
        if is_topic and row.queue_type == "anycast":
            continue
        held, done = row.messages_in_transit, row.messages_acknowledged
        uncommitted = row.messages_acknowledged_awaiting_commit
        clients.listed[f"{role}/{row.session}/{row.id}"] = Client(
            role,
            row.client_id or None,
            row.remote_address.removeprefix("/") or None,
            row.validated_user or row.user or None,
            row.protocol or None,
            None if held is None else held + uncommitted,
            row.msg_sent if done is None else done - uncommitted,
        )
