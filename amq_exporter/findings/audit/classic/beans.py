"""The ways in which Spring lets a file give an object, all read as ActiveMQ's own elements."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from weakref import WeakKeyDictionary

from amq_exporter.findings.audit.includes import is_include
from amq_exporter.findings.audit.values import Audit, is_placeholder
from amq_exporter.findings.audit.xml_file import Node

_COLLECTIONS = ("list", "set", "array")
_REMARKS = ("description", "meta", "qualifier", "null")
_REFERENCES = ("ref", "bean", "local", "component-id", "parent")
_ELEMENTS = {"ActiveMQQueue": "queue", "ActiveMQTopic": "topic"}
# Properties that hold one element, and the parts that people put straight into them by mistake.
_USAGES = ("systemUsage", "memoryUsage", "storeUsage", "tempUsage")
_INNER = {"destinationPolicy": "policyMap", **{name: name for name in _USAGES}}
_PARTS = {*_USAGES, "jobSchedulerUsage", "policyEntries", "policyEntry", "defaultEntry"}
# Ends a cycle of aliases or parents. Real chains are far shorter.
_MOST_STEPS = 20
_indexes: WeakKeyDictionary[Audit, dict[str, Node | None]] = WeakKeyDictionary()


def bean(audit: Audit, document: Node, owner: Node, name: str) -> Node | None:
    """The object in one of the owner's properties.

    The result has no name if the property is not set, and is None if another file defines it.
    """
    if name in owner.attributes:
        return _referred(audit, document, owner.attributes[name], name, owner)
    if (holder := owner.child(name)) and _lacks_its_inner_element(holder):
        evidence = f"needs a <{_INNER[name]}> inside it, and the broker refuses this form"
        audit.report("value_invalid", name, evidence, holder)
        return None
    if holder and (given := _contents(holder)):
        return resolved(audit, document, given[0], name)
    if any(map(is_include, owner.children)):
        return None
    return Node("", owner.line, origin=owner.origin)


def _lacks_its_inner_element(holder: Node) -> bool:
    if holder.name not in _INNER:
        return False
    inside = {node.name for node in _contents(holder)}
    return bool(holder.attributes.keys() - {"name"} or inside & _PARTS - {_INNER[holder.name]})


def members(audit: Audit, document: Node, owner: Node, name: str) -> list[Node | None]:
    """The objects in a property that takes several, with None for each that cannot be read."""
    holder = owner.child(name)
    if holder and name not in owner.attributes:
        given = [resolved(audit, document, node, name) for node in _contents(holder)]
    else:
        given = [bean(audit, document, owner, name)]
    found: list[Node | None] = []
    for node in given:
        if node and node.name in _COLLECTIONS:
            found += [resolved(audit, document, each, name) for each in _contents(node)]
        elif not node or node.name:
            found.append(node)
    return found


def resolved(audit: Audit, document: Node, given: Node, name: str) -> Node | None:
    if given.name == "ref":
        targets = (given.attributes.get(key) for key in _REFERENCES)
        return _referred(audit, document, next(filter(None, targets), ""), name, given)
    if is_include(given):
        return None
    if given.name in _COLLECTIONS:
        return given
    lineage = _lineage(audit, document, given)
    has_factory = {"factory-bean", "factory-method"} & {*given.attributes}
    if "parent" in lineage[0].attributes or has_factory:
        audit.report("value_unknown", name, "is made by a factory or from another file", given)
        return None
    element = Node(_kind(lineage), given.line, origin=given.origin)
    for ancestor in lineage:
        _apply(ancestor, element)
    return element


def brokers(audit: Audit, document: Node) -> Iterator[Node]:
    for node in document.walk():
        if node.attributes.get("abstract") == "true":
            continue
        if (node.name == "bean" and _kind(_lineage(audit, document, node)) == "broker") or (
            node.name == "broker" and document.name in ("beans", "broker", "blueprint")
        ):
            yield node


def without_other_brokers(audit: Audit, document: Node, broker: Node) -> list[Node]:
    """The file's nodes, less those that only its other brokers can use."""
    everyone = list(brokers(audit, document))
    definitions = defaultdict(list)
    for node in document.walk():
        for name in _names(node):
            definitions[name].append(node)

    def used_by(waiting: list[Node]) -> set[Node]:
        used: set[Node] = set()
        unvisited = dict(definitions)
        while waiting:
            if (node := waiting.pop()) not in used:
                used.add(node)
                waiting += node.children
                for reference in _references(node):
                    waiting += unvisited.pop(reference.strip().removeprefix("#"), [])
        return used

    own = used_by([broker])
    # A placeholder can stand for any bean outside the brokers.
    if any(is_placeholder(reference) for node in own for reference in _references(node)):
        named = {node for nodes in definitions.values() for node in nodes}
        inside = {node for each in everyone for node in each.walk()}
        own |= used_by([*named - inside]) - inside
    foreign = used_by(everyone) - own
    return [node for node in document.walk() if node not in foreign]


def _references(node: Node) -> Iterator[str]:
    keys = ("name",) if node.name == "alias" else _REFERENCES
    for key, value in node.attributes.items():
        if key in keys or key.endswith("-ref"):
            yield value
        elif value.lstrip().startswith("#"):
            # An expression, such as "#{useJdbc ? jdbc : store}", can use each bean that it names.
            is_plain_expression = "#{" in value and "${" not in value
            yield from re.findall(r"[\w-]+", value) if is_plain_expression else [value]


def _names(node: Node) -> set[str]:
    given = node.attributes
    aliases = given.get({"bean": "name", "alias": "alias"}.get(node.name, "id"), "")
    return set(re.findall(r"[^,;\s]+", f"{given.get('id', '')} {aliases}"))


def _contents(holder: Node) -> list[Node]:
    return [node for node in holder.children if node.name not in _REMARKS]


def _index(document: Node) -> dict[str, Node | None]:
    """A later bean replaces an earlier one, unless profiles decide between them."""
    profiles = any("profile" in node.attributes for node in document.all("beans"))
    index: dict[str, Node | None] = {}
    for node in document.walk():
        for name in _names(node):
            index[name] = None if profiles and name in index else node
    return index


def _named(audit: Audit, document: Node, name: str) -> Node | None:
    if audit not in _indexes:
        _indexes[audit] = _index(document)
    found = _indexes[audit].get(name)
    for _ in range(_MOST_STEPS):
        if not found or found.name != "alias":
            return found
        found = _indexes[audit].get(found.attributes.get("name", ""))
    return None


def _referred(audit: Audit, document: Node, reference: str, name: str, place: Node) -> Node | None:
    if is_placeholder(reference):
        audit.report("value_unknown", name, "comes from a placeholder", place)
        return None
    reference = reference.strip().removeprefix("#")
    if reference == "null":
        return Node("", place.line, origin=place.origin)
    if (node := _named(audit, document, reference)) and node.name != "ref":
        return resolved(audit, document, node, name)
    audit.report(
        "value_unknown",
        name,
        f"is the bean {reference!r}, from another file or chosen by a profile",
        place,
    )
    return None


def _lineage(audit: Audit, document: Node, node: Node) -> list[Node]:
    """The bean's ancestors that the file has, the oldest first, and then the bean."""
    lineage = [node]
    while "parent" in node.attributes and len(lineage) < _MOST_STEPS:
        if not (parent := _named(audit, document, node.attributes["parent"])):
            break
        lineage.insert(0, node := parent)
    return lineage


def _kind(lineage: list[Node]) -> str:
    for node in reversed(lineage):
        if node.name != "bean":
            return node.name
        if kind := node.attributes.get("class", "").strip().rpartition(".")[2]:
            usual = _ELEMENTS.get(kind, kind[:1].lower() + kind[1:])
            return "broker" if kind.endswith("BrokerService") else usual
    return "bean"


def _apply(source: Node, element: Node) -> None:
    """Copies the properties that `source` sets."""
    for key, value in source.attributes.items():
        if source.name == "bean" and not key.startswith(("p:", "c:")):
            continue
        name = "physicalName" if key.startswith("c:") else key.removeprefix("p:")
        is_reference = name.endswith("-ref")
        _set(element, name.removesuffix("-ref"), f"#{value}" if is_reference else value)
    for setting in _contents(source):
        given, name = setting.attributes, setting.name
        if is_include(setting):
            element.children.append(setting)
            continue
        if name == "property":
            name = given.get("name", "")
        elif name in ("constructor-arg", "argument"):
            name = "physicalName"  # Only a destination's is of any use here.
        if "ref" in given:
            _set(element, name, f"#{given['ref']}")
        elif "value" in given:
            _set(element, name, given["value"])
        elif literal := setting.child("value"):
            _set(element, name, literal.text)
        else:
            is_text = setting.text.strip() and not setting.children
            _set(element, name, setting.text if is_text else setting)


def _set(element: Node, path: str, value: str | Node) -> None:
    *owners, name = re.sub(r"-(\w)", lambda dash: dash[1].upper(), path).split(".")
    # As in systemUsage.tempUsage.limit, which changes the default objects in place.
    for owner in owners[:_MOST_STEPS]:
        holder = element.child(owner)
        inner = holder.children[0] if holder and holder.children else Node("", element.line)
        changed = replace(inner, children=[*inner.children], attributes={**inner.attributes})
        _set(element, owner, Node(owner, element.line, children=[changed]))
        element = changed
    element.attributes.pop(name, None)
    if inherited := element.child(name):
        value = value if isinstance(value, str) else _merged(inherited, value)
        element.children = [child for child in element.children if child.name != name]
    if isinstance(value, str):
        element.attributes[f"p:{name}" if element.name == "bean" and owners else name] = value
    else:
        element.children.append(replace(value, name=name))


def _merged(inherited: Node, own: Node) -> Node:
    """With merge="true", a list adds to its parent's."""
    lists = [*_contents(inherited)[:1], *_contents(own)[:1]]
    if len(lists) < 2 or lists[1].attributes.get("merge") != "true":
        return own
    earlier = lists[0].children if lists[0].name in _COLLECTIONS else inherited.children
    return replace(own, children=[replace(lists[1], children=[*earlier, *lists[1].children])])
