"""Which queue is the odd one out?"""

from grafana_foundation_sdk.builders.dashboard import Dashboard
from grafana_foundation_sdk.models import units

from grafana.generator import links
from grafana.generator.frame import Sections, frame
from grafana.generator.panels import ANY_IS_SUSPECT, Panel, number
from grafana.generator.promql import DESTINATION, queue, rate, select
from grafana.generator.shared import AGE, AGE_SHARE, COMPLETED, NEAR_LIMIT, OWNER
from grafana.generator.tables import Column, listing

MOST_QUEUES = 1000
# A queue's own series have no owner, so they match only while All is chosen.
_OWNED = " or ".join(
    select(metric, (*DESTINATION, "owner"))
    for metric in ("activemq_destination_owner", "activemq_queue_messages")
)
_CHOSEN = f"{queue('messages')} and on ({', '.join(DESTINATION)}) ({_OWNED})"


def build() -> Dashboard:
    per_second = units.MessagesPerSecond
    table = listing(
        "All queues",
        f"Click a heading to sort. Of more than {MOST_QUEUES:,} queues, the deepest are listed: "
        "choose a broker, an owner or a destination to see others. Of limit is the longest wait "
        "against the age at which it alerts.",
        DESTINATION,
        Column("Messages", queue("messages"), width=128),
        Column("Oldest", AGE, units.Seconds),
        Column("Of limit", AGE_SHARE, units.PercentUnit, NEAR_LIMIT),
        Column("Consumers", queue("consumers"), width=116),
        Column("In", rate(queue("enqueued_total"), "5m"), per_second),
        Column("Completed", COMPLETED, per_second),
        OWNER,
        ranking=_CHOSEN,
        rows=MOST_QUEUES,
    )
    counts: list[Panel] = [
        number(
            "Queues chosen", "On the chosen brokers, of the chosen owners.", f"count({_CHOSEN})"
        ),
        number(
            "Not in the table",
            f"The table holds the {MOST_QUEUES:,} deepest. Choose fewer to see the others, or use "
            "the exporter's status page, which has them all.",
            f"clamp_min(count({_CHOSEN}) - {MOST_QUEUES}, 0)",
            levels=ANY_IS_SUSPECT,
        ),
    ]
    sections: Sections = {"": [counts, [table.filterable(True).height(16)]]}
    return frame(
        links.QUEUES, "Queues", "Which queue is the odd one out?", sections, "owner", "destination"
    )
