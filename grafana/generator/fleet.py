"""Which broker needs me?"""

from grafana_foundation_sdk.builders.dashboard import Dashboard
from grafana_foundation_sdk.models import units

from grafana.generator import links
from grafana.generator.alerts import SEVERITIES, broker_wide, firing_alerts, named_first, ranked
from grafana.generator.frame import frame
from grafana.generator.panels import (
    ANY_IS_BAD,
    ANY_IS_SUSPECT,
    PER_BROKER,
    PER_DESTINATION,
    USAGE,
    Panel,
    States,
    graph,
    number,
    up_to_full,
)
from grafana.generator.promql import (
    BROKER,
    LINES,
    by,
    count_alerts,
    firing,
    growth,
    highest,
    leaders,
    of_broker,
    queue,
    rate,
    select,
    zero_if_rules_see,
)
from grafana.generator.shared import HEAP, ROLE, ROLES, USAGE_HELP, WAITING, queue_traffic, usage
from grafana.generator.tables import Column, listing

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
            "": [_headlines(), [_alerts()], [_brokers()]],
            "Which broker is running out of room?": [_usage(), _load()],
            "Are the brokers connected?": [[_links()], _groups()],
            "Can these figures be trusted?": [
                *([each.height(5)] for each in _blind_spots()),
                _exporters(),
            ],
        },
        "owner",
        "destination",
    )


def _alerts() -> Panel:
    """An alert about a broker concerns every owner."""
    chosen = named_first('destination=~"$destination"', 'owner=~"$owner"')
    return firing_alerts(f"{chosen} or {broker_wide()}").height(13)


def _headlines() -> list[Panel]:
    by_job = select("up", EXPORTER, 'job=~".*amq-exporter.*"')
    by_history = f"{select('up', EXPORTER)} and on (job, instance) last_over_time({UP}[1h])"
    return [
        number(
            "Critical alerts",
            "Firing now. Unknown while Prometheus lacks the rules or the exporter.",
            count_alerts('severity="critical"'),
            levels=ANY_IS_BAD,
        ),
        number(
            "Warnings",
            "Firing now. Unknown while Prometheus lacks the rules or the exporter.",
            count_alerts('severity="warning"'),
            levels=ANY_IS_SUSPECT,
        ),
        number(
            "Longest wait",
            "Of any message outside DLQs, unless it waits by design. A lower bound.",
            f"max({WAITING})",
            units.Seconds,
            trend=True,
        ),
        number(
            "Fullest store",
            f"Temp or persistent, on any broker. {USAGE_HELP}",
            f"max({of_broker('activemq:storage_usage:ratio')})",
            units.PercentUnit,
            USAGE,
            trend=True,
        ),
        number("Active brokers", "Brokers that serve clients.", f"sum({ACTIVE})"),
        number(
            "Unreadable",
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
            "Exporter down",
            "Exporters that Prometheus cannot scrape. Their brokers are missing from this page.",
            f"sum(1 - ({by_job} or ({by_history})))",
            levels=ANY_IS_BAD,
        ),
    ]


def _brokers() -> Panel:
    own = 'broker=~".+"'
    quiet = by("max", BROKER, zero_if_rules_see())
    alerts = by("count", BROKER, firing('severity!="info"', own))
    return listing(
        "Brokers",
        "Those with the most severe alert come first. Live heap is an estimate.",
        BROKER,
        Column(
            "Worst",
            f"{by('max', BROKER, ranked(own))} or {quiet}",
            states={0: ("quiet", "green"), **SEVERITIES},
        ),
        Column("Alerts", f"{alerts} or {quiet}"),
        Column("Role", ROLE, states=ROLES),
        Column("Memory", usage("memory"), units.PercentUnit, USAGE),
        Column("Store", usage("store"), units.PercentUnit, USAGE),
        Column("Temp", usage("temp"), units.PercentUnit, USAGE),
        Column("Live heap", HEAP, units.PercentUnit, USAGE),
        Column("Uptime", of_broker("activemq_broker_uptime_seconds"), units.Seconds),
        Column("Release", of_broker("activemq_broker_info"), shows=("flavor", "version")),
    )


def _usage() -> list[Panel]:
    titles = {"memory": "Memory", "store": "Persistent store", "temp": "Temp store (Classic)"}
    return [
        up_to_full(
            graph(
                title,
                f"The {LINES} fullest brokers. {USAGE_HELP}",
                units.PercentUnit,
                PER_BROKER,
                usage=highest(usage(kind)),
            )
        )
        for kind, title in titles.items()
    ]


def _load() -> list[Panel]:
    return [
        queue_traffic(),
        graph(
            "Deepest queues",
            f"The {LINES} queues that held the most messages in this time range.",
            units.Short,
            PER_DESTINATION,
            messages=highest(queue("messages")),
        ),
    ]


def _links() -> Panel:
    return listing(
        "Links",
        "Classic's network connectors; Artemis's bridges and cluster connections.",
        (*BROKER, "link", "kind"),
        Column("State", LINK_UP, states=UP_OR_DOWN),
        Column("Peers", of_broker("activemq_link_peers")),
        ascending=True,
    ).height(5)


def _groups() -> list[Panel]:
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
            hidden=(),
        ).height(8),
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
        ),
        listing(
            "Destinations left out",
            "Left out by a filter or the cap, or hidden by the broker. No panel shows them.",
            (*BROKER, "reason"),
            Column("Left out", f"{of_broker('activemq_destinations_omitted')} > 0"),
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
            "{{instance}} {{cluster}}",
            resident=highest(memory),
        ),
    ]
