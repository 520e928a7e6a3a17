"""Settings as brokers read them. What cannot be known is None, and is reported."""

import re
from collections.abc import Callable
from typing import TypeVar

from amq_exporter.findings.audit.includes import is_include
from amq_exporter.findings.audit.xml_file import Node
from amq_exporter.findings.catalogue import finding
from amq_exporter.snapshot import Finding

T = TypeVar("T")

# A match stops before a placeholder's default value, so that findings never quote that.
_PLACEHOLDER = re.compile(r"[$#]\{[^}:]{0,80}|\{\{[^}|(]{0,80}|\{%")
_LISTS = ("address-settings", "address-setting", "addresses", "policyEntries", "plugins")
_FLAGS = {
    **dict.fromkeys(["true", "1", "yes", "on"], True),
    **dict.fromkeys(["false", "0", "no", "off"], False),
}


def is_placeholder(text: str) -> bool:
    return _PLACEHOLDER.search(text) is not None


def flag(text: str) -> bool:
    if text.lower() not in _FLAGS:
        raise ValueError("true or false")
    return _FLAGS[text.lower()]


def whole(text: str) -> int:
    if not re.fullmatch(r"[+-]?[0-9]{1,19}", text):
        raise ValueError("a whole number")
    return int(text)


def byte_size(text: str) -> int:
    """Both flavours count in powers of 1,024, and neither takes a fraction."""
    found = re.fullmatch(r"(-?[0-9]{1,19})\s*(?:([kmg])i?)?b?", text.lower())
    if not found:
        raise ValueError("a size")
    return int(found[1]) << 10 * " kmg".index(found[2] or " ")


def classic_size(text: str) -> int:
    """Classic refuses to start on the `MiB` and -1 that Artemis accepts."""
    if re.search("[-iI]", text):
        raise ValueError("a size")
    return byte_size(text)


def one_of(*choices: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text not in choices:
            raise ValueError(f"one of {', '.join(choices)}")
        return text

    return parse


class Audit:
    """The findings about one broker's configuration, and the reading of its values."""

    def __init__(self) -> None:
        # A dict drops the repeats that come from reading an inherited value for each heir.
        self._findings: dict[Finding, None] = {}
        # The file is a template, whose branches may set the same thing twice.
        self.templated = False

    @property
    def findings(self) -> list[Finding]:
        return sorted(self._findings, key=lambda found: found.line or 0)

    def report(self, name: str, subject: str, evidence: str, node: Node) -> None:
        if node.origin:
            evidence += f" (in {node.origin})"
        self._findings[finding(name, subject, evidence, node.line or None)] = None

    def note_gaps(self, broker: Node) -> None:
        for node in broker.walk():
            if is_include(node):
                evidence = f"the included file is not read: {node.text}".removesuffix(": ")
                self.report("value_unknown", "xi:include", evidence, node)
            elif node.templated and (node.children or node.name in _LISTS):
                self.templated = True
                evidence = "is a template: all its branches are read, and nothing that it inserts"
                self.report("value_unknown", node.name, evidence, node)

    def attribute(
        self, node: Node | None, name: str, parse: Callable[[str], T], default: T
    ) -> T | None:
        if not node or name not in node.attributes:
            if node and (holder := node.child(name)) and holder.children:
                self.report("value_unknown", name, "comes from another bean", holder)
                return None
            return default
        return self._value(node, name, node.attributes[name], parse)

    def text(self, node: Node | None, parse: Callable[[str], T], default: T) -> T | None:
        return self._value(node, node.name, node.text, parse) if node else default

    def _value(self, node: Node, name: str, text: str, parse: Callable[[str], T]) -> T | None:
        if placeholder := _PLACEHOLDER.search(text):
            start = placeholder[0]
            source = "a template" if start == "{%" else start + "}" * start.count("{", 0, 2)
            self.report("value_unknown", name, f"comes from {source}", node)
            return None
        try:
            return parse(text.strip())
        except ValueError as wanted:
            if text.startswith("#"):
                self.report("value_unknown", name, "comes from another bean", node)
                return None
            self.report("value_invalid", name, f"{text.strip()[:40]!r} is not {wanted}", node)
            return None
