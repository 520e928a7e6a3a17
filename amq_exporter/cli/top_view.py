"""The status as text for a terminal. Users' text goes in only through `_text`, never as markup."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.text import Text

from amq_exporter.brokers.clients import Client
from amq_exporter.logs import printable
from amq_exporter.status.columns import (
    UNKNOWN,
    about,
    more_brokers,
    number,
    shown_columns,
    tally,
    title,
)
from amq_exporter.status.model import Backlog, BrokerStatus, Detail, Query, Status

_STYLES = {
    **dict.fromkeys(("critical", "down"), "bold red"),
    **dict.fromkeys(("warning", "suspect", "stale", "unscraped"), "yellow"),
    **dict.fromkeys(("ok", "up"), "green"),
}
_GAP = "  "
# Columns of text are cut to fit a terminal, but not below this.
_NARROWEST = 18
# One very long name must not push all other rows' figures out of sight.
_WIDEST_PADDED = 60
# On a screen, a fleet must leave room for the table.
_MOST_BROKERS = 4


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def failure_text(error: Exception) -> Text:
    return _text(f"{error}. Trying again; q ends it.", _STYLES["down"])


@dataclass
class Screen:
    """Draws as much of the status as fits the terminal."""

    status: Status
    query: Query
    asked_at: str = field(default_factory=lambda: time.strftime("%X"))

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        whole = view(self.status, self.query, options.max_width)
        lines = console.render_lines(whole, options.update(height=None), new_lines=True)
        room = max(console.height - 1, 1)
        for line in lines[:room]:
            yield from line
        more = "More is below; see --search, --sort and --once. " if len(lines) > room else ""
        yield Text(f"As of {self.asked_at}. {more}q ends it.", "dim", no_wrap=True, end="")


def view(status: Status, query: Query, width: int | None = None) -> Group:
    """Without a width, nothing is cut or left out."""
    brokers = status.brokers[: _MOST_BROKERS if width else None]
    parts: list[RenderableType] = [line for broker in brokers for line in _broker(broker)]
    if others := status.brokers[len(brokers) :]:
        parts.append(_text(more_brokers(others)))
    if query.name is None:
        parts.append(_text(tally(status)))
    elif not status.backlogs:
        parts.append(_text(f"No destination that has been read is called {query.name}."))
    if status.backlogs:
        parts += ["", *_backlogs(status, width)]
    for backlog in status.backlogs:
        if backlog.detail and (
            backlog.detail.findings or backlog.detail.clients or not backlog.subscription
        ):
            parts += ["", *_detail(backlog, backlog.detail, width)]
    return Group(*parts)


def _broker(broker: BrokerStatus) -> Iterator[Text]:
    yield Text(_GAP).join(
        [
            _text(broker.name, "bold"),
            _text(broker.state, _STYLES.get(broker.state, "")),
            _text(", ".join(about(broker)), "dim"),
        ]
    )
    if trouble := broker.trouble():
        yield _text(_GAP + trouble, "yellow")


def _backlogs(status: Status, width: int | None) -> Iterator[Text]:
    columns = shown_columns(status)
    rows = [
        [
            *(
                _text(each.text(backlog), _STYLES.get(backlog.state, "") * (each.sort == "state"))
                for each in columns
            ),
            _text(backlog.cause or backlog.problem or ""),
        ]
        for backlog in status.backlogs
    ]
    numbers = {column.heading for column in columns if column.is_number}
    return _table([*(column.heading for column in columns), "Why"], numbers, rows, width)


def _detail(backlog: Backlog, detail: Detail, width: int | None) -> Iterator[Text]:
    yield _text(f"{title(backlog)} on {backlog.broker}", "bold")
    for found in detail.findings:
        yield _text(f"{found.title}: {found.evidence}.", _STYLES.get(found.severity, ""))
        yield _text(f"Fix: {found.fix}")
    if detail.clients:
        headings = "Role", "Client", "User", "Host", "Protocol", "Held", "Pace/s"
        yield Text()
        yield from _table(headings, {"Held", "Pace/s"}, list(map(_client, detail.clients)), width)
    elif backlog.subscription is None:
        yield _text("No client is listed.")
    yield from (_text(note, "dim") for note in detail.client_notes)


def _client(client: Client) -> list[Text]:
    texts = client.role, client.client_id, client.user, client.host, client.protocol
    cells = *(text or UNKNOWN for text in texts), number(client.held), number(client.per_second)
    return list(map(_text, cells))


def _table(
    headings: Sequence[str], numbers: set[str], rows: Iterable[list[Text]], width: int | None
) -> Iterator[Text]:
    """Not rich's Table, which cuts numbers to fit, and takes many seconds for 10,000 rows."""
    lines = [[_text(heading.upper(), "bold") for heading in headings], *rows]
    widths = [max(cell_len(cell.plain) for cell in column) for column in zip(*lines, strict=True)]
    if width:
        widths = _fitted(widths, [heading in numbers for heading in headings], width)
    for cells in lines:
        for heading, cell, room in zip(headings, cells, widths, strict=False):
            if width:
                cell.truncate(room, overflow="ellipsis")
            padding = min(room, _WIDEST_PADDED) - cell_len(cell.plain)
            (cell.pad_left if heading in numbers else cell.pad_right)(max(padding, 0))
        yield Text(_GAP, no_wrap=True, overflow="ellipsis").join(cells[: len(widths)])


def _fitted(widths: list[int], are_numbers: list[bool], room: int) -> list[int]:
    """The widest texts are cut, and if that is not enough, the last columns are left out."""
    pairs = list(zip(widths, are_numbers, strict=True))
    while True:
        for most in range(_WIDEST_PADDED, _NARROWEST - 1, -1):
            cut = [width if is_number else min(width, most) for width, is_number in pairs]
            if sum(cut) + len(_GAP) * (len(cut) - 1) <= room or len(cut) == 1:
                return cut
        pairs.pop()
