"""A parser whose errors never repeat a value, which might be a password."""

import argparse
import difflib
from collections.abc import Sequence

from amq_exporter.cli.options import PREFIX
from amq_exporter.settings.section import unknown
from amq_exporter.settings.values import parse_duration

# Each is a module here with run(arguments), imported only when it is used.
SUBCOMMANDS = ("check", "audit", "assets", "top")


def new_parser(command: str, description: str) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(
        prog=command,
        usage="%(prog)s [FLAGS]",
        description=description,
        epilog=(
            f"The login comes from {PREFIX}USERNAME and {PREFIX}PASSWORD or "
            f"{PREFIX}PASSWORD_FILE. Each flag has a variable too: --log.level is "
            f"{PREFIX}LOG_LEVEL."
        ),
        allow_abbrev=False,
    )


def parse(parser: argparse.ArgumentParser, arguments: Sequence[str]) -> argparse.Namespace:
    flags, extra = parser.parse_known_args(arguments)
    if extra:
        parser.error(_complaint(extra[0].partition("=")[0], parser))
    return flags


def interval_seconds(text: str) -> float:
    try:
        seconds = parse_duration(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    if not isinstance(seconds, int | float) or not 1 <= seconds <= 3600:
        raise argparse.ArgumentTypeError("must be between 1s and 1h")
    return seconds


def _complaint(flag: str, parser: argparse.ArgumentParser) -> str:
    if not flag.startswith("--"):
        if " " in parser.prog:  # A subcommand has been chosen.
            return "unexpected argument; see --help"
        if flag in SUBCOMMANDS:
            return f"the subcommand comes first: amq-exporter {flag} [FLAGS]"
        if nearest := difflib.get_close_matches(flag.lower(), SUBCOMMANDS, 1):
            return f"unknown subcommand; did you mean {nearest[0]!r}?"
        return f"unexpected argument; see --help. The subcommands are {', '.join(SUBCOMMANDS)}"
    if "password" in flag or "user" in flag:
        return f"no flag takes a login; set {PREFIX}USERNAME and {PREFIX}PASSWORD"
    return unknown("flag", flag, parser._option_string_actions)
