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
    Column,
    Levels,
    Panel,
    graph,
    listing,
    number,
)
from grafana.generator.promql import (
    BROKER,
    DESTINATION,
    LINES,
    ROWS,
    both,
    either,
    growth,
    highest,
    labelled,
    leaders,
    of_broker,
    of_destination,
    peak,
    queue,
    rate,
    topic,
)
from grafana.generator.shared import USAGE_HELP

TIME_TO_FULL = " or ".join(
    [
        of_broker("activemq:storage_time_to_full:seconds"),
        labelled(of_broker("activemq:disk_time_to_full:seconds"), "store", "disk"),
    ]
)
TIME_HELP = (
    "An estimate, at the last half hour's pace. Absent for a store that is not growing or is "
    "already full."
)
TIME_LEFT: Levels = {0: "red", 3600: "orange", 4 * 3600: "green"}
TEMP = of_broker("activemq_broker_temp_usage_ratio")


def build() -> Dashboard:
    return frame(
        links.SPILL,
        "Spill and storage",
        "Who is filling the disk, and how long is left?",
        {
            "Is the broker overflowing?": [_headlines(), [_timeline()]],
            "Who is spilling, and how long is left?": [[_culprits()], _outlook()],
            "Are producers blocked, or messages lost?": [_classic_harm(), _artemis_harm()],
            "Is the disk shared? (needs the broker's data directory)": [_disk()],
        },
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
        ),
        number(
            "Fullest temp store (Classic)", USAGE_HELP, f"max({TEMP})", units.PercentUnit, USAGE
        ),
        number(
            "Soonest full (estimate)",
            TIME_HELP,
            f"min({TIME_TO_FULL})",
            units.Seconds,
            TIME_LEFT,
            empty="No forecast",
        ),
        number(
            "Blocked producers (Classic)",
            "Held by flow control now. The broker misses those held by a topic's slow subscriber.",
            f"sum({both('blocked_producers')})",
            levels=ANY_IS_BAD,
        ),
        number(
            "Discarded in 10 min (Classic)",
            "Messages that topics threw away for slow subscribers.",
            f"sum({of_destination('activemq:topic_discarded:increase10m')})",
            levels=ANY_IS_SUSPECT,
        ),
    ]


def _timeline() -> Panel:
    return graph(
        "Memory, temp and store",
        "On Classic a spill starts near 70% of memory, and memory then falls to 0 while temp "
        "rises. Temp is in whole percents: at the stock limit, 500 MB can spill before it moves.",
        units.PercentUnit,
        PER_BROKER,
        memory=highest(of_broker("activemq_broker_memory_usage_ratio")),
        temp=highest(TEMP),
        store=highest(of_broker("activemq_broker_store_usage_ratio")),
    ).axis_soft_max(1)


def _culprits() -> Panel:
    spilling = f"{both('spilling')} == 1"
    return listing(
        "Who is spilling",
        f"The {ROWS} largest. The usual cause is an absent, slow or stuck consumer.",
        (*BROKER, "kind", "destination"),
        Column("Spilled (estimate)", both("spilled_bytes"), units.BytesIEC),
        Column("Messages", either(queue("messages"), topic("pending_messages"))),
        Column("Consumers", both("consumers"), levels={0: "red", 1: "green"}),
        Column("In", both("enqueued_total", "rate({}[5m])"), units.MessagesPerSecond),
        Column("Out", both("dequeued_total", "rate({}[5m])"), units.MessagesPerSecond),
        # An Artemis topic spills without a size.
        ranking=f"({both('spilled_bytes')} and {spilling}) or {spilling}",
    )


def _outlook() -> list[Panel]:
    return [
        graph(
            "Spilled by destination (estimate)",
            f"The {LINES} destinations that spilled the most in this time range.",
            units.BytesIEC,
            PER_KIND,
            spilled=leaders(both("spilled_bytes"), both("spilled_bytes", peak("{}")) + " > 0"),
        ),
        listing(
            "Time to full (estimate)",
            TIME_HELP,
            (*BROKER, "store"),
            Column("Time left", TIME_TO_FULL, units.Seconds, TIME_LEFT),
            empty="No forecast",
            ascending=True,
        ).height(9),
    ]


def _classic_harm() -> list[Panel]:
    discarded = topic("discarded_total")
    return [
        graph(
            "Blocked producers by destination (Classic)",
            "Empty when no producer was seen blocked in this time range.",
            units.Short,
            PER_KIND,
            blocked=leaders(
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
        graph(
            "Lost while spilling (Classic, lower bound)",
            "Messages that a spilling queue still counts but has discarded.",
            units.Short,
            PER_DESTINATION,
            missing=highest(queue("missing_messages")),
        ),
    ]


def _artemis_harm() -> list[Panel]:
    full = f"{of_destination('activemq_address_full')} == 1"
    return [
        graph(
            "Address memory (Artemis)",
            f"The {LINES} fullest addresses, against max-size-bytes or else global-max-size.",
            units.PercentUnit,
            PER_DESTINATION,
            usage=highest(of_destination("activemq_address_limit_ratio")),
        ).height(8),
        listing(
            "Full addresses (Artemis)",
            "Addresses that drop, reject or block sends now, with their policy.",
            (*DESTINATION, "policy"),
            Column("State", full, states={1: ("full", "red")}),
            ranking=full,
        ),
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
        listing(
            "Shared filesystem",
            "On a shared filesystem, overflow can take the room that persistent messages need.",
            BROKER,
            Column(
                "Filesystem",
                of_broker("activemq_directories_share_filesystem"),
                states={0: ("separate", "green"), 1: ("shared", "orange")},
            ),
        ).height(9),
    ]
