"""The facts that accompany a backlog's symptom: its cause, its rates and its consumers."""

from collections.abc import Sequence

from amq_exporter.snapshot import Cause, Consumer, Fact, Progress, Queue, Snapshot, StuckConsumer
from amq_exporter.symptoms.facts import counted, lasted, of_client, rate, titled

_NO_PROGRESS = Progress(0)
# Arrivals and departures are read at different moments, so a smaller difference is no drain.
_SMALLEST_DRAIN = 0.02
# A depth that leaves within this many seconds is only messages in transit, and not a backlog.
_SHORTEST_BACKLOG_SECONDS = 10
# A slower rate would be rounded to 0 an hour.
_SLOWEST = 0.05 / 3600


def explained(
    queue: Queue,
    facts: Sequence[Fact],
    stuck: Sequence[StuckConsumer],
    consumers: Sequence[Consumer],
    snapshot: Snapshot,
) -> list[Fact]:
    """A symptom's own facts, with those of its queue."""
    title = [fact for fact in facts if fact.in_title] or [titled(_headline(queue))]
    depth = [titled(Fact("", queue.messages, after=" waiting"))] if queue.messages else []
    rest = [fact for fact in facts if not fact.in_title]
    rest += [*_rates(queue), *about_cause(queue, stuck, consumers)]
    is_linked = snapshot.link_traffic and not (queue.subscriber or queue.link)
    if is_linked and queue.cause is Cause.NO_CONSUMER:
        rest.append(Fact("if its consumers are on another broker, the messages are stranded here"))
    return [*title, *depth, *rest]


def about_whose(queue: Queue, facts: list[Fact]) -> list[Fact]:
    """Puts the name of the link or the subscription, if any, before the facts."""
    if queue.link:
        facts = [titled(Fact(f"link {queue.link}")), *facts]
    if each := queue.subscriber:
        whose = f" of {each.client_id}" if each.client_id else ""
        who = f"subscription {each.name}{whose}" if each.is_named else f"a subscriber{whose}"
        own = [Fact(f"its queue is {queue.name}")] * (queue.is_queue and queue.name != each.name)
        own += [Fact("if it uses DUPS_OK_ACKNOWLEDGE, this is no fault")] * each.may_hold_a_batch
        facts = [titled(Fact(who, names_client=not each.is_named)), *facts, *own]
    return facts


def _headline(queue: Queue) -> Fact:
    progress = queue.progress or _NO_PROGRESS
    retrying = progress.retrying_seconds, queue.retry_age_seconds, queue.stuck_consumer_age_seconds
    # The title has already named a subscriber, which needs no other subject.
    who = "" if queue.subscriber and queue.consumers == 1 else "consumers "
    words, seconds = {
        Cause.NO_CONSUMER: ("no consumer", progress.unattended_seconds),
        Cause.ONE_STUCK: ("one consumer stuck", queue.stuck_consumer_age_seconds),
        Cause.ALL_HUNG: (f"all {who}hung" if who else "hung", progress.all_stuck_seconds),
        Cause.RETRYING: ("retrying", next(filter(None, retrying), None)),
        Cause.HUNG_OR_RETRYING: (f"{who}hung or retrying", progress.still_seconds),
        Cause.UNWANTED: (
            "messages taken by no consumer",
            progress.unclaimed_seconds or progress.still_seconds,
        ),
        Cause.TOO_SLOW: (f"{who}too slow", None),
        Cause.PAUSED: ("paused", progress.still_seconds),
        Cause.IN_DOUBT: ("held by an in-doubt transaction", None),
        Cause.LINK: ("not forwarded", queue.stuck_consumer_age_seconds or progress.still_seconds),
        Cause.STRANDED: ("stranded", progress.unclaimed_seconds or progress.still_seconds),
        Cause.UNKNOWN: ("not moving", progress.still_seconds),
    }[queue.cause] if queue.cause else ("messages are late", None)  # fmt: skip
    return lasted(f"{words} for ", seconds) if seconds else Fact(words)


def _rates(queue: Queue) -> list[Fact]:
    rate_in, rate_out = queue.enqueued_per_second, queue.dequeued_per_second
    if rate_in is None or rate_out is None or not queue.messages:
        return []
    facts = [
        rate("in: ", rate_in) if rate_in > _SLOWEST else Fact("in: none"),
        rate("out: ", rate_out) if rate_out > _SLOWEST else Fact("out: none"),
    ]
    # No drain time applies where others flow past the stuck messages, or there is no backlog.
    is_passed_over = queue.cause in (Cause.ONE_STUCK, Cause.RETRYING, Cause.UNWANTED)
    if (rate_out and is_passed_over) or queue.messages <= rate_out * _SHORTEST_BACKLOG_SECONDS:
        return facts
    if rate_out - rate_in <= _SMALLEST_DRAIN * rate_out:
        return [*facts, Fact("at this pace it will never drain")]
    return [*facts, lasted("at this pace it drains in ", queue.messages / (rate_out - rate_in))]


def about_cause(
    queue: Queue, stuck: Sequence[StuckConsumer], consumers: Sequence[Consumer] = ()
) -> list[Fact]:
    facts = [Fact(f"cause: {queue.cause}")] if queue.cause else []
    clients = (
        " at ".join(filter(None, [c.client_id, c.remote_address])) for c in stuck if c.seconds
    )
    named = [Fact(f"client: {client}") for client in dict.fromkeys(filter(None, clients))]
    busiest = max(consumers, key=lambda each: (each.held, each.key), default=None)
    if not named and busiest and busiest.held and busiest.client:
        named = [counted(f"the client that holds most is {busiest.client}, with ", busiest.held)]
    facts += map(of_client, named)
    if (age := queue.oldest_transaction_age_seconds) is not None:
        restarting = Fact("transactions keep restarting")
        facts.append(
            restarting
            if queue.cause is Cause.RETRYING
            else lasted("a transaction has been open for ", age)
        )
    return facts
