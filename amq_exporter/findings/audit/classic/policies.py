"""Policy entries. A destination gets only the closest one; nothing is merged."""

from typing import NamedTuple

from amq_exporter.findings.audit.classic.beans import bean, members
from amq_exporter.findings.audit.values import Audit, flag
from amq_exporter.findings.audit.wildcards import PatternTree, Wildcards
from amq_exporter.findings.audit.xml_file import Node

WILDCARDS = Wildcards(">")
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
    entries = members(audit, document, policy_map, "policyEntries")
    default = bean(audit, document, policy_map, "defaultEntry")
    # An entry that cannot be read may be the one for all destinations.
    if default and not default.name and None in entries:
        default = None
    policies = []
    for kind in ("queue", "topic"):
        own = [p for entry in entries if entry for p in policies_of(audit, document, entry, kind)]
        policies += own
        if default and not any((policy.kind, policy.pattern) == (kind, ">") for policy in own):
            policies.append(Policy(kind, ">", f"{'other' if own else 'all'} {kind}s", default))
    return policies


def policies_of(audit: Audit, document: Node, entry: Node, kind: str) -> list[Policy]:
    """One for each pattern in the entry that is about queues, or about topics."""
    temporary = f"temp{kind.capitalize()}"
    if audit.attribute(entry, temporary, flag, False):
        return [Policy(temporary, ">", f"temporary {kind}s", entry)]
    destination = _destination(audit, document, entry)
    nested = destination if destination and destination.name == kind else None
    node, attribute = (nested, "physicalName") if nested else (entry, kind)
    names = audit.attribute(node, attribute, str, "")
    if names is None:
        return [Policy(kind, None, f"the {kind} entry", entry)]
    patterns = filter(None, (name.strip() for name in names.split(",")))
    return [Policy(kind, pattern, f'{kind}="{pattern}"', entry) for pattern in patterns]


def _destination(audit: Audit, document: Node, entry: Node) -> Node | None:
    kind, is_url, name = entry.attributes.get("destination", "").partition("://")
    if is_url:
        return Node(kind, entry.line, {"physicalName": name}, origin=entry.origin)
    return bean(audit, document, entry, "destination")


def judge_duplicates(audit: Audit, policies: list[Policy]) -> None:
    firsts: dict[tuple[str, str | None], Node] = {}
    for policy in policies:
        first = firsts.setdefault((policy.kind, policy.pattern), policy.entry)
        if policy.pattern and first is not policy.entry and not audit.templated:
            evidence = (
                f"is also on line {first.line}; Classic applies one of the two whole, and which "
                "one can change at a restart"
            )
            audit.report("policy_duplicated", policy.subject, evidence, policy.entry)


def judge_inheritance(audit: Audit, policies: list[Policy]) -> None:
    firsts = {(policy.kind, policy.pattern): policy for policy in reversed(policies)}
    patterns = PatternTree(WILDCARDS, (pattern for _, pattern in firsts if pattern))
    for policy in policies:
        others = (p for p in patterns.covering(policy.pattern or "") if p != policy.pattern)
        wider = next((firsts[policy.kind, p] for p in others if (policy.kind, p) in firsts), None)
        if policy.pattern and wider and (lost := _settings(wider.entry) - _settings(policy.entry)):
            evidence = (
                f"does not get {', '.join(sorted(lost))} from {wider.subject} "
                f"on line {wider.entry.line}"
            )
            audit.report("policy_not_inherited", policy.subject, evidence, policy.entry)


def _settings(entry: Node) -> set[str]:
    return _VITAL & {*entry.attributes, *(child.name for child in entry.children)}
