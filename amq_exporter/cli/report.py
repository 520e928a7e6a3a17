"""What check and audit have in common: their flags, output and exit status."""

import argparse
import io
import json
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence

import msgspec

from amq_exporter.findings.catalogue import KINDS, SEVERITIES, grouped
from amq_exporter.logs import printable
from amq_exporter.settings.section import unknown
from amq_exporter.snapshot import Finding

# Longer lines are hard to read, however wide the terminal is.
_WIDEST = 100
_INDENT = " " * 10


def add_report_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--format", choices=("text", "json"), default="text", help="(default: text)"
    )
    parser.add_argument(
        "--ignore",
        action="extend",
        type=_ids,
        default=[],
        metavar="ID",
        help="leave out a finding that you accept; repeatable",
    )


def _ids(text: str) -> list[str]:
    names = [name.strip() for name in text.split(",")]
    for name in names:
        if name not in KINDS:
            raise argparse.ArgumentTypeError(unknown("finding", name, KINDS))
    return names


def kept(findings: Iterable[Finding], ignored: Sequence[str]) -> list[Finding]:
    return [found for group in grouped(findings) for found in group if found.id not in ignored]


def print_json(document: object) -> None:
    print(json.dumps(msgspec.to_builtins(document), indent=2))


def escape_missing_letters() -> None:
    """A destination's name must not crash a terminal that lacks its letters."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def print_lines(lines: Iterable[str]) -> None:
    escape_missing_letters()
    print("\n".join(map(printable, lines)))


def finding_lines(findings: Iterable[Finding], most: int | None = None) -> Iterator[str]:
    """`most` limits the places that are listed under one id."""
    for group in grouped(findings):
        yield ""
        yield f"{group[0].severity.upper():<{len(_INDENT)}}{group[0].title} [{group[0].id}]"
        shown = group[:most]
        one_fix = len({found.fix for found in shown}) == 1
        for found in shown:
            place = [f"line {found.line}"] if found.line else []
            text = ": ".join(filter(None, [*place, found.subject, found.evidence]))
            yield from _wrapped(text if one_fix else f"{text}. {found.fix}", "- ")
        if len(group) > len(shown):
            yield from _wrapped(f"and {len(group) - len(shown):,} more in --format=json", "- ")
        if one_fix:
            yield from _wrapped(shown[0].fix, "Fix: ")


def summary(findings: Sequence[Finding]) -> str:
    counts = ((sum(f.severity == severity for f in findings), severity) for severity in SEVERITIES)
    return "Findings: " + ", ".join(f"{number:,} {severity}" for number, severity in counts) + "."


def _wrapped(text: str, lead: str) -> list[str]:
    return textwrap.wrap(
        printable(text),
        max(min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST), 40),
        initial_indent=_INDENT + lead,
        subsequent_indent=_INDENT + " " * len(lead),
        break_long_words=False,
        break_on_hyphens=False,
    )
