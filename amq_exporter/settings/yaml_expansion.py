"""Refuses YAML whose aliases would make it huge, deep or endless, before anything expands them."""

from typing import NamedTuple

import yaml

# The limit grows with the file, so that a large fleet can merge the same defaults everywhere.
_MOST_VALUES = 100_000
_MORE_VALUES_PER_CHARACTER = 10
_CHARACTERS_PER_VALUE = 50
_DEEPEST = 100


class _Extent(NamedTuple):
    """Of a node with its aliases written out."""

    values: int
    depth: int


def check_expansion(document: yaml.Node) -> None:
    """Raises MarkedYAMLError. Visits each node once, however many aliases name it."""
    most_values = _MOST_VALUES + _MORE_VALUES_PER_CHARACTER * document.end_mark.index
    # None while the node's own contents are being measured.
    extents: dict[yaml.Node, _Extent | None] = {}

    def measure(node: yaml.Node) -> _Extent:
        if isinstance(node, yaml.ScalarNode):
            return _Extent(1 + len(node.value) // _CHARACTERS_PER_VALUE, 0)
        if known := extents.get(node):
            return known
        if node in extents:
            raise _refusal(node, "an alias is used inside its own anchor")
        extents[node] = None
        parts = [measure(child) for child in _children(node)]
        values = 1 + sum(part.values for part in parts)
        depth = 1 + max((part.depth for part in parts), default=0)
        if values > most_values:
            raise _refusal(node, f"aliases expand this to more than {most_values:,} values")
        if depth > _DEEPEST:
            raise _refusal(node, f"nested more than {_DEEPEST} deep")
        extent = extents[node] = _Extent(values, depth)
        return extent

    measure(document)


def _children(node: yaml.Node) -> list[yaml.Node]:
    if isinstance(node, yaml.MappingNode):
        return [child for pair in node.value for child in pair]
    return list(node.value)


def _refusal(node: yaml.Node, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(None, None, problem, node.start_mark)
