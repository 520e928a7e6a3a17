"""Queries and panels that more than one dashboard shows."""

from grafana_foundation_sdk.models import units

from grafana.generator.panels import (
    PER_BROKER,
    PER_DESTINATION,
    Levels,
    Panel,
    States,
    graph,
    up_to_full,
)
from grafana.generator.promql import (
    BROKER,
    DESTINATION,
    LINES,
    ROWS,
    both,
    by,
    highest,
    leaders,
    measure,
    of_broker,
    of_destination,
    peak,
    queue,
    rate,
)
from grafana.generator.tables import Column, listing

COMPLETED = of_destination("activemq:queue_completion:rate5m")
REDELIVERED = of_destination("activemq:queue_redelivery:rate5m")
REDELIVERED_HELP = "Redeliveries are exact with the plugin, and otherwise an estimate."
EXPIRED = rate(queue("expired_total"), "5m")
_DEAD_LETTERS = rate(queue("dead_lettered_total"), "5m")
# Classic counts an expired persistent message in both, so there it is taken off the dead letters.
FAILED = (
    f"(({_DEAD_LETTERS} and {queue('killed_total')}) or clamp_min({_DEAD_LETTERS} - {EXPIRED}, 0))"
)
LOST = of_destination("activemq:lost:increase10m")
DEQUEUES_HELP = (
    "A dequeue is not a success: this splits them, over 5 minutes. On Classic, expiries are taken "
    "off the dead letters, and without the plugin purges count as completed."
)
USAGE_HELP = "Against its limit. Classic reports whole percents, so 0 does not mean empty."

AGE = queue("oldest_message_age_seconds")
AGE_HELP = "A lower bound, from the queue's counters. Absent for an empty queue."
WAITING = of_destination("activemq:queue_waiting:seconds")
AGE_LIMIT = measure("queue_waiting_limit_seconds")
AGE_SHARE = f"{WAITING} / {AGE_LIMIT}"
NEAR_LIMIT: Levels = {0.5: "yellow", 1: "red"}

HEAP = " / ".join(of_broker(f"activemq_jvm_heap_{part}_bytes") for part in ("after_gc", "max"))
ROLE = f"{of_broker('activemq_broker_active')} or {of_broker('activemq_up')} - 1"
ROLES: States = {-1: ("unreadable", "red"), 0: ("standby", "blue"), 1: ("active", "green")}

CAUSE = Column("Cause", queue("cause_info"), shows=("cause",))
OWNER = Column("Owner", of_destination("activemq_destination_owner"), shows=("owner",))
SPILLED = Column("Spilled", queue("spilled_bytes"), units.BytesIEC, {1: "orange"})


def behind() -> Panel:
    seconds = of_destination("activemq_backlog_age_seconds")
    return listing(
        "Subscribers and links that are behind",
        f"The {ROWS} for which a message has waited longest, from 30 s on. {AGE_HELP}",
        (*DESTINATION, "subscription", "client_id", "link"),
        Column("Messages", of_destination("activemq_backlog_messages")),
        Column("Oldest", seconds, units.Seconds),
        ranking=seconds,
    ).height(6)


def usage(kind: str) -> str:
    return of_broker(f"activemq_broker_{kind}_usage_ratio")


def losses() -> str:
    """Each second, by destination, where the plugin counts them."""
    rates, totals = (
        by("sum", (*DESTINATION, "kind"), both("lost_total", shape("{}"))) for shape in (rate, peak)
    )
    return leaders(rates, f"{totals} > 0")


def usage_timeline() -> Panel:
    return up_to_full(
        graph(
            "Memory, temp and store",
            "On Classic a spill starts near 70% of memory, and memory then falls to 0 while temp "
            "rises. Temp is in whole percents: at the stock limit, 500 MB can spill before it "
            "moves.",
            units.PercentUnit,
            PER_BROKER,
            **{kind: highest(usage(kind)) for kind in ("memory", "temp", "store")},
        )
    )


def address_memory() -> Panel:
    return up_to_full(
        graph(
            "Address memory (Artemis)",
            f"The {LINES} fullest addresses, against max-size-bytes or else global-max-size.",
            units.PercentUnit,
            PER_DESTINATION,
            usage=highest(of_destination("activemq_address_limit_ratio")),
        )
    )


def queue_traffic() -> Panel:
    def summed(name: str) -> str:
        return by("sum", BROKER, rate(of_broker(f"activemq_queue_{name}_total")))

    return graph(
        "Queue traffic",
        "Messages into and out of each broker's queues. Dequeues include failures.",
        units.MessagesPerSecond,
        PER_BROKER,
        enqueued=summed("enqueued"),
        dequeued=summed("dequeued"),
    )
