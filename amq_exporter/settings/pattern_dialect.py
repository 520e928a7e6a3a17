r"""Restates a pattern of `re`, which has no timeout, for the `regex` library, which has one.

The two read the same text differently: to `regex`, `a{e}` is a fuzzy match, `[[:alpha:]]` a
POSIX class, and `\w` takes combining marks but not `²`. So `re` parses, and what it understood is
written out in terms that leave no doubt.
"""

import functools
import re
import sys
from collections.abc import Iterator
from re import _parser  # type: ignore[attr-defined]
from typing import Any

import regex

# `regex` unrolls the required turns of a repeat when it compiles, and that has no timeout.
_MOST_UNROLLED = 20_000
_CLASSES = {"DIGIT": r"\p{Nd}", "SPACE": r"\p{White_Space}\x1c-\x1f", "WORD": r"\p{L}\p{N}_"}
_ASCII_CLASSES = {"DIGIT": "0-9", "SPACE": r"\t-\r\x20", "WORD": "a-zA-Z0-9_"}
_REPEATS = {"MAX_REPEAT": "", "MIN_REPEAT": "?", "POSSESSIVE_REPEAT": "+"}
_CHARACTER_SETS = ("LITERAL", "NOT_LITERAL", "IN")
# `regex` never retries a repeat where it once failed, so it misses matches that depend on what a
# group holds: `([ab]+)*\1` on `ababa`. A fuzzy branch, even one that cannot match, turns that off.
_EXHAUSTIVE = "|(?!)(?:x){e<=1}"


def compile_alike(expression: re.Pattern[str]) -> regex.Pattern[str]:
    """Raises OverflowError if it is too large, and ValueError if it would match differently."""
    tree = _parser.parse(expression.pattern, expression.flags)
    if _unrolled_size(tree) > _MOST_UNROLLED + 2 * len(expression.pattern):
        raise OverflowError
    referenced = _referenced_groups(tree)
    if referenced and referenced & _groups_in_empty_turns(tree):
        # Engines disagree on whether a last, empty turn overwrites the group.
        raise ValueError(
            f"{expression.pattern!r} refers to a group in a repeat whose body can be empty; "
            "make the body take at least one character"
        )
    text = _sequence(tree, tree.state.flags) + (_EXHAUSTIVE if referenced else "")
    return regex.compile(text, regex.VERSION1)


def _walk(part: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(part, _parser.SubPattern):
        for kind, value in part:
            yield kind.name, value
            yield from _walk(value)
    elif isinstance(part, list | tuple):
        for each in part:
            yield from _walk(each)


def _referenced_groups(tree: Any) -> set[int]:
    return {
        value if kind == "GROUPREF" else value[0]
        for kind, value in _walk(tree)
        if kind in ("GROUPREF", "GROUPREF_EXISTS")
    }


def _groups_in_empty_turns(tree: Any) -> set[int]:
    repeats = [value for kind, value in _walk(tree) if kind in _REPEATS]
    bodies = [body for least, most, body in repeats if most > max(least, 1)]
    emptiable = [body for body in bodies if not body.getwidth()[0]]
    return {value[0] for kind, value in _walk(emptiable) if kind == "SUBPATTERN"}


def _unrolled_size(part: Any) -> int:
    if isinstance(part, _parser.SubPattern):
        return sum(
            1 + _unrolled_size(value) * (value[0] + 1 if kind.name in _REPEATS else 1)
            if kind.name != "IN"
            else len(value)
            for kind, value in part
        )
    return sum(map(_unrolled_size, part)) if isinstance(part, list | tuple) else 0


def _sequence(tree: Any, flags: int) -> str:
    return "".join(_item(kind.name, value, flags) for kind, value in tree)


def _item(kind: str, value: Any, flags: int) -> str:
    if kind in _CHARACTER_SETS:
        return _character(kind, value, flags)
    if kind in _REPEATS:
        least, most, body = value
        turns = f"{least},{'' if most == _parser.MAXREPEAT else most}"
        return f"(?:{_sequence(body, flags)}){{{turns}}}{_REPEATS[kind]}"
    match kind:
        case "ANY":
            return "(?s:.)" if flags & re.DOTALL else "."
        case "AT":
            return _position(value.name, flags)
        case "GROUPREF":
            scope = ("a" if flags & re.ASCII else "") + ("i" if flags & re.IGNORECASE else "")
            return rf"(?{scope}-f:\g<{value}>)"
        case "FAILURE":
            return "(?!)"
    return _group(kind, value, flags)


def _group(kind: str, value: Any, flags: int) -> str:
    match kind, value:
        case "BRANCH", (_, branches):
            return f"(?:{'|'.join(_sequence(branch, flags) for branch in branches)})"
        case "SUBPATTERN", (number, added, removed, body):
            removed |= re.ASCII if added & re.UNICODE else 0
            return f"({'' if number else '?:'}{_sequence(body, (flags | added) & ~removed)})"
        case "ATOMIC_GROUP", body:
            return f"(?>{_sequence(body, flags)})"
        case "ASSERT" | "ASSERT_NOT", (direction, body):
            opening = ("<" if direction < 0 else "") + ("=" if kind == "ASSERT" else "!")
            return f"(?{opening}{_sequence(body, flags)})"
        case "GROUPREF_EXISTS", (number, then, otherwise):
            return f"(?({number}){_sequence(then, flags)}|{_sequence(otherwise or (), flags)})"
    raise ValueError(f"the regular expression uses {kind}, which is not supported")


def _position(name: str, flags: int) -> str:
    word = _class("CATEGORY_WORD", flags)
    return {
        "AT_BEGINNING": "(?m:^)" if flags & re.MULTILINE else "^",
        "AT_END": "(?m:$)" if flags & re.MULTILINE else "$",
        "AT_BEGINNING_STRING": r"\A",
        "AT_END_STRING": r"\Z",
        "AT_BOUNDARY": f"(?:(?<={word})(?!{word})|(?<!{word})(?={word}))",
        "AT_NON_BOUNDARY": f"(?:(?<={word})(?={word})|(?<!{word})(?!{word}))",
    }[name]


def _class(name: str, flags: int) -> str:
    members = (_ASCII_CLASSES if flags & re.ASCII else _CLASSES)[name.rpartition("_")[2]]
    return f"[{'^' if '_NOT_' in name else ''}{members}]"


def _character(kind: str, value: Any, flags: int) -> str:
    """One of a set of characters."""
    if kind == "IN":
        members = [(member.name, detail) for member, detail in value]
    else:
        members = [*([("NEGATE", None)] if kind == "NOT_LITERAL" else []), ("LITERAL", value)]
    restated = original = ""
    for member, detail in members:
        if member == "CATEGORY":
            letter = detail.name.rpartition("_")[2][0]
            original += "\\" + (letter if "_NOT_" in detail.name else letter.lower())
            restated += _class(detail.name, flags)
        else:
            ends = detail if member == "RANGE" else [detail]
            text = "^" if member == "NEGATE" else "-".join(map(_escaped, ends))
            original += text
            restated += text
    if flags & re.IGNORECASE:
        gained, lost = _case_changes(f"[{original}]", flags & re.ASCII)
        restated = f"[{restated}]{gained}" + (f"--[{lost}]" if lost else "")
    return f"[{restated}]"


@functools.lru_cache(maxsize=1024)
def _case_changes(character_set: str, flags: int) -> tuple[str, str]:
    """What ignoring case adds to the set and takes from it. `regex` pairs Turkish i otherwise."""
    exact = set(re.findall(character_set, _cased_characters(), flags))
    loose = set(re.findall(character_set, _cased_characters(), flags | re.IGNORECASE))
    gained, lost = (sorted(map(ord, change)) for change in (loose - exact, exact - loose))
    return "".join(map(_escaped, gained)), "".join(map(_escaped, lost))


@functools.cache
def _cased_characters() -> str:
    return "".join(c for c in map(chr, range(sys.maxunicode + 1)) if c.lower() != c.upper())


def _escaped(code: int) -> str:
    return rf"\U{code:08x}"
