"""Which broker needs me?"""

from grafana_foundation_sdk.builders.dashboard import Dashboard
from grafana_foundation_sdk.models import units

from grafana.generator import links
from grafana.generator.frame import frame
from grafana.generator.panels import (
    ANY_IS_BAD,
    ANY_IS_SUSPECT,
    PER_BROKER,
    PER_DESTINATION,
    USAGE,
    Column,
    Panel,
    States,
    graph,
    listing,
    number,
)
from grafana.generator.promql import (
    BROKER,
    LINES,
    ZERO_IF_RULES_RUN,
    by,
    count_from_rules,
    firing,
    growth,
    highest,
    leaders,
    of_broker,
    queue,
    rate,
    select,
)
from grafana.generator.shared import USAGE_HELP, firing_alerts

EXPORTER = BROKER[:-1]
UP = of_broker("activemq_up")
ACTIVE = of_broker("activemq_broker_active")
LINK_UP = of_broker("activemq_link_up")
UP_OR_DOWN: States = {0: ("down", "red"), 1: ("up", "green")}


def build() -> Dashboard:
    return frame(
        links.FLEET,
        "Fleet",
        "Which broker needs me?",
        {
            "Is anything wrong?": [_headlines(), [firing_alerts(BROKER)], [_brokers()]],
            "Which broker is running out of room?": [_usage(), _load()],
            "Are the brokers connected?": [_links()],
            "Can these figures be trusted?": [_blind_spots(), _exporters()],
        },
    )


def _headlines() -> list[Panel]:
    by_job = select("up", EXPORTER, 'job=~".*amq-exporter.*"')
    by_history = f"{select('up', EXPORTER)} and on (job, instance) last_over_time({UP}[1h])"
    return [
        number(
            "Critical alerts",
            "Firing now. Unknown until Prometheus has loaded the rules.",
            count_from_rules(firing('severity="critical"')),
            levels=ANY_IS_BAD,
        ),
        number(
            "Warnings",
            "Firing now. Unknown until Prometheus has loaded the rules.",
            count_from_rules(firing('severity="warning"')),
            levels=ANY_IS_SUSPECT,
        ),
        number("Active brokers", "Brokers that serve clients.", f"sum({ACTIVE})"),
        number(
            "Unreadable brokers",
            "Brokers that do not answer the exporter. A stock Classic standby is one.",
            f"sum(1 - {UP})",
            levels=ANY_IS_SUSPECT,
        ),
        number(
            "Links down",
            "Bridges and other links between brokers that are not connected.",
            f"sum(1 - {LINK_UP})",
            levels=ANY_IS_BAD,
        ),
        number(
            "Exporters down",
            "Exporters that Prometheus cannot scrape. Their brokers are missing from this page.",
            f"sum(1 - ({by_job} or ({by_history})))",
            levels=ANY_IS_BAD,
        ),
    ]


def _ratio(kind: str) -> str:
    return of_broker(f"activemq_broker_{kind}_usage_ratio")


def _brokers() -> Panel:
    alerts = by("count", BROKER, firing('severity!="info"', 'broker=~".+"'))
    heap = " / ".join(of_broker(f"activemq_jvm_heap_{part}_bytes") for part in ("after_gc", "max"))
    return listing(
        "Brokers",
        "Those with the most critical and warning alerts come first. Click one to drill down.",
        BROKER,
        Column("Alerts", f"{alerts} or {by('max', BROKER, ZERO_IF_RULES_RUN)}", levels=ANY_IS_BAD),
        Column("Up", UP, states=UP_OR_DOWN),
        Column("Role", ACTIVE, states={0: ("standby", "blue"), 1: ("active", "green")}),
        Column("Memory", _ratio("memory"), units.PercentUnit, USAGE),
        Column("Store", _ratio("store"), units.PercentUnit, USAGE),
        Column("Temp", _ratio("temp"), units.PercentUnit, USAGE),
        Column("Live heap (estimate)", heap, units.PercentUnit, USAGE),
        Column("Connections", of_broker("activemq_broker_connections")),
        Column(
            "Uptime",
            f"{of_broker('activemq_broker_uptime_seconds')}"
            " * ignoring (name, version, flavor) group_left (version, flavor)"
            f" {of_broker('activemq_broker_info')}",
            units.Seconds,
            shows=("flavor", "version"),
        ),
    )


def _usage() -> list[Panel]:
    titles = {"memory": "Memory", "store": "Persistent store", "temp": "Temp store (Classic)"}
    return [
        graph(
            title,
            f"The {LINES} fullest brokers. {USAGE_HELP}",
            units.PercentUnit,
            PER_BROKER,
            usage=highest(_ratio(kind)),
        ).axis_soft_max(1)
        for kind, title in titles.items()
    ]


def _load() -> list[Panel]:
    return [
        graph(
            "Queue traffic",
            "Messages into and out of each broker's queues. Dequeues include failures.",
            units.MessagesPerSecond,
            PER_BROKER,
            enqueued=by("sum", BROKER, rate(queue("enqueued_total"))),
            dequeued=by("sum", BROKER, rate(queue("dequeued_total"))),
        ),
        graph(
            "Deepest queues",
            f"The {LINES} queues that held the most messages in this time range.",
            units.Short,
            PER_DESTINATION,
            messages=highest(queue("messages")),
        ),
    ]


def _links() -> list[Panel]:
    forwarded = of_broker("activemq_link_forwarded_total")
    return [
        listing(
            "Failover groups",
            "Each group needs exactly one active broker.",
            ("cluster", "namespace", "ha_group"),
            Column(
                "Active brokers",
                select("activemq:ha_group_active:sum", ("cluster", "namespace")),
                levels={0: "red", 1: "green", 2: "red"},
            ),
            ascending=True,
        ),
        listing(
            "Links",
            "Classic's network connectors; Artemis's bridges and cluster connections.",
            (*BROKER, "kind", "link"),
            Column("State", LINK_UP, states=UP_OR_DOWN),
            Column("Peers", of_broker("activemq_link_peers")),
            ascending=True,
        ),
        graph(
            "Forwarded",
            f"Messages sent to other brokers, over the {LINES} busiest links.",
            units.MessagesPerSecond,
            "{{link}} to {{peer}} · " + PER_BROKER,
            forwarded=leaders(rate(forwarded), growth(forwarded)),
        ).height(8),
    ]


def _blind_spots() -> list[Panel]:
    return [
        listing(
            "Why brokers are unreadable",
            "The exporter's status page and log say what to do about each reason.",
            (*BROKER, "reason"),
            Column("State", of_broker("activemq_scrape_error"), states={1: ("failing", "red")}),
            empty="None",
        ),
        listing(
            "Incomplete collectors",
            "Their metrics are absent or partial, and the alerts that need them are blind.",
            (*BROKER, "collector"),
            Column(
                "State",
                f"{of_broker('activemq_scrape_collector_success')} == 0",
                states={0: ("incomplete", "orange")},
            ),
            empty="None",
        ),
        listing(
            "Destinations left out",
            "Left out by a filter or the cap, or hidden by the broker. No panel shows them.",
            (*BROKER, "reason"),
            Column("Destinations", f"{of_broker('activemq_destinations_omitted')} > 0"),
            empty="None",
        ),
    ]


def _exporters() -> list[Panel]:
    memory = select("amq_exporter_process_resident_memory_bytes", EXPORTER)
    return [
        graph(
            "Time to read a broker",
            f"The {LINES} slowest. Near the scrape timeout, collectors are cut short.",
            units.Seconds,
            PER_BROKER,
            duration=highest(of_broker("activemq_scrape_duration_seconds")),
        ),
        graph(
            "Exporter memory",
            "Resident memory. Served on /metrics, not on /probe.",
            units.BytesIEC,
            "{{instance}}",
            resident=highest(memory),
        ),
    ]
