"""The <core> element of a broker.xml."""

from amq_exporter.findings.audit.artemis.addresses import Surroundings, judge_address
from amq_exporter.findings.audit.values import Audit, flag
from amq_exporter.findings.audit.wildcards import Wildcards
from amq_exporter.findings.audit.xml_file import Node


def audit_artemis(audit: Audit, core: Node) -> None:
    jmx = core.child("jmx-management-enabled")
    if jmx and audit.text(jmx, flag, True) is False:
        audit.report("jmx_off", jmx.name, "the broker cannot be monitored at all", jmx)
    includes = [node for node in core.all("include") if "href" in node.attributes]
    for include in includes:
        audit.report("value_unknown", "xi:include", "the included file is not read", include)

    blocks = [(audit.attribute(b, "match", str, "#"), b) for b in core.all("address-setting")]
    known = [(match, block) for match, block in blocks if match is not None]
    wildcards = _wildcards(audit, core)
    if not wildcards:
        return
    around = Surroundings(
        complete=not includes and len(known) == len(blocks),
        bound=None if includes else _bound_addresses(core),
        disk_limit=core.child("max-disk-usage"),
    )
    if around.complete and not any(match == wildcards.any_words for match, _ in known):
        known.append((wildcards.any_words, Node("", (core.child("address-settings") or core).line)))
    closest_first = sorted(known, key=lambda pair: wildcards.closeness(pair[0]))
    for match, block in known:
        # Unlike Classic, Artemis fills each unset key from the wider matches.
        layers = [block, *(b for wider, b in closest_first if wildcards.covers(wider, match))]
        merged = {node.name: node for layer in reversed(layers) for node in layer.children}
        subject = f'match="{match}"' if block.name else "unmatched addresses"
        judge_address(audit, subject, Node("", block.line, children=[*merged.values()]), around)
        if {wildcards.any_words, wildcards.single_word} & set(match):
            _judge_sharing(audit, subject, block, merged)


def _judge_sharing(audit: Audit, subject: str, block: Node, merged: dict[str, Node]) -> None:
    own = block.child("dead-letter-address")
    address = audit.text(own, str, "")
    separate = audit.text(merged.get("auto-create-dead-letter-resources"), flag, False)
    if own and address and separate is False:
        audit.report("shared_dlq", subject, f"dead letters go to {address}", own)


def _wildcards(audit: Audit, core: Node) -> Wildcards | None:
    custom = core.child("wildcard-addresses") or Node("", 0)
    any_words = audit.text(custom.child("any-words"), str, "#")
    single_word = audit.text(custom.child("single-word"), str, "*")
    delimiter = audit.text(custom.child("delimiter"), str, ".")
    if any_words and single_word and delimiter:
        return Wildcards(any_words, single_word, delimiter)
    return None


def _bound_addresses(core: Node) -> set[str] | None:
    """The addresses that have a queue, unless a placeholder hides one."""
    names = set()
    for address in core.all("address"):
        # The older form is <queue><address>NAME</address></queue>.
        if address.all("queue") or "name" not in address.attributes:
            names.add(address.attributes.get("name", address.text.strip()))
    return None if any("${" in name for name in names) else names
