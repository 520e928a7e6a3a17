"""What is happening to this queue or topic?"""

from grafana_foundation_sdk.builders.dashboard import Dashboard
from grafana_foundation_sdk.models import units

from grafana.generator import links
from grafana.generator.alerts import firing_alerts, ranked
from grafana.generator.frame import frame
from grafana.generator.panels import (
    ANY_IS_SUSPECT,
    PER_DESTINATION,
    PER_KIND,
    Levels,
    Panel,
    graph,
    number,
    stacked,
)
from grafana.generator.promql import (
    DESTINATION,
    LINES,
    ROWS,
    both,
    by,
    count_alerts,
    either,
    highest,
    leaders,
    of_broker,
    of_destination,
    peak,
    queue,
    rate,
    threshold,
    topic,
)
from grafana.generator.shared import (
    AGE,
    AGE_HELP,
    AGE_LIMIT,
    COMPLETED,
    DEQUEUES_HELP,
    EXPIRED,
    FAILED,
    REDELIVERED,
    REDELIVERED_HELP,
    WAITING,
    address_memory,
    behind,
    losses,
)
from grafana.generator.tables import Column, listing

ANY_AT_ALL: Levels = {0.0001: "red"}
OWN_ALERTS = ranked('destination=~"$destination"', 'destination!=""')
HELD_BACK = (
    f"({queue('left_behind_age_seconds')} > {queue('stuck_consumer_age_seconds')}"
    f" or {queue('stuck_consumer_age_seconds')} > 0 or {queue('left_behind_age_seconds')}"
    f" or {queue('retry_age_seconds')})"
)


def build() -> Dashboard:
    return frame(
        links.DETAIL,
        "Destination",
        "What is happening to this queue or topic?",
        {
            "": [_headlines(), [firing_alerts(OWN_ALERTS).height(5)], _evidence()],
            "Who is at fault?": [[_stuck_clients()], [_dead_letter_routes()]],
            "Is its address full? (Artemis)": [[address_memory()]],
            "Is it keeping up?": [_flow()],
            "Does it get what its team expects?": [_expectations()],
            "Who is connected, and what does it hold?": [_clients()],
            "Which subscriber is behind?": [[behind()], *_subscriptions()],
        },
        "destination",
    )


def _either(name: str, topic_name: str | None = None, shape: str = "{}") -> str:
    """Bounded, since any number of brokers and destinations can be chosen."""
    selectors = queue(name), topic(topic_name or name)
    return leaders(either(*map(shape.format, selectors)), either(*map(peak, selectors)))


def _rate(name: str) -> str:
    return _either(name, shape=rate("{}"))


def _deepest(expression: str) -> str:
    return leaders(expression, peak(queue("messages")))


def _headlines() -> list[Panel]:
    per_second = units.MessagesPerSecond
    return [
        number(
            "Messages",
            "In the queue, or waiting for the topic's subscribers, on all the chosen brokers.",
            f"sum({either(queue('messages'), topic('pending_messages'))})",
            trend=True,
        ),
        number("Consumers", "On all the chosen brokers.", f"sum({both('consumers')})", trend=True),
        number(
            "Oldest",
            f"The oldest message's age. {AGE_HELP}",
            f"max({AGE})",
            units.Seconds,
            trend=True,
        ),
        number("Completed", "Over 5 minutes.", f"sum({COMPLETED})", per_second, trend=True),
        number("Redelivered", REDELIVERED_HELP, f"sum({REDELIVERED})", per_second, trend=True),
        number(
            "Dead letters",
            "Over 5 minutes, without expired messages.",
            f"sum({FAILED})",
            per_second,
            ANY_AT_ALL,
            trend=True,
        ),
        number(
            "Spilled",
            "Bytes that have overflowed to disk. An estimate without the Classic plugin.",
            f"sum({both('spilled_bytes')})",
            units.BytesIEC,
            ANY_IS_SUSPECT,
            trend=True,
        ),
        number(
            "Broker's alerts",
            "Critical alerts and warnings about the broker itself. The Broker link above has them.",
            count_alerts('severity!="info"', 'destination=""', 'broker!=""'),
            levels=ANY_IS_SUSPECT,
        ),
    ]


def _evidence() -> list[Panel]:
    return [
        graph(
            "Backlog",
            "A queue's messages include those in flight. A topic's are summed over subscribers.",
            units.Short,
            PER_KIND,
            messages=_either("messages", "pending_messages"),
        ),
        graph(
            "Age against its limit",
            f"{AGE_HELP} Held back is for a few messages that stay while others flow.",
            units.Seconds,
            PER_DESTINATION,
            oldest=highest(AGE),
            held_back=leaders(HELD_BACK, peak(WAITING)),
            limit=leaders(AGE_LIMIT, f"{peak(AGE)} or {peak(WAITING)}"),
        ),
        stacked(
            graph(
                "How messages left the queue",
                DEQUEUES_HELP,
                units.MessagesPerSecond,
                PER_DESTINATION,
                completed=_deepest(COMPLETED),
                dead_lettered=_deepest(FAILED),
                expired=_deepest(EXPIRED),
            )
        ),
    ]


def _stuck_clients() -> Panel:
    clients = queue("stuck_consumer_info")
    held = f"{queue('stuck_consumer_age_seconds')} or {HELD_BACK}"
    named = (
        f"{clients} * on ({', '.join(DESTINATION)}) group_left () {by('max', DESTINATION, held)}"
    )
    return listing(
        "Stuck clients",
        "Clients that hold or retry messages and complete none. The time is the longest of them.",
        (*DESTINATION, "client_id", "remote_address"),
        Column("Stuck for", named, units.Seconds),
        ranking=clients,
    ).height(4)


def _dead_letter_routes() -> Panel:
    metric = "activemq_queue_dead_letter_route_info"
    known = f"{of_destination(metric)} or " + of_broker(metric, 'dlq=~"$destination"')
    total = of_broker("activemq_queue_dead_lettered_total")
    # A queue may be first seen with its dead letters, where increase() would miss them.
    risen = f"(({total} - {total} offset 10m >= 0) or {total}) > 0"
    routes = f"({known}) * ignoring (dlq) group_left () ({risen})"
    return listing(
        "Dead letters from and to it",
        "In the last 10 minutes. Classic includes expired messages, and needs advisories or the "
        "plugin.",
        (*DESTINATION, "dlq"),
        Column("In 10 min", routes),
        ranking=routes,
    ).height(4)


def _flow() -> list[Panel]:
    discarded = topic("discarded_total")
    return [
        graph(
            "Traffic",
            "Dequeues include failures. Only Classic counts dispatches.",
            units.MessagesPerSecond,
            PER_KIND,
            enqueued=_rate("enqueued_total"),
            dispatched=_rate("dispatched_total"),
            dequeued=_rate("dequeued_total"),
        ),
        graph(
            "Repeated and discarded",
            f"{REDELIVERED_HELP} Discards are a Classic topic's, and losses need the plugin.",
            units.MessagesPerSecond,
            PER_DESTINATION,
            redelivered=_deepest(REDELIVERED),
            discarded=leaders(rate(discarded), peak(discarded)),
            lost=losses(),
        ),
    ]


def _set(name: str) -> str:
    return f"topk({LINES}, {threshold(name)})"


def _expectations() -> list[Panel]:
    enqueued = queue("enqueued_total"), topic("enqueued_total")
    today, last_week = (
        f"rate({enqueued[0]}[5m]{when}) or rate({enqueued[1]}[5m]{when})"
        for when in ("", " offset 1w")
    )
    busiest = " or ".join(map(peak, enqueued))
    silent = by("max", DESTINATION, of_destination("activemq_destination_silent_seconds"))
    silence = by("max", DESTINATION, of_destination("activemq_destination_silent_limit_seconds"))
    return [
        graph(
            "Arrivals against last week",
            "Over 5 minutes. The limit is min_enqueued_per_second, where that is set.",
            units.MessagesPerSecond,
            PER_DESTINATION,
            today=leaders(today, busiest),
            last_week=leaders(last_week, busiest),
            limit=_set("min_enqueued_per_second"),
        ),
        graph(
            "Silence against its limit",
            "For how long nothing has arrived. It is measured where max_silence_seconds is set.",
            units.Seconds,
            PER_DESTINATION,
            silent=f"topk({LINES}, {silent})",
            limit=f"topk({LINES}, {silence})",
        ),
    ]


def _clients() -> list[Panel]:
    return [
        graph(
            "Clients",
            "Only Classic reports producers, without anonymous ones, and slow consumers.",
            units.Short,
            PER_KIND,
            consumers=_either("consumers"),
            fewest_allowed=_set("min_consumers"),
            slow_consumers=_either("slow_consumers"),
            producers=_either("producers"),
            blocked_producers=_either("blocked_producers"),
        ).decimals(0),
        graph(
            "In flight against prefetch",
            "Pinned at the prefetch, which only Classic reports, consumers are not finishing.",
            units.Short,
            PER_KIND,
            in_flight=_either("inflight_messages"),
            prefetch=_either("prefetch_capacity_messages"),
        ),
        graph(
            "Bytes held",
            "Spilled bytes are an estimate. On Artemis, stored is the size of all the queue's "
            "messages, and a queue's memory is counted under its address.",
            units.BytesIEC,
            PER_KIND,
            memory=_either("memory_bytes"),
            stored=_either("stored_bytes"),
            spilled=_either("spilled_bytes"),
        ),
    ]


def _subscriptions() -> list[list[Panel]]:
    pending = of_destination("activemq_durable_subscription_pending_messages")
    return [
        [
            listing(
                "Durable subscriptions",
                f"The {ROWS} that are furthest behind. An offline one goes on collecting messages.",
                (*DESTINATION, "client_id", "subscription"),
                Column("Pending", pending),
                Column(
                    "State",
                    of_destination("activemq_durable_subscription_active"),
                    states={0: ("offline", "orange"), 1: ("connected", "green")},
                ),
                ranking=pending,
            ).height(5)
        ],
        [
            graph(
                "Pending by subscription",
                f"The {LINES} durable subscriptions with the most unacknowledged messages.",
                units.Short,
                "{{client_id}}/{{subscription}} · " + PER_DESTINATION,
                pending=highest(pending),
            ).height(7),
        ],
    ]
