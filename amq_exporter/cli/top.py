"""`amq-exporter top`."""

import argparse
import asyncio
import contextlib
import os
import signal
import sys
import termios
import time
import tty
from collections.abc import Awaitable, Callable, Iterator, Sequence

from msgspec.structs import replace
from rich.console import Console
from rich.live import Live

from amq_exporter.cli import report
from amq_exporter.cli.arguments import interval_seconds, new_parser, parse
from amq_exporter.cli.load import broker_settings
from amq_exporter.cli.options import add_flags
from amq_exporter.cli.remote import add_exporter_flags, chosen_exporter
from amq_exporter.cli.top_brokers import Brokers
from amq_exporter.cli.top_view import Screen, failure_text, view
from amq_exporter.settings import Settings
from amq_exporter.status import NoStatusError
from amq_exporter.status.model import CLEAN, COULD_NOT_LOOK, SORTS, Query, Status

Ask = Callable[[Query], Awaitable[Status]]

# The pause is at least this many times as long as the read, so that a large broker mostly rests.
_PAUSE_FACTOR = 4
# Wide enough that no name is cut in a pipe.
_PIPE_COLUMNS = 100_000


def run(arguments: Sequence[str]) -> int:
    parser = new_parser(
        "amq-exporter top",
        "Show a live table of backlogs, the worst first; q ends it. Takes the server's settings. "
        "Exits 2 if it could not look or found no such destination, and otherwise 0.",
    )
    parser.usage = "%(prog)s [NAME] [FLAGS]"
    add = parser.add_argument
    add("name", nargs="?", metavar="NAME", help="show this destination, with its clients")
    add("--once", action="store_true", help="print it once as plain text, as a pipe does")
    add("--search", default="", metavar="WORDS", help="only the rows that have all these words")
    add("--sort", choices=SORTS, default="state", help="(default: state)")
    add(
        "--interval",
        type=interval_seconds,
        default=5.0,
        metavar="DURATION",
        help="the time between two reads (default: 5s)",
    )
    add_exporter_flags(parser)
    add_flags(parser)
    flags = parse(parser, arguments)
    flags.once = flags.once or not sys.stdout.isatty() or os.environ.get("TERM") == "dumb"
    query = Query(
        _as_text(flags.search), flags.sort, limit=0, name=flags.name and _as_text(flags.name)
    )
    report.escape_missing_letters()
    if exporter := chosen_exporter(parser, flags):
        return asyncio.run(_show(exporter.ask, query, flags))
    return asyncio.run(_show_brokers(broker_settings(parser, flags), query, flags))


def _as_text(argument: str) -> str:
    """Bytes that are not UTF-8 cannot go into a URL."""
    return os.fsencode(argument).decode(errors="replace")


async def _show_brokers(settings: Settings, query: Query, flags: argparse.Namespace) -> int:
    async with contextlib.aclosing(Brokers(settings)) as brokers:
        # Rates take two reads. With no broker up, another wrong login could lock the account.
        if flags.once:
            status = await brokers.ask(query)
            if all(broker.state != "up" for broker in status.brokers):
                return _print(status, query)
            await asyncio.sleep(flags.interval)
        return await _show(brokers.ask, query, flags)


async def _show(ask: Ask, query: Query, flags: argparse.Namespace) -> int:
    if flags.once:
        return _print(await ask(query), query)
    following = asyncio.create_task(_follow(ask, query, flags.interval))
    # However it ends, the terminal must be put back as it was.
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, following.cancel)
    with _on_q(following.cancel), contextlib.suppress(asyncio.CancelledError):
        await following
    return CLEAN


def _print(status: Status, query: Query) -> int:
    console = Console(color_system=None, force_terminal=False, width=_PIPE_COLUMNS)
    with console.capture() as captured:
        console.print(view(status, query))
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))
    # Unlike in `check`, a doubt about a broker that is up is no failure: its table is complete.
    is_unread = any(broker.doubt and broker.state != "up" for broker in status.brokers)
    return (
        COULD_NOT_LOOK if is_unread or (query.name is not None and not status.backlogs) else CLEAN
    )


async def _follow(ask: Ask, query: Query, interval: float) -> None:
    with Live("Reading...", screen=True, refresh_per_second=1) as live:
        while True:
            began = time.monotonic()
            try:
                live.update(Screen(await ask(replace(query, limit=live.console.height)), query))
            except NoStatusError as error:
                live.update(failure_text(error))
            live.refresh()
            await asyncio.sleep(max(interval, _PAUSE_FACTOR * (time.monotonic() - began)))


@contextlib.contextmanager
def _on_q(act: Callable[[], object]) -> Iterator[None]:
    if not sys.stdin.isatty():
        yield
        return
    loop, keyboard = asyncio.get_running_loop(), sys.stdin.fileno()

    def read_keys() -> None:
        keys = os.read(keyboard, 100)
        if not keys or b"q" in keys.lower():
            act()

    before = termios.tcgetattr(keyboard)
    tty.setcbreak(keyboard)
    loop.add_reader(keyboard, read_keys)
    try:
        yield
    finally:
        loop.remove_reader(keyboard)
        termios.tcsetattr(keyboard, termios.TCSADRAIN, before)
