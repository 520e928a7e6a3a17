"""An alert's text as series, which its rule joins up again: a title, a new line, and the rest.

Numbers are the series' values and stay out of the labels, so that those seldom change.
"""

import functools
from collections.abc import Iterator

from amq_exporter.snapshot import Fact, Verdict

# From this number up, the rule formats the value itself, since printf cannot add commas.
_GROUPED = 1000
_PLACES = [f"{place:02}" for place in range(100)]


def pieces(verdict: Verdict) -> Iterator[tuple[str, str, float]]:
    """Yields a position, a text and a number. Unless that is 0, the text is its printf format."""
    title = [fact for fact in verdict.facts if fact.in_title]
    rest = [fact for fact in verdict.facts if not fact.in_title]
    rest += [Fact(f"next: {verdict.step[0].lower()}{verdict.step[1:-1]}")] if verdict.step else []
    ends = [*[", "] * (len(title) - 1), *[".\n"] * bool(title), *[". "] * (len(rest) - 1), "."]
    places, text, number = iter(_PLACES), "", 0.0
    for fact, end in zip(title + rest, ends, strict=False):
        if fact.number and number:
            yield next(places), text, number
            text = ""
        number = fact.number or number
        text += _format(fact.before, _form(fact), fact.after + end, fact.in_title)
    yield next(places), text if number else text % (), number


def _form(fact: Fact) -> str:
    if not fact.number:
        return "" if fact.number is None else "0"
    return "%s" if fact.number >= _GROUPED else f"%.{fact.decimals}f"


@functools.lru_cache(maxsize=1000)
def _format(before: str, form: str, after: str, in_title: bool) -> str:
    before = before if in_title else before[:1].upper() + before[1:]
    return before.replace("%", "%%") + form + after.replace("%", "%%")
