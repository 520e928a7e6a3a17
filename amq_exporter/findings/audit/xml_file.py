"""An XML file as a tree of local names with line numbers. Entities are never resolved."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.parsers import expat

# Far more than a real configuration has. It bounds the memory that a wrong file can take.
LARGEST_FILE = 8 << 20
# Spring's shorthands keep a prefix, since p:name is not the bean's own name.
_PREFIXES = {f"http://www.springframework.org/schema/{letter}": f"{letter}:" for letter in "pc"}


class ConfigError(Exception):
    """The message never quotes the file, which may hold passwords."""


@dataclass(eq=False, slots=True)
class Node:
    name: str
    line: int
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["Node"] = field(default_factory=list)
    text: str = ""
    # The node's place in an included file. `line` is then that of the include.
    origin: str = ""
    # Whether its text has a template's directives.
    templated: bool = False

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


class _EntityError(Exception):
    pass


class _EncodedError(Exception):
    """Stops the parser, to start again on the decoded text."""

    def __init__(self, text: str) -> None:
        self.text = text


class _Builder:
    """Uses expat, which gives the line where a tag starts; libxml2 gives the one where it ends.

    Expat opens no file or address itself, so an external DTD stays unread.
    """

    def __init__(self, content: bytes | str) -> None:
        self._content = content
        self._open = [Node("", 0)]
        self._parser = parser = expat.ParserCreate(namespace_separator="}")
        parser.buffer_text = True
        parser.XmlDeclHandler = self._declaration
        parser.StartElementHandler = self._start
        parser.CharacterDataHandler = self._data
        parser.EndElementHandler = self._end
        parser.EntityDeclHandler = self._entity_declared
        parser.SkippedEntityHandler = self._entity_undefined

    def build(self) -> Node:
        try:
            self._parser.Parse(self._content, True)
        except _EncodedError as declared:
            return _Builder(declared.text).build()
        return self._open[0].children[0]

    def _declaration(self, _version: str, encoding: str | None, _standalone: int) -> None:
        # Expat knows no multi-byte encoding but Unicode's, which a byte order mark announces.
        if encoding and isinstance(self._content, bytes) and self._content.startswith(b"<?xml"):
            raise _EncodedError(self._content.decode(encoding))

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        parts = ((name.rpartition("}"), value) for name, value in attributes.items())
        local = {_PREFIXES.get(space, "") + name: value for (space, _, name), value in parts}
        node = Node(tag.rpartition("}")[2], self._parser.CurrentLineNumber, local)
        self._open[-1].children.append(node)
        self._open.append(node)

    def _data(self, text: str) -> None:
        node = self._open[-1]
        node.templated = node.templated or "{%" in text or "{{" in text
        if not node.children:
            node.text += text

    def _end(self, _tag: str) -> None:
        self._open.pop()

    def _entity_declared(self, *_declaration: object) -> None:
        raise _EntityError

    def _entity_undefined(self, _name: str, _is_parameter: bool) -> None:
        """Fails, since expat would silently drop an entity that an unread DTD might define."""
        error = expat.ExpatError()
        error.code = expat.errors.codes[expat.errors.XML_ERROR_UNDEFINED_ENTITY]
        error.lineno = self._parser.CurrentLineNumber
        raise error


def read_xml(file: Path) -> Node:
    try:
        with file.open("rb") as stream:
            content = stream.read(LARGEST_FILE + 1)
    except OSError as error:
        raise ConfigError(f"cannot read {file}: {error.strerror}") from None
    if len(content) > LARGEST_FILE:
        raise ConfigError(f"{file}: larger than {LARGEST_FILE >> 20} MiB")
    try:
        return _Builder(content).build()
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        raise ConfigError(f"{file}:{error.lineno}: not valid XML: {cause}") from None
    except _EntityError:
        raise ConfigError(f"{file}: declares entities, which are not read; inline them") from None
    except (LookupError, ValueError):
        raise ConfigError(f"{file}: not in the encoding that its first line declares") from None
