"""The broker's own retries, which redeliveryPlugin makes through the scheduler."""

from typing import NamedTuple

from amq_exporter.findings.audit.classic.beans import bean, members
from amq_exporter.findings.audit.classic.policies import Policy, policies_of
from amq_exporter.findings.audit.values import Audit, whole
from amq_exporter.findings.audit.xml_file import Node

# Classic's default maximumRedeliveries.
_DEFAULT_RETRIES = 6


class Retries(NamedTuple):
    policy: Policy
    # -1 is for ever.
    most: int | None


def read_retries(audit: Audit, document: Node, broker: Node) -> list[Retries]:
    policies = []
    for plugin in members(audit, document, broker, "plugins"):
        if not plugin or plugin.name != "redeliveryPlugin":
            continue
        if not (policy_map := bean(audit, document, plugin, "redeliveryPolicyMap")):
            continue
        for entry in filter(None, members(audit, document, policy_map, "redeliveryPolicyEntries")):
            for kind in ("queue", "topic"):
                policies += policies_of(audit, document, entry, kind)
        if (default := bean(audit, document, policy_map, "defaultEntry")) and default.name:
            policies.append(Policy("queue", ">", "redeliveryPlugin", default))
    return [
        Retries(each, audit.attribute(each.entry, "maximumRedeliveries", whole, _DEFAULT_RETRIES))
        for each in policies
    ]


def judge_retries(audit: Audit, retries: list[Retries]) -> None:
    for policy, most in retries:
        if most == -1:
            evidence = (
                "maximumRedeliveries is -1, and the queue's counters show each of the broker's "
                "retries as a new message that was completed"
            )
            audit.report("unlimited_delivery", policy.subject, evidence, policy.entry)
