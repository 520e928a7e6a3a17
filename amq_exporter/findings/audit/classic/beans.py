"""The ways in which Spring lets a file give an object: nested, as a <bean>, or by reference."""

from amq_exporter.findings.audit.values import Audit
from amq_exporter.findings.audit.xml_file import Node


def bean(audit: Audit, document: Node, owner: Node, name: str) -> Node | None:
    """The object in one of the owner's properties.

    It has no name if the property is not set, and is None if it is defined in another file.
    """
    holder = owner.child(name)
    given = holder.children[0] if holder and holder.children else None
    if name in owner.attributes:
        return _referred(audit, document, owner.attributes[name].removeprefix("#"), name, owner)
    return resolved(audit, document, given, name) if given else Node("", owner.line)


def resolved(audit: Audit, document: Node, given: Node, name: str) -> Node | None:
    if given.name == "ref":
        reference = given.attributes.get("bean") or given.attributes.get("local", "")
        return _referred(audit, document, reference, name, given)
    return _as_element(given)


def _referred(audit: Audit, document: Node, reference: str, name: str, place: Node) -> Node | None:
    for node in document.walk():
        if node.attributes.get("id") == reference:
            return _as_element(node)
    audit.report("value_unknown", name, f"is the bean {reference!r}, from another file", place)
    return None


def _as_element(node: Node) -> Node:
    """A <bean> with properties, rewritten as the ActiveMQ element that means the same."""
    if node.name != "bean":
        return node
    kind = node.attributes.get("class", "bean").rpartition(".")[2]
    element = Node(kind[:1].lower() + kind[1:], node.line)
    for setting in node.children:
        name, value = setting.attributes.get("name", ""), setting.child("value")
        if value:
            element.attributes[name] = value.text
        elif setting.children:
            element.children.append(Node(name, setting.line, children=setting.children))
        else:
            given = setting.attributes
            element.attributes[name] = given.get("value", f"#{given.get('ref')}")
    return element
