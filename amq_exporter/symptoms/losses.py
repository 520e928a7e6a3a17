"""Messages that are lost, and destinations that run out of room."""

from typing import Any

from amq_exporter.snapshot import Address, DeletedQueue, Fact, Queue, Topic
from amq_exporter.symptoms.case import SHORTEST_LOOK, Case, Measure, symptom
from amq_exporter.symptoms.facts import counted, lasted, sized, titled

# Flow control that lets a message through within this time is at work, as with a slow consumer.
_LONGEST_WITHOUT_ROOM = 240
# A DLQ may be set to page from its first message, so this little on disk is no overflow.
_SMALL_DLQ_BYTES = 1 << 20
_LOSSES = {
    "lost_refused": " refused after an asynchronous send",
    "lost_temp_full": " discarded by a full temp store",
    "lost_address_full": " dropped by a full address",
    "lost_failed": " that failed in a consumer",
}
_WHEN_FULL = {"drop": "dropped", "fail": "refused", "block": "blocked"}

Destination = Queue | Topic


def _events(case: Case[Any], before: str, **endings: str) -> Measure | None:
    """Broken for as long as events of any of these kinds keep coming."""
    if not case.past.has_failed:
        return None
    counts = {kind: case.ongoing(kind) for kind in endings}
    if any(counts.values()):
        facts = [titled(counted(before, n, after=endings[kind])) for kind, n in counts.items() if n]
        return Measure(sum(counts.values()), 0, facts)
    return Measure(None, 0, unsure=True) if any(map(case.may_have_missed, endings)) else None


@symptom("ActiveMQSpillOnset", "destination_overflow", "bool", Queue, Topic)
def spill(case: Case[Destination]) -> Measure | None:
    """1 while a destination has more messages than fit in memory.

    Neither usage shows that: memory falls to 0 in a spill, and the temp store reads 0% for the
    first 500 MB of a stock limit.
    """
    destination, on_disk = case.subject, case.subject.spilled_bytes
    is_queue = isinstance(destination, Queue)
    waiting = destination.messages if isinstance(destination, Queue) else destination.pending
    if not destination.spilling:
        is_unknown = destination.spilling is None and (waiting or not is_queue)
        return (
            Measure(None, 0, unsure=True) if is_unknown and case.scene.failed_collectors else None
        )
    is_dlq = isinstance(destination, Queue) and destination.dlq
    if is_dlq and on_disk is not None and on_disk < _SMALL_DLQ_BYTES:
        return None
    about = "about " if destination.spilled_messages is None else ""
    facts = [
        titled(sized(about, on_disk, " spilled to disk") if on_disk else Fact("spilling to disk"))
    ]
    facts += [titled(Fact("", waiting, after=" waiting"))] if waiting else []
    if destination.consumers is not None:
        facts.append(counted("it has ", destination.consumers, "consumer"))
    return Measure(1, 0, facts)


def _without_room(case: Case[Any], *given: Fact) -> Measure:
    seconds = case.scene.history.now - (case.past.no_room_since or 0)
    facts = [titled(given[0]), titled(lasted("nothing has arrived for ", seconds)), *given[1:]]
    return Measure(
        seconds,
        _LONGEST_WITHOUT_ROOM,
        facts,
        case.may_be_longer(seconds),
        case.lasted_throughout(seconds),
    )


@symptom(
    "ActiveMQProducersBlocked", "destination_blocked", "seconds", Queue, Topic, needs=("producers",)
)
def blocked(case: Case[Destination]) -> Measure | None:
    """For how long producers have been blocked and no message has arrived."""
    if case.past.no_room_since is None:
        return None
    destination = case.subject
    # The broker does not report a producer that a topic subscriber's full cursor holds.
    inferred = (
        destination.producers if isinstance(destination, Topic) and destination.spilling else 0
    )
    producers = destination.blocked_producers or inferred
    return (
        _without_room(case, counted("", producers, "producer", " blocked")) if producers else None
    )


@symptom("ActiveMQProbableSilentLoss", "queue_refusing", "seconds", Queue, needs=("producers",))
def silent_loss(case: Case[Queue]) -> Measure | None:
    """For how long, with the temp store full, producers have been connected and have neither been
    blocked nor enqueued anything. With sendFailIfNoSpace, asynchronous sends are then dropped."""
    queue = case.subject
    if case.past.no_room_since is None or queue.blocked_producers != 0:
        return None
    if queue.refused is not None and not case.ongoing("refused"):
        return None
    fact = counted("the temp store is full, and it has ", queue.producers or 0, "producer")
    measure = _without_room(case, Fact("sends are probably lost"), fact, Fact("none is blocked"))
    if not (queue.spilling or case.change(900).arrived):
        # With no spill and no recent arrival, the producers may only be idle.
        return Measure(None, measure.limit, unsure=True)
    return measure


@symptom(
    "ActiveMQMessagesLost",
    "destination_lost",
    "messages",
    Queue,
    Topic,
    DeletedQueue,
    pages=True,
    needs=("plugin",),
)
def lost(case: Case[Destination | DeletedQueue]) -> Measure | None:
    """Messages lost with no error to the sender and no dead letter, since the losses began. For a
    queue that the broker has deleted by itself, it is the last depth that was read."""
    if isinstance(case.subject, DeletedQueue):
        depth = case.subject.messages
        facts = [
            counted("auto-deleted, and last seen with ", depth),
            Fact("they are lost, unless a consumer took them since that scrape"),
        ]
        step = "Have them sent again, and set auto-delete-queues-message-count to 0."
        return Measure(depth, 0, facts, step=step)
    return _events(case, "lost ", **_LOSSES) if case.subject.lost else None


@symptom(
    "ActiveMQSpilledMessagesLost",
    "queue_vanished",
    "messages",
    Queue,
    pages=True,
    needs=("cursors",),
)
def spilled_and_lost(case: Case[Queue]) -> Measure | None:
    """Messages that the queue counts and no longer has. A refused send can leave one counted."""
    missing, watch = case.subject.missing_messages, case.past.watch
    if not missing:
        return None
    # The count and the cursor are read at different instants, so they agree only on an idle queue.
    is_idle = not watch or case.scene.history.now - watch.moved_at >= SHORTEST_LOOK
    is_lasting = is_idle or case.change(SHORTEST_LOOK).depth >= 0
    is_settled = is_lasting and case.watched >= SHORTEST_LOOK
    facts = [
        titled(counted("lost ", missing, after=" to a full temp store")),
        Fact("it still counts them"),
    ]
    return Measure(
        missing if is_settled else None, 1, facts, unsure=missing > 1, suspected=missing > 1
    )


@symptom(
    "ActiveMQMessagesDiscarded",
    "topic_discarding",
    "messages",
    Topic,
    pages=True,
    needs=("consumers",),
)
def discarded(case: Case[Topic]) -> Measure | None:
    """Messages thrown away for slow subscribers, since that began."""
    return _events(case, "discarded ", discarded=" for slow subscribers")


@symptom(
    "ActiveMQFailedMessagesDropped",
    "queue_dropping",
    "messages",
    Queue,
    pages=True,
    needs=("dead-letters",),
)
def dropped(case: Case[Queue]) -> Measure | None:
    """Messages that ran out of delivery attempts and had no DLQ to go to, since that began."""
    measure = _events(case, "deleted ", dropped=" that ran out of delivery attempts")
    # A purge counts as killed too, but comes with no failed attempts.
    if measure and case.change(900).redispatched <= 0:
        return Measure(None, 0, unsure=True)
    return measure


@symptom(
    "ActiveMQAddressFull", "address_refusing", "bool", Address, needs=("addresses", "policies")
)
def address_full(case: Case[Address]) -> Measure | None:
    """1 while an Artemis address is at its limit and does not page, or an operator blocks it."""
    address, policy = case.subject, case.subject.full_policy
    if address.blocked:
        return Measure(1, 0, [Fact("blocked by an operator, so sends wait")], policy="block")
    if not policy:
        return None
    facts = [Fact(f"full, and sends are {_WHEN_FULL[policy]}")]
    if policy == "drop" and (dropped := _unqueued(case)):
        facts.append(counted("it has dropped at least ", dropped))
    return Measure(1, 0, facts, policy=policy)


def _unqueued(case: Case[Address]) -> float:
    """How many messages have reached no queue since that began, or 0 if it is by design."""
    if not case.subject.is_losing or case.subject.unqueued_by != "nothing":
        return 0
    seen = case.scene.history.unqueued.get(case.subject.name)
    return seen.run.count if seen and seen.run else 0


@symptom(
    "ActiveMQMessagesUnrouted",
    "address_undelivered",
    "messages",
    Address,
    pages=True,
    needs=("addresses", "topics", "bindings"),
)
def unrouted(case: Case[Address]) -> Measure | None:
    """Messages sent to an Artemis address that found no queue, since that began. Where it has
    queues of only the other routing type, this is a lower bound."""
    address = case.subject
    # Sends that are rolled back reach no queue either, so the counters alone prove nothing.
    if (
        address.has_queues
        and address.has_type_without_queue
        and not address.full_policy
        and (missed := _unqueued(case))
    ):
        why = Fact("they were sent with a routing type for which the address has no queue")
        return Measure(missed, 0, [counted("at least ", missed, after=" found no queue"), why])
    # It is normal for a topic to have no subscriber, and for a filter to reject a message.
    is_by_design = address.unqueued_by not in (None, "nothing")
    if address.has_queues or is_by_design or address.name in case.scene.history.topics:
        return None
    return _events(case, "", unrouted=" found no queue")
