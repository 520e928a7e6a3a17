"""Reads YAML with every scalar left as text, so that a password such as 0123 stays as typed."""

import contextlib
import functools
import re
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import yaml

from amq_exporter.settings.errors import Key, Place, SettingsError

CURLY_QUOTES = tuple("\u2018\u2019\u201a\u201c\u201d\u201e\u00ab")
# The limit grows with the file, so that a large fleet can merge the same defaults everywhere.
_MOST_VALUES = 100_000
_MORE_VALUES_PER_CHARACTER = 10
_CHARACTERS_PER_VALUE = 50
_DEEPEST = 100


class _TextLoader(yaml.SafeLoader):
    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012 - PyYAML's own convention
    # The constructors of other tags raise all manner of errors. None refuses an unknown tag.
    yaml_constructors = {  # noqa: RUF012
        tag: construct
        for tag, construct in yaml.SafeLoader.yaml_constructors.items()
        if tag is None or tag.endswith((":null", ":str", ":seq", ":map"))
    }

    def construct_document(self, node: yaml.Node) -> Any:
        _check_expansion(node)
        return super().construct_document(node)

    def construct_scalar(self, node: yaml.ScalarNode | yaml.MappingNode) -> str:
        text = super().construct_scalar(node)
        if isinstance(node, yaml.ScalarNode) and not node.style and text.startswith(CURLY_QUOTES):
            raise _refusal(node, "this is in curly quotes; use straight ones")
        return text

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        # A !!map tag brings any node here, and PyYAML refuses the others.
        for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
            if not isinstance(key, yaml.ScalarNode):
                raise _refusal(key, "a key must be text, not a list or a mapping")
            if key.value in seen:
                raise _refusal(key, f"{key.value} is given twice")
            seen.add(key.value)
        return super().construct_mapping(node, deep)


_TextLoader.add_implicit_resolver(
    "tag:yaml.org,2002:null", re.compile("^(|~|null)$"), ["", "~", "n"]
)
_TextLoader.add_implicit_resolver("tag:yaml.org,2002:merge", re.compile("^<<$"), ["<"])


def read_yaml(file: Path) -> dict[str, Any]:
    try:
        content = file.read_bytes()
        loader = _TextLoader(content)
        node = _only_document(loader)
        document = loader.construct_document(node) if node else {}
    except OSError as error:
        raise SettingsError(f"{file}: cannot read it: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        pasted = "; the file holds a no-break space" if "\xa0".encode() in content else ""
        raise SettingsError(f"{file}: {_describe(error)}{pasted}") from None
    except yaml.reader.ReaderError as error:
        # Its position counts characters once the bytes have been decoded.
        decoded = error.encoding == "unicode"
        before = content.decode("utf-8" if decoded else "latin-1", "replace")[: error.position]
        cause = "holds a control character" if decoded else "is not UTF-8 text"
        line = before.count("\n") + 1
        raise SettingsError(f"{file}: line {line} {cause}; save it as plain UTF-8") from None
    except (RecursionError, ValueError):
        raise SettingsError(f"{file}: not valid YAML, or nested too deeply") from None
    # A failed copy leaves such a file, and would take every critical destination with it.
    if not content.strip():
        raise SettingsError(f"{file}: is empty; if it is meant to set nothing, write {{}} in it")
    if not isinstance(document, dict):
        raise SettingsError(f"{file}: must be a mapping of keys to values")
    return document


def place_in(file: Path, key: Key) -> Place:
    """Reads the file again, to find the key's line."""
    line = None
    with contextlib.suppress(OSError, yaml.YAMLError, LookupError, TypeError):
        node = _parsed(file.read_bytes())
        for part in key:
            if isinstance(node, yaml.MappingNode):
                start, node = {name.value: (name, value) for name, value in node.value}[part]
            elif isinstance(node, yaml.SequenceNode):
                start = node = node.value[part]
            else:
                break
            line = start.start_mark.line + 1
    return Place(str(file), key, line)


@functools.lru_cache(maxsize=1)
def _parsed(content: bytes) -> yaml.Node | None:
    return _only_document(_TextLoader(content))


def _only_document(loader: _TextLoader) -> yaml.Node | None:
    """A `---` at the end of a file starts an empty document, which does no harm."""
    found = None
    while loader.check_node():
        if (node := loader.get_node()) and not node.tag.endswith(":null"):
            if found:
                raise _refusal(node, "a second document follows ---; merge the two")
            found = node
    return found


def _check_expansion(document: yaml.Node) -> None:
    """Aliases can make a small file huge or endless."""
    most = left = _MOST_VALUES + _MORE_VALUES_PER_CHARACTER * document.end_mark.index
    pending = [(document, 0)]
    while pending:
        node, depth = pending.pop()
        if depth > _DEEPEST:
            raise _refusal(node, f"nested more than {_DEEPEST} deep, or an alias holds itself")
        if isinstance(node, yaml.ScalarNode):
            left -= len(node.value) // _CHARACTERS_PER_VALUE
        else:
            is_mapping = isinstance(node, yaml.MappingNode)
            children = [each for pair in node.value for each in pair] if is_mapping else node.value
            left -= len(children)
            pending += ((child, depth + 1) for child in children)
        if left < 0:
            raise _refusal(node, f"aliases expand the file to more than {most:,} values")


def _refusal(node: yaml.Node, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(None, None, problem, node.start_mark)


def _describe(error: yaml.MarkedYAMLError) -> str:
    line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
    problem = error.problem or "not valid YAML"
    if "'\\t'" in problem:
        return f"{line}YAML does not allow tabs here; use spaces"
    # PyYAML quotes the text it stumbled on, which may be a password.
    without_text = re.sub(r"""\s*['"].*['"]""", "", problem)
    hint = "; quote values that hold punctuation" if without_text != problem else ""
    return line + without_text + hint
