"""Who is filling the disk, and how long is left?"""

from grafana_foundation_sdk.builders.dashboard import Dashboard
from grafana_foundation_sdk.models import units

from grafana.generator import links
from grafana.generator.frame import frame
from grafana.generator.panels import (
    ANY_IS_BAD,
    ANY_IS_SUSPECT,
    PER_BROKER,
    PER_DESTINATION,
    PER_KIND,
    USAGE,
    Levels,
    Panel,
    States,
    graph,
    number,
)
from grafana.generator.promql import (
    BROKER,
    DESTINATION,
    LINES,
    ROWS,
    both,
    by,
    count_destinations,
    either,
    growth,
    highest,
    labelled,
    leaders,
    measure,
    of_broker,
    of_destination,
    peak,
    queue,
    rate,
    topic,
)
from grafana.generator.shared import LOST, USAGE_HELP, address_memory, losses, usage, usage_timeline
from grafana.generator.tables import Column, listing

TIME_TO_FULL = " or ".join(
    [
        of_broker("activemq:storage_time_to_full:seconds"),
        labelled(of_broker("activemq:disk_time_to_full:seconds"), "store", "disk"),
        f"0 * ({of_broker('activemq:storage_usage:ratio')} >= 1)",
    ]
)
TIME_HELP = "An estimate, at the last half hour's pace. Absent for a store that is not growing."
TIME_LEFT: Levels = {0: "red", 3600: "orange", 4 * 3600: "green"}
FULLEST = f"The fullest. {USAGE_HELP}"
FULL_NOW: States = {0: ("Full now", "red")}
FULL_ADDRESSES = f"{of_destination('activemq_address_full')} == 1"
DISCARDED = measure("topic_discarding_messages")
# Whatever the cause, a sender to these is held up or its messages are thrown away.
HARMED = " or ".join(
    by("group", DESTINATION, harm)
    for harm in (
        FULL_ADDRESSES,
        f"{both('blocked_producers')} > 0",
        f"{DISCARDED} > 0",
        f"{queue('missing_messages')} > 0",
        of_destination("activemq:lost:increase10m"),
    )
)


def build() -> Dashboard:
    return frame(
        links.SPILL,
        "Spill and storage",
        "Who is filling the disk, and how long is left?",
        {
            "": [_headlines(), [_culprits()], [_victims()], [usage_timeline(), _spills()]],
            "How long is left?": [[_time_left()]],
            "Is the disk shared? (needs the broker's data directory)": [_disk(), [_sharing()]],
            "Are producers blocked, or messages lost? (Classic)": _classic_harm(),
            "Which addresses are filling? (Artemis)": [[address_memory()]],
        },
        "destination",
    )


def _headlines() -> list[Panel]:
    return [
        number(
            "Destinations spilling",
            "Queues and topics that have overflow on disk now.",
            f"sum({both('spilling')})",
            levels=ANY_IS_SUSPECT,
        ),
        number(
            "Spilled (estimate)",
            "Bytes that have overflowed to disk, estimated from message sizes.",
            f"sum({both('spilled_bytes')})",
            units.BytesIEC,
            trend=True,
        ),
        number(
            "Temp store (Classic)",
            FULLEST,
            f"max({usage('temp')})",
            units.PercentUnit,
            USAGE,
            trend=True,
        ),
        number(
            "Soonest full (estimate)",
            TIME_HELP,
            f"min({TIME_TO_FULL})",
            units.Seconds,
            TIME_LEFT,
            states=FULL_NOW,
        ),
        number(
            "Persistent store",
            FULLEST,
            f"max({usage('store')})",
            units.PercentUnit,
            USAGE,
            trend=True,
        ),
        number(
            "Blocking or losing",
            "Destinations that hold up their producers, or throw messages away.",
            count_destinations(HARMED),
            levels=ANY_IS_BAD,
        ),
    ]


def _victims() -> Panel:
    return listing(
        "Who is blocking or losing",
        "Policy is what a full Artemis address does. The others are Classic's: discards and losses "
        "in 10 minutes, and messages that a spilling queue counts but no longer has. Losses need "
        "the plugin.",
        DESTINATION,
        Column("Blocked producers", both("blocked_producers"), levels=ANY_IS_BAD),
        Column("Discarded", DISCARDED, levels=ANY_IS_BAD),
        Column("Lost", by("sum", DESTINATION, LOST), levels=ANY_IS_BAD),
        Column("Missing", queue("missing_messages"), levels=ANY_IS_BAD),
        Column("Full", FULL_ADDRESSES, shows=("policy",)),
        ranking=HARMED,
    ).height(5)


def _culprits() -> Panel:
    spilling = f"{both('spilling')} == 1"
    return listing(
        "Who is spilling",
        f"The {ROWS} largest. The usual cause is an absent, slow or stuck consumer.",
        (*DESTINATION, "kind"),
        Column("Spilled (estimate)", both("spilled_bytes"), units.BytesIEC),
        Column("Messages", either(queue("messages"), topic("pending_messages"))),
        Column("Consumers", both("consumers"), levels={0: "red", 1: "green"}),
        Column("In", both("enqueued_total", "rate({}[5m])"), units.MessagesPerSecond),
        Column("Out", both("dequeued_total", "rate({}[5m])"), units.MessagesPerSecond),
        # An Artemis topic spills without a size.
        ranking=f"({both('spilled_bytes')} and {spilling}) or {spilling}",
    ).height(5)


def _spills() -> Panel:
    return graph(
        "Spilled by destination (estimate)",
        f"The {LINES} destinations that spilled the most in this time range.",
        units.BytesIEC,
        PER_KIND,
        spilled=leaders(both("spilled_bytes"), both("spilled_bytes", peak("{}")) + " > 0"),
    )


def _time_left() -> Panel:
    return listing(
        "Time to full (estimate)",
        TIME_HELP,
        (*BROKER, "store"),
        Column("Time left", TIME_TO_FULL, units.Seconds, TIME_LEFT, FULL_NOW),
        ascending=True,
    ).height(5)


def _classic_harm() -> list[list[Panel]]:
    discarded = topic("discarded_total")
    return [
        [
            graph(
                "Blocked producers by destination (Classic)",
                "Empty when no producer was seen blocked in this time range.",
                units.Short,
                PER_KIND,
                blocked_producers=leaders(
                    both("blocked_producers"), both("blocked_producers", peak("{}")) + " > 0"
                ),
            ),
            graph(
                "Topic discards (Classic)",
                "Messages thrown away because a subscriber is over its pending limit.",
                units.MessagesPerSecond,
                PER_DESTINATION,
                discarded=leaders(rate(discarded), f"{growth(discarded)} > 0"),
            ),
        ],
        [
            graph(
                "Losses (plugin)",
                "Messages gone with no error to the sender and no dead letter.",
                units.MessagesPerSecond,
                PER_KIND,
                lost=losses(),
            ),
            graph(
                "Lost while spilling (Classic, lower bound)",
                "Messages that a spilling queue still counts but has discarded.",
                units.Short,
                PER_DESTINATION,
                lost=highest(queue("missing_messages")),
            ),
        ],
    ]


def _disk() -> list[Panel]:
    per_store = "{{store}} · " + PER_BROKER
    return [
        graph(
            "Size on disk",
            "The exact size of each store's files.",
            units.BytesIEC,
            per_store,
            size=highest(of_broker("activemq_directory_size_bytes")),
        ),
        graph(
            "Free disk",
            "Free space on each store's filesystem. Lines that coincide share one.",
            units.BytesIEC,
            per_store,
            free=of_broker("activemq_directory_filesystem_free_bytes"),
        ),
    ]


def _sharing() -> Panel:
    return listing(
        "Shared filesystem",
        "On a shared filesystem, overflow can take the room that persistent messages need.",
        BROKER,
        Column(
            "Filesystem",
            of_broker("activemq_directories_share_filesystem"),
            states={0: ("separate", "green"), 1: ("shared", "orange")},
        ),
    ).height(5)
