"""Audits the <broker> element of a Classic activemq.xml."""

from amq_exporter.findings.audit.classic.beans import bean
from amq_exporter.findings.audit.classic.dead_letters import judge_dead_letters
from amq_exporter.findings.audit.classic.policies import (
    judge_duplicates,
    judge_inheritance,
    read_policies,
)
from amq_exporter.findings.audit.classic.retries import judge_retries, read_retries
from amq_exporter.findings.audit.classic.space import judge_space
from amq_exporter.findings.audit.limits import JOURNAL_FILE, Limit, Limits
from amq_exporter.findings.audit.values import Audit, classic_size, flag, whole
from amq_exporter.findings.audit.xml_file import Node

SWITCHES = {
    "advisorySupport": ("advisories_off", "dead letters cannot be counted by source queue"),
    "enableStatistics": ("statistics_off", "the broker's counters cannot be relied on"),
    "useJmx": ("jmx_off", "the broker cannot be monitored at all"),
}


def audit_classic(audit: Audit, broker: Node, document: Node) -> Limits | None:
    """Reports what the file alone shows, and returns the limits if the broker has stores."""
    for switch, (name, consequence) in SWITCHES.items():
        if audit.attribute(broker, switch, flag, True) is False:
            audit.report(name, switch, consequence, broker)
    persistent = audit.attribute(broker, "persistent", flag, True)
    usage = bean(audit, document, broker, "systemUsage")
    policies = read_policies(audit, document, broker)
    judge_duplicates(audit, policies)
    judge_inheritance(audit, policies)
    for policy in policies:
        judge_space(audit, document, policy, usage, persistent)
    judge_dead_letters(audit, document, broker, policies)
    judge_retries(audit, read_retries(audit, document, broker))
    return None if persistent is False else _limits(audit, document, broker, usage)


def _limits(audit: Audit, document: Node, broker: Node, usage: Node | None) -> Limits:
    def limit(name: str, percent_name: str, default: int) -> Limit:
        node = usage and bean(audit, document, usage, name)
        if not usage or not node:
            return Limit()
        # Only a broker with no <systemUsage> at all gets default limits.
        stated = audit.attribute(node, "limit", classic_size, 0 if usage.name else default)
        percent = audit.attribute(node, percent_name, whole, 0)
        amount = stated if stated and stated > 0 and percent == 0 else None
        return Limit(amount, percent, node.line)

    temp_store = bean(audit, document, broker, "tempDataStore")
    journal_file = audit.attribute(temp_store, "journalMaxFileLength", classic_size, JOURNAL_FILE)
    return Limits(
        limit("memoryUsage", "percentOfJvmHeap", 1 << 30),
        limit("storeUsage", "percentLimit", 100 << 30),
        limit("tempUsage", "percentLimit", 50 << 30),
        journal_file if temp_store else None,
        "tmpDataDirectory" not in broker.attributes
        and not (temp_store and "directory" in temp_store.attributes),
    )
