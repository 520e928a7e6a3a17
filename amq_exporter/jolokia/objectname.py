"""JMX ObjectNames. Agents differ in key order, so names are parsed, never compared as text."""

import re

_PROPERTY = re.compile(r'([^=,:]+)=("(?:[^"\\]|\\.)*"|[^,"]*)(?:,|\Z)', re.DOTALL)


def properties(name: str) -> dict[str, str]:
    """The key properties, with values as written. Empty for a malformed name."""
    position = name.find(":") + 1
    found = {}
    while position and position < len(name):
        match = _PROPERTY.match(name, position)
        if not match:
            return {}
        found[match[1]] = match[2]
        position = match.end()
    return found


def unquote(value: str) -> str:
    if len(value) < 2 or not value.startswith('"'):
        return value
    return re.sub(r"\\(.)", lambda m: "\n" if m[1] == "n" else m[1], value[1:-1], flags=re.DOTALL)


def key(name: str, wanted: str) -> str:
    """One property's unquoted value, or an empty string."""
    return unquote(properties(name).get(wanted, ""))
