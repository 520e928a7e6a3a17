"""Audits the <core> element of an Artemis broker.xml."""

from amq_exporter.findings.audit.artemis.addresses import BrokerFacts, judge_address
from amq_exporter.findings.audit.discards import ARTEMIS, judge_discards
from amq_exporter.findings.audit.includes import is_include
from amq_exporter.findings.audit.values import Audit, flag, is_placeholder
from amq_exporter.findings.audit.wildcards import PatternTree, Wildcards
from amq_exporter.findings.audit.xml_file import Node

# The stock settings for these addresses are skipped, since they hold no application's messages.
_MANAGEMENT = ("activemq.management#", "activemq.management.#", "activemq.management")


def audit_artemis(audit: Audit, core: Node, jms: Node | None = None) -> None:
    audit.note_gaps(core)
    jmx = core.child("jmx-management-enabled")
    if jmx and audit.text(jmx, flag, True) is False:
        audit.report("jmx_off", jmx.name, "the broker cannot be monitored at all", jmx)
    judge_discards(audit, list(core.walk()), ARTEMIS)
    gaps = audit.templated or any(map(is_include, core.walk()))
    blocks = [(audit.attribute(b, "match", str, "#"), b) for b in core.all("address-setting")]
    known = _without_repeats(audit, blocks)
    wildcards = _wildcards(audit, core)
    if not wildcards:
        return
    facts = BrokerFacts(
        complete=not gaps and all(match is not None for match, _ in blocks),
        bound=None if gaps else _bound_addresses(core, jms),
        disk_limit=core.child("max-disk-usage"),
    )
    if facts.complete and not any(match == wildcards.any_words for match, _ in known):
        known.append((wildcards.any_words, Node("", (core.child("address-settings") or core).line)))
    firsts = dict(reversed(known))
    patterns = PatternTree(wildcards, firsts)
    for match, block in known:
        if match in _MANAGEMENT:
            continue
        # Unlike Classic, Artemis fills each unset key from the wider matches.
        layers = [block, *(firsts[wider] for wider in patterns.covering(match))]
        merged = {node.name: node for layer in reversed(layers) for node in layer.children}
        subject = f'match="{match}"' if block.name else "unmatched addresses"
        settings = Node("", block.line, children=[*merged.values()], origin=block.origin)
        judge_address(audit, subject, settings, facts)
        if {wildcards.any_words, wildcards.single_word} & set(match):
            _judge_sharing(audit, subject, block, merged, facts)


def _without_repeats(audit: Audit, blocks: list[tuple[str | None, Node]]) -> list[tuple[str, Node]]:
    if audit.templated:
        return [(match, block) for match, block in blocks if match is not None]
    firsts: dict[str, Node] = {}
    for match, block in blocks:
        if match is not None and firsts.setdefault(match, block) is not block:
            evidence = (
                f"is also on line {firsts[match].line}; Artemis does not merge the two, and only "
                "the first is judged here"
            )
            audit.report("policy_duplicated", f'match="{match}"', evidence, block)
    return list(firsts.items())


def _judge_sharing(
    audit: Audit, subject: str, block: Node, merged: dict[str, Node], facts: BrokerFacts
) -> None:
    own = block.child("dead-letter-address")
    address = audit.text(own, str, "")
    separate = audit.text(merged.get("auto-create-dead-letter-resources"), flag, False)
    has_queue = facts.bound is None or address in facts.bound
    if own and address and separate is False and has_queue:
        audit.report("shared_dlq", subject, f"dead letters go to {address}", own)


def _wildcards(audit: Audit, core: Node) -> Wildcards | None:
    custom = core.child("wildcard-addresses") or Node("", 0)
    any_words = audit.text(custom.child("any-words"), str, "#")
    single_word = audit.text(custom.child("single-word"), str, "*")
    delimiter = audit.text(custom.child("delimiter"), str, ".")
    if any_words and single_word and delimiter:
        return Wildcards(any_words, single_word, delimiter)
    return None


def _bound_addresses(core: Node, jms: Node | None) -> set[str] | None:
    """The addresses that have a queue, unless a placeholder hides one."""
    names = set()
    for address in core.all("address"):
        # The older form is <queue><address>NAME</address></queue>.
        if address.all("queue") or "name" not in address.attributes:
            names.add(address.attributes.get("name", address.text.strip()))
    for queue in jms.all("queue") if jms else ():
        name = queue.attributes.get("name", "")
        names |= {name, f"jms.queue.{name}"}  # 1.x adds the prefix.
    return None if any(map(is_placeholder, names)) else names
