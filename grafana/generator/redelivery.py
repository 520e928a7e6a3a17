"""Are consumers finishing what they are given?"""

from grafana_foundation_sdk.builders.dashboard import Dashboard
from grafana_foundation_sdk.models import units

from grafana.generator import links
from grafana.generator.frame import frame
from grafana.generator.panels import (
    ANY_IS_SUSPECT,
    PER_BROKER,
    PER_DESTINATION,
    Panel,
    graph,
    number,
    stacked,
)
from grafana.generator.promql import (
    BROKER,
    DESTINATION,
    LINES,
    ROWS,
    by,
    count_destinations,
    growth,
    highest,
    leaders,
    measure,
    of_broker,
    peak,
    queue,
    rate,
)
from grafana.generator.shared import (
    AGE,
    AGE_HELP,
    COMPLETED,
    DEQUEUES_HELP,
    EXPIRED,
    FAILED,
    REDELIVERED,
    REDELIVERED_HELP,
)
from grafana.generator.tables import Column, listing

REDISPATCHING = (
    f"({measure('queue_redeliveries_per_second')}"
    f" > {measure('queue_redeliveries_limit_per_second')})"
)
STALLED = f"({measure('queue_stalled_seconds')} >= 300)"
# DLQs ignore the destination variable: whoever picks a source queue still wants to see them.
IS_DLQ = f"{of_broker('activemq_queue_dlq')} == 1"
WAS_DLQ = f"{peak(of_broker('activemq_queue_dlq'))} == 1"
DEPTH = of_broker("activemq_queue_messages")


def build() -> Dashboard:
    return frame(
        links.REDELIVERY,
        "Redelivery and dead letters",
        "Are consumers finishing what they are given?",
        {
            "": [_headlines(), [_suspects()]],
            "Does dispatch turn into completion?": [_flow(), _holding()],
            "Where do the dead letters come from?": [_dead_letters()],
            "Retrying, hung or gone?": [_consumers()],
            "Retrying or hung, by transaction (Classic)": [[_transactions()]],
        },
        "destination",
    )


def _headlines() -> list[Panel]:
    return [
        number(
            "Queues redelivering",
            f"Above the limit of ActiveMQRedeliveryDivergence. {REDELIVERED_HELP}",
            count_destinations(REDISPATCHING),
            levels=ANY_IS_SUSPECT,
        ),
        number(
            "Queues stalled",
            "Their consumers hold messages and have acknowledged none for 5 minutes. On Classic, "
            "a rollback loop inside the client looks like this and moves no counter.",
            count_destinations(STALLED),
            levels=ANY_IS_SUSPECT,
        ),
        number(
            "DLQ arrivals in 10 min",
            "What the chosen brokers' DLQs received, from any source, expired messages included.",
            f"sum({of_broker('activemq_queue_recent_dead_letters')})",
            levels=ANY_IS_SUSPECT,
        ),
        number(
            "Messages in DLQs",
            "Messages in the chosen brokers' DLQs. Classic has none until its first dead letter.",
            f"sum({DEPTH} and {IS_DLQ})",
            trend=True,
        ),
    ]


def _suspects() -> Panel:
    per_second = units.MessagesPerSecond
    return listing(
        "Queues in trouble",
        f"The {ROWS} deepest that are stalled, redelivering or dead-lettering. One points to a "
        f"poison message; many at once, to something their consumers share. {REDELIVERED_HELP}",
        DESTINATION,
        Column("Messages", queue("messages")),
        Column("In flight", queue("inflight_messages")),
        Column("Consumers", queue("consumers")),
        Column("Completed", COMPLETED, per_second),
        Column("Redelivered", REDELIVERED, per_second),
        Column("Dead letters", FAILED, per_second),
        Column("Oldest", AGE, units.Seconds),
        ranking=f"{queue('messages')} and ({STALLED} or {REDISPATCHING} or {FAILED} > 0)",
    )


def _flow() -> list[Panel]:
    dispatched = " or ".join(
        rate(queue(name), "5m") for name in ("dispatched_total", "acknowledge_attempts_total")
    )
    return [
        graph(
            "Dispatch against completion",
            "Summed over the chosen queues, over 5 minutes. A lasting gap is work done again or "
            "thrown away. On Artemis, acknowledgement attempts stand in for dispatches.",
            units.MessagesPerSecond,
            PER_BROKER,
            dispatched=by("sum", BROKER, dispatched),
            completed=by("sum", BROKER, COMPLETED),
        ),
        stacked(
            graph(
                "How messages left",
                DEQUEUES_HELP,
                units.MessagesPerSecond,
                PER_BROKER,
                completed=by("sum", BROKER, COMPLETED),
                dead_lettered=by("sum", BROKER, FAILED),
                expired=by("sum", BROKER, EXPIRED),
            )
        ),
    ]


def _holding() -> list[Panel]:
    in_flight = queue("inflight_messages")
    holding_most = f"{peak(in_flight)} > 0"
    return [
        graph(
            "Redeliveries by queue",
            f"{REDELIVERED_HELP} That also counts a healthy consumer that reconnects for each "
            "message.",
            units.MessagesPerSecond,
            PER_DESTINATION,
            redelivered=leaders(REDELIVERED, f"{peak(REDELIVERED)} > 0"),
        ),
        graph(
            "In flight against prefetch",
            f"The {LINES} queues with the most in flight. Pinned at the prefetch, which only "
            "Classic reports, consumers receive without finishing.",
            units.Short,
            PER_DESTINATION,
            in_flight=leaders(in_flight, holding_most),
            prefetch=leaders(queue("prefetch_capacity_messages"), holding_most),
        ),
    ]


def _dead_letters() -> list[Panel]:
    by_source = queue("dead_lettered_total")
    return [
        graph(
            "Dead letters by source",
            "Over 5 minutes, without expired messages. Classic needs advisories or the plugin; "
            "Artemis includes purges.",
            units.MessagesPerSecond,
            PER_DESTINATION,
            dead_lettered=leaders(FAILED, f"{growth(by_source)} > 0"),
        ),
        graph(
            "DLQ depth",
            f"The {LINES} deepest DLQs of the chosen brokers. Inspect one before you purge it.",
            units.Short,
            PER_DESTINATION,
            messages=leaders(DEPTH, f"{peak(DEPTH)} and {WAS_DLQ}"),
        ),
    ]


def _consumers() -> list[Panel]:
    return [
        graph(
            "Oldest message",
            f"The {LINES} oldest outside DLQs. {AGE_HELP}",
            units.Seconds,
            PER_DESTINATION,
            age=leaders(AGE, f"{peak(AGE)} unless {WAS_DLQ}"),
        ),
        graph(
            "Consumers",
            f"On the {LINES} deepest queues that are not DLQs. Churn with a burst of re-dispatch "
            "points to a deployment.",
            units.Short,
            PER_DESTINATION,
            consumers=leaders(queue("consumers"), f"{peak(queue('messages'))} unless {WAS_DLQ}"),
        ).decimals(0),
    ]


def _transactions() -> Panel:
    return graph(
        "Oldest transaction (Classic)",
        "On stalled queues. Near 0, the consumers are retrying; growing, they are hung.",
        units.Seconds,
        PER_DESTINATION,
        age=highest(queue("oldest_transaction_age_seconds")),
    )
