"""How is this broker?"""

from grafana_foundation_sdk.builders.dashboard import Dashboard
from grafana_foundation_sdk.models import units

from grafana.generator import links
from grafana.generator.alerts import SEVERITIES, firing_alerts, own_first
from grafana.generator.frame import frame
from grafana.generator.panels import PER_BROKER, USAGE, Panel, graph, number, up_to_full
from grafana.generator.promql import (
    BROKER,
    DESTINATION,
    ROWS,
    by,
    highest,
    leaders,
    of_broker,
    peak,
    queue,
    rate,
)
from grafana.generator.shared import (
    AGE,
    CAUSE,
    HEAP,
    ROLE,
    ROLES,
    SPILLED,
    USAGE_HELP,
    behind,
    queue_traffic,
    usage,
    usage_timeline,
)
from grafana.generator.tables import Column, listing

CONNECTIONS = of_broker("activemq_broker_connections")
CPU = rate(of_broker("activemq_jvm_cpu_seconds_total"))
OF_SEVERAL = "Of several brokers, the worst."


def build() -> Dashboard:
    return frame(
        links.ONE_BROKER,
        "Broker",
        "How is this broker?",
        {
            "": [_headlines(), [firing_alerts(own_first()).height(7)], [_holding()]],
            "Who else is behind?": [[behind()]],
            "What is the load?": [[usage_timeline(), queue_traffic()], _connections()],
            "Is the JVM coping?": [_memory(), _process()],
            "What could its configuration cause?": [[_findings()]],
            "Is the store slow? (Classic)": [_store()],
        },
        "destination",
    )


def _headlines() -> list[Panel]:
    uptime = of_broker("activemq_broker_uptime_seconds")
    ratios = {
        "Memory": (usage("memory"), USAGE_HELP),
        "Store": (usage("store"), USAGE_HELP),
        "Temp (Classic)": (usage("temp"), USAGE_HELP),
        "Live heap": (HEAP, "An estimate: what the last collections left."),
    }
    return [
        number("Role", OF_SEVERAL, f"min({ROLE})", states=ROLES),
        number("Uptime", "Of several brokers, the shortest.", f"min({uptime})", units.Seconds),
        *(
            number(
                title, f"{text} {OF_SEVERAL}", f"max({ratio})", units.PercentUnit, USAGE, trend=True
            )
            for title, (ratio, text) in ratios.items()
        ),
        number("Connections", "Open client connections.", f"sum({CONNECTIONS})", trend=True),
        number(
            "CPU", f"100% is one core. {OF_SEVERAL}", f"max({CPU})", units.PercentUnit, trend=True
        ),
    ]


def _holding() -> Panel:
    return listing(
        "Queues that hold messages",
        f"The {ROWS} deepest. Spilled bytes are an estimate without the Classic plugin.",
        DESTINATION,
        Column("Messages", queue("messages")),
        SPILLED,
        Column("Oldest", AGE, units.Seconds),
        Column("Consumers", queue("consumers")),
        CAUSE,
        ranking=f"{queue('messages')} > 0",
    )


def _connections() -> list[Panel]:
    opened = of_broker("activemq_broker_connections_opened_total")
    return [
        graph(
            "Connections over time",
            "Open client connections. A line that only rises is a leak.",
            units.Short,
            PER_BROKER,
            open=highest(CONNECTIONS),
        ).decimals(0),
        graph(
            "Connections opened",
            "Each second. A steady rate means that clients connect anew for each piece of work.",
            units.OpsPerSecond,
            PER_BROKER,
            opened=leaders(rate(opened), peak(opened)),
        ),
    ]


def _jvm(name: str) -> str:
    return highest(of_broker(f"activemq_jvm_{name}"))


def _memory() -> list[Panel]:
    return [
        graph(
            "Heap",
            "Used includes garbage. Live is an estimate of what a collection cannot free.",
            units.BytesIEC,
            PER_BROKER,
            used=_jvm("heap_used_bytes"),
            live=_jvm("heap_after_gc_bytes"),
            limit=_jvm("heap_max_bytes"),
        ),
        graph(
            "Time in garbage collection",
            "The share of each second, summed over the collectors.",
            units.PercentUnit,
            PER_BROKER,
            share=by("sum", BROKER, rate(of_broker("activemq_jvm_gc_seconds_total"))),
        ),
    ]


def _process() -> list[Panel]:
    descriptors = " / ".join(of_broker(f"activemq_jvm_{part}_fds") for part in ("open", "max"))
    return [
        graph("CPU over time", "100% is one core.", units.PercentUnit, PER_BROKER, cpu=CPU),
        up_to_full(
            graph(
                "File descriptors",
                "Against their limit, at which the broker refuses clients.",
                units.PercentUnit,
                PER_BROKER,
                open=descriptors,
            )
        ),
        graph("Threads", "Live threads.", units.Short, PER_BROKER, threads=_jvm("threads")),
    ]


def _findings() -> Panel:
    by_severity = " or ".join(
        f"{rank} + 0 * " + of_broker("activemq_finding", f'severity="{severity}"')
        for rank, (severity, _) in SEVERITIES.items()
    )
    return listing(
        "Findings",
        "The exporter's status page explains each, and says how to mend it. Most need "
        "broker_config_file.",
        (*BROKER, "id"),
        Column("Severity", by_severity, units.NoUnit, states=SEVERITIES),
        Column("Places", of_broker("activemq_finding")),
    )


def _store() -> list[Panel]:
    def latency(kind: str) -> str:
        seconds = rate(of_broker(f"activemq_store_{kind}_seconds_total"))
        return f"{seconds} / ({rate(of_broker(f'activemq_store_{kind}s_total'))} > 0)"

    return [
        graph(
            "Journal latency (Classic)",
            "KahaDB's mean time. It cuts each to whole milliseconds, so a fast disk reads 0.",
            units.Seconds,
            PER_BROKER,
            write=latency("write"),
            read=latency("read"),
        ),
        graph(
            "Journal size (Classic)",
            "KahaDB's size. One old message keeps its whole journal file.",
            units.BytesIEC,
            PER_BROKER,
            size=highest(of_broker("activemq_store_size_bytes")),
        ),
    ]
