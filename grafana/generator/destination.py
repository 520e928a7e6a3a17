"""What is happening to this queue or topic?"""

from grafana_foundation_sdk.builders.dashboard import Dashboard
from grafana_foundation_sdk.models import units

from grafana.generator import links
from grafana.generator.frame import frame
from grafana.generator.panels import (
    ANY_IS_SUSPECT,
    PER_DESTINATION,
    PER_KIND,
    Column,
    Panel,
    graph,
    listing,
    number,
    stacked,
)
from grafana.generator.promql import (
    DESTINATION,
    LINES,
    ROWS,
    both,
    either,
    highest,
    leaders,
    of_destination,
    peak,
    queue,
    rate,
    topic,
)
from grafana.generator.shared import (
    COMPLETED,
    DEQUEUES_HELP,
    EXPIRED,
    FAILED,
    REDISPATCHED,
    firing_alerts,
)

AGE = queue("oldest_message_age_seconds")
AGE_HELP = "A lower bound, from the queue's counters. Absent for an empty queue."


def build() -> Dashboard:
    return frame(
        links.DETAIL,
        "Destination",
        "What is happening to this queue or topic?",
        {
            "How is it now?": [_headlines(), [firing_alerts(DESTINATION).height(5)]],
            "Is it keeping up?": [_backlog(), _outcomes()],
            "Who is connected, and what does it hold?": [_clients(), _space()],
            "Which durable subscription is behind?": [_subscriptions()],
        },
        all_destinations=False,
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
    return [
        number(
            "Messages",
            "In the queue, or waiting for the topic's subscribers, on all the chosen brokers.",
            f"sum({either(queue('messages'), topic('pending_messages'))})",
        ),
        number("Consumers", "On all the chosen brokers.", f"sum({both('consumers')})"),
        number("Oldest message", AGE_HELP, f"max({AGE})", units.Seconds),
        number(
            "Brokers spilling it",
            "Brokers on which it has overflow on disk.",
            f"sum({both('spilling')})",
            levels=ANY_IS_SUSPECT,
        ),
    ]


def _backlog() -> list[Panel]:
    return [
        graph(
            "Backlog",
            "A queue's messages include those in flight. A topic's are summed over subscribers.",
            units.Short,
            PER_KIND,
            messages=_either("messages", "pending_messages"),
        ),
        graph(
            "Traffic",
            "Dequeues include failures. Only Classic counts dispatches.",
            units.MessagesPerSecond,
            PER_KIND,
            enqueued=_rate("enqueued_total"),
            dispatched=_rate("dispatched_total"),
            dequeued=_rate("dequeued_total"),
        ),
    ]


def _outcomes() -> list[Panel]:
    discarded = topic("discarded_total")
    return [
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
        graph(
            "Repeated and discarded",
            "A queue's re-dispatches, which are an estimate, and a Classic topic's discards.",
            units.MessagesPerSecond,
            PER_DESTINATION,
            redispatched=_deepest(REDISPATCHED),
            discarded=leaders(rate(discarded), peak(discarded)),
        ),
        graph(
            "Age of the oldest message", AGE_HELP, units.Seconds, PER_DESTINATION, age=highest(AGE)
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
    ]


def _space() -> list[Panel]:
    return [
        graph(
            "Bytes held",
            "Spilled bytes are an estimate. On Artemis, stored is the size of all the queue's "
            "messages, and a queue's memory is counted under its address.",
            units.BytesIEC,
            PER_KIND,
            memory=_either("memory_bytes"),
            stored=_either("stored_bytes"),
            spilled=_either("spilled_bytes"),
        )
    ]


def _subscriptions() -> list[Panel]:
    pending = of_destination("activemq_durable_subscription_pending_messages")
    return [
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
        ).height(9),
        graph(
            "Pending by subscription",
            f"The {LINES} durable subscriptions with the most unacknowledged messages.",
            units.Short,
            "{{client_id}}/{{subscription}} · " + PER_DESTINATION,
            pending=highest(pending),
        ),
    ]
