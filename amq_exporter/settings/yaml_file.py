"""Reads YAML with every scalar left as text, so that a password such as 0123 stays as typed."""

import re
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import yaml

from amq_exporter.settings.errors import SettingsError
from amq_exporter.settings.yaml_expansion import check_expansion


class _TextLoader(yaml.SafeLoader):
    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012 - PyYAML's own convention
    # The constructors of other tags raise all manner of errors. None refuses an unknown tag.
    yaml_constructors = {  # noqa: RUF012
        tag: construct
        for tag, construct in yaml.SafeLoader.yaml_constructors.items()
        if tag is None or tag.endswith((":null", ":str", ":seq", ":map"))
    }

    def construct_document(self, node: yaml.Node) -> Any:
        check_expansion(node)
        return super().construct_document(node)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        # A !!map tag brings any node here, and PyYAML refuses the others.
        for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
            if not isinstance(key, yaml.ScalarNode):
                raise yaml.MarkedYAMLError(
                    None, None, "a key must be text, not a list or a mapping", key.start_mark
                )
            if key.value in seen:
                raise yaml.MarkedYAMLError(
                    None, None, f"{key.value} is given twice", key.start_mark
                )
            seen.add(key.value)
        return super().construct_mapping(node, deep)


_TextLoader.add_implicit_resolver(
    "tag:yaml.org,2002:null", re.compile("^(|~|null)$"), ["", "~", "n"]
)
_TextLoader.add_implicit_resolver("tag:yaml.org,2002:merge", re.compile("^<<$"), ["<"])


def read_yaml(file: Path) -> dict[str, Any]:
    try:
        content = file.read_bytes()
        document = yaml.load(content, _TextLoader)
    except OSError as error:
        raise SettingsError(f"{file}: cannot read it: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        pasted = "; the file holds a no-break space" if "\xa0".encode() in content else ""
        raise SettingsError(f"{file}: {_describe(error)}{pasted}") from None
    except yaml.YAMLError:
        raise SettingsError(f"{file}: not UTF-8 text, or holds a control character") from None
    except (RecursionError, ValueError):
        raise SettingsError(f"{file}: not valid YAML") from None
    if not isinstance(document, dict | None):
        raise SettingsError(f"{file}: must be a mapping of keys to values")
    return document or {}


def _describe(error: yaml.MarkedYAMLError) -> str:
    line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
    problem = error.problem or "not valid YAML"
    if "'\\t'" in problem:
        return f"{line}YAML does not allow tabs here; use spaces"
    # PyYAML quotes the text it stumbled on, which may be a password.
    without_text = re.sub(r"""\s*['"].*['"]""", "", problem)
    hint = "; quote values that hold punctuation" if without_text != problem else ""
    return line + without_text + hint
