"""Policy entries. A destination gets the closest one whole; nothing is merged."""

from typing import NamedTuple

from amq_exporter.findings.audit.classic.beans import bean, resolved
from amq_exporter.findings.audit.values import Audit
from amq_exporter.findings.audit.wildcards import Wildcards
from amq_exporter.findings.audit.xml_file import Node

_WILDCARDS = Wildcards(">")
# Settings that decide whether messages survive.
_VITAL = {
    "deadLetterStrategy",
    "memoryLimit",
    "pendingMessageLimitStrategy",
    "producerFlowControl",
    "sendFailIfNoSpace",
    "sendFailIfNoSpaceAfterTimeout",
}


class Policy(NamedTuple):
    kind: str
    # None if it is a placeholder.
    pattern: str | None
    subject: str
    entry: Node


def read_policies(audit: Audit, document: Node, broker: Node) -> list[Policy]:
    """The file's entries, and the defaults for destinations that none of them matches."""
    policy_map = bean(audit, document, broker, "destinationPolicy")
    if not policy_map:
        return []
    holder = policy_map.child("policyEntries") or Node("", 0)
    given = (holder.child("list") or holder).children
    entries = [entry for node in given if (entry := resolved(audit, document, node, "policyEntry"))]
    default = bean(audit, document, policy_map, "defaultEntry")
    policies = []
    for kind in ("queue", "topic"):
        own = [policy for entry in entries for policy in _policies(audit, entry, kind)]
        policies += own
        if default and not any((policy.kind, policy.pattern) == (kind, ">") for policy in own):
            policies.append(Policy(kind, ">", f"{'other' if own else 'all'} {kind}s", default))
    return policies


def _policies(audit: Audit, entry: Node, kind: str) -> list[Policy]:
    temporary = f"temp{kind.capitalize()}"
    if temporary in entry.attributes:
        return [Policy(temporary, ">", f"temporary {kind}s", entry)]
    destination = entry.child("destination")
    nested = destination and destination.child(kind)
    node, attribute = (nested, "physicalName") if nested else (entry, kind)
    names = audit.attribute(node, attribute, str, "")
    if names is None:
        return [Policy(kind, None, f"the {kind} entry", entry)]
    patterns = filter(None, (name.strip() for name in names.split(",")))
    return [Policy(kind, pattern, f'{kind}="{pattern}"', entry) for pattern in patterns]


def judge_inheritance(audit: Audit, policies: list[Policy]) -> None:
    wild = sorted(
        (policy for policy in policies if {"*", ">"} & set(policy.pattern or "")),
        key=lambda policy: _WILDCARDS.closeness(policy.pattern or ""),
    )
    for policy in policies:
        for wider in wild:
            if _hides(policy, wider):
                if lost := sorted(_settings(wider.entry) - _settings(policy.entry)):
                    evidence = (
                        f"does not get {', '.join(lost)} from {wider.subject} "
                        f"on line {wider.entry.line}"
                    )
                    audit.report("policy_not_inherited", policy.subject, evidence, policy.entry)
                break


def _hides(policy: Policy, wider: Policy) -> bool:
    return (
        policy.kind == wider.kind
        and policy.pattern not in (None, wider.pattern)
        and _WILDCARDS.covers(wider.pattern or "", policy.pattern or "")
    )


def _settings(entry: Node) -> set[str]:
    return _VITAL & {*entry.attributes, *(child.name for child in entry.children)}
