"""Puts together a configuration that is split with xi:include or Spring's import.

Only files in the audited file's own folder, or below it, are opened.
"""

import re
from pathlib import Path
from urllib.parse import unquote

from amq_exporter.findings.audit.xml_file import LARGEST_FILE, ConfigError, Node, read_xml

# Far more than a real configuration has. It bounds the work on includes that multiply.
_MOST_FILES = 200
# As in ${artemis.instance}/etc/addresses.xml, which stands for the audited file's folder.
_OWN_FOLDER = re.compile(r"\$\{[^}]*\}(/(etc|conf))?/+")


class Document:
    def __init__(self, file: Path) -> None:
        self.root = read_xml(file)
        # The files to watch for changes, with those that do not exist yet.
        self.included: list[Path] = []
        self._folder = file.parent.resolve()
        self._bytes = 0
        self._expand(self.root, [self._folder / file.name])

    def _expand(self, root: Node, chain: list[Path]) -> None:
        for parent in list(root.walk()):
            for index, node in enumerate(parent.children):
                if is_include(node) or (node.name == "import" and "resource" in node.attributes):
                    try:
                        parent.children[index] = self._read(node, chain)
                    except ConfigError as error:
                        node.text, node.children = str(error), []

    def _read(self, include: Node, chain: list[Path]) -> Node:
        given = include.attributes
        if "xpointer" in given or given.get("parse", "xml") != "xml":
            raise ConfigError("only whole XML files are followed")
        try:
            file = self._locate(given.get("href") or given.get("resource", ""), chain)
        except (OSError, ValueError, RuntimeError):
            raise ConfigError("it names no file that can be opened") from None
        root = read_xml(file)
        for node in root.walk():
            node.origin = f"{file.relative_to(self._folder)}, line {node.line}"
            node.line = include.line
        self._expand(root, [*chain, file])
        return root

    def _locate(self, reference: str, chain: list[Path]) -> Path:
        path = unquote(reference.strip()).removeprefix("file:")
        own_folder = _OWN_FOLDER.match(path)
        file = self._folder / path[own_folder.end() :] if own_folder else chain[-1].parent / path
        if re.match(r"\w+:", path) or not file.resolve().is_relative_to(self._folder):
            raise ConfigError("it is outside the audited file's folder")
        if not file.is_relative_to(self._folder):
            file = file.resolve()
        if len(self.included) >= _MOST_FILES:
            raise ConfigError(f"there are more than {_MOST_FILES} included files")
        self.included.append(file)
        if not file.is_file():
            raise ConfigError(f"there is no file {file}")
        if any(map(file.samefile, chain)):
            raise ConfigError("it includes itself")
        self._bytes += file.stat().st_size
        if self._bytes > LARGEST_FILE:
            raise ConfigError(f"the included files are larger than {LARGEST_FILE >> 20} MiB")
        return file


def is_include(node: Node) -> bool:
    """An include that is still in a Document was not followed, and its text says why."""
    return node.name == "include" and bool({"href", "xpointer"} & node.attributes.keys())
