"""An XML file as a tree of local names with line numbers. Entities are never resolved."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, ParseError

LARGEST_FILE = 8 << 20
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*\sencoding\s*=\s*["']([\w.-]+)""")


class ConfigError(Exception):
    """The message never quotes the file, which may hold passwords."""


@dataclass(eq=False, slots=True)
class Node:
    name: str
    line: int
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["Node"] = field(default_factory=list)
    text: str = ""

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, in the file's order."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting += reversed(node.children)

    def all(self, name: str) -> list["Node"]:
        return [node for node in self.walk() if node.name == name]

    def child(self, name: str) -> "Node | None":
        return next((node for node in self.children if node.name == name), None)


class _Builder:
    def __init__(self) -> None:
        self.parser = DefusedXMLParser(target=self)
        self._open = [Node("", 0)]

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        local = {name.rpartition("}")[2]: value for name, value in attributes.items()}
        node = Node(tag.rpartition("}")[2], self.parser.parser.CurrentLineNumber, local)
        self._open[-1].children.append(node)
        self._open.append(node)

    def data(self, text: str) -> None:
        if not self._open[-1].children:
            self._open[-1].text += text

    def end(self, _tag: str) -> None:
        self._open.pop()

    def close(self) -> Node:
        return self._open[0].children[0]


def read_xml(file: Path) -> Node:
    try:
        with file.open("rb") as stream:
            content = stream.read(LARGEST_FILE + 1)
    except OSError as error:
        raise ConfigError(f"cannot read {file}: {error.strerror}") from None
    if len(content) > LARGEST_FILE:
        raise ConfigError(f"{file}: larger than {LARGEST_FILE >> 20} MiB")
    builder = _Builder()
    try:
        # Expat itself knows no multi-byte encoding but Unicode's.
        declared = _DECLARED_ENCODING.match(content)
        builder.parser.feed(content.decode(declared[1].decode()) if declared else content)
        builder.parser.close()
    except ParseError as error:
        cause = ErrorString(error.code)
        raise ConfigError(f"{file}:{error.position[0]}: not valid XML: {cause}") from None
    except DefusedXmlException:
        raise ConfigError(f"{file}: declares entities, which are not read; inline them") from None
    except (LookupError, ValueError):
        raise ConfigError(f"{file}: not in the encoding that its first line declares") from None
    return builder.close()
