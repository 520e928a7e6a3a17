"""A backlog's history as the lines of inline SVG plots, each 100 units wide and high."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from amq_exporter.status.model import Point

# For each plot's title, its lines and the field of a point that each one draws.
_PLOTS = {
    "Depth": {"depth": "depth"},
    "Messages a second": {"in": "enqueued_per_second", "out": "dequeued_per_second"},
}


class Line(NamedTuple):
    name: str
    points: str
    first: float
    last: float


class Plot(NamedTuple):
    title: str
    top: float
    seconds: float
    lines: list[Line]


def plots(history: Sequence[Point]) -> Iterator[Plot]:
    """Yields each plot for which any point is known."""
    if not history or not (seconds := history[0].seconds_ago):
        return
    for title, fields in _PLOTS.items():
        series = {name: known for name, key in fields.items() if (known := _known(history, key))}
        if series:
            top = _rounded_up(max(value for known in series.values() for _, value in known))
            lines = [_line(name, known, seconds, top) for name, known in series.items()]
            yield Plot(title, top, seconds, lines)


def _known(history: Sequence[Point], field: str) -> list[tuple[float, float]]:
    pairs = ((point.seconds_ago, getattr(point, field)) for point in history)
    known = [(ago, value) for ago, value in pairs if value is not None]
    # A rate applies since the point before, so the line is extended back to the first point.
    return [(history[0].seconds_ago, known[0][1]), *known] if known else []


def _line(name: str, known: list[tuple[float, float]], seconds: float, top: float) -> Line:
    places = (f"{100 - 100 * ago / seconds:.1f},{100 - 100 * v / top:.1f}" for ago, v in known)
    return Line(name, " ".join(places), known[0][1], known[-1][1])


def _rounded_up(value: float) -> float:
    power = 10.0 ** math.floor(math.log10(value or 1))
    return next(step * power for step in (1, 2, 3, 5, 10) if step * power >= value)
