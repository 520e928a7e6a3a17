"""The status as HTML: the table of backlogs, and the page of one."""

import base64
import hashlib
from collections.abc import Iterable
from importlib.resources import files
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from msgspec.structs import replace

from amq_exporter.findings.catalogue import grouped
from amq_exporter.findings.wording import counted, duration, share
from amq_exporter.logs import printable
from amq_exporter.status import columns
from amq_exporter.status.model import Backlog, Query, Status
from amq_exporter.web.plots import plots

_SCRIPT = files(__package__).joinpath("templates/refresh.js").read_text("utf-8")
_SCRIPT_HASH = base64.b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode()
HEADERS = {
    # Destination names come from anyone who can reach the broker.
    "Content-Security-Policy": (
        f"default-src 'none'; script-src 'sha256-{_SCRIPT_HASH}'; connect-src 'self'; "
        "style-src 'unsafe-inline'; img-src data:; form-action 'self'; base-uri 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
# Names and errors come from outside, and are cut here so that one cannot swamp the page.
_LONGEST_TEXT = 600


def render_page(status: Status, query: Query) -> bytes:
    def link(**changes: object) -> str:
        return _link(replace(query, **changes))

    template = _JINJA.get_template("table.html" if query.name is None else "backlog.html")
    return template.render(status=status, query=query, link=link).encode()


def _link(query: Query) -> str:
    """A relative link, so that it works behind a proxy that adds a path."""
    return f"?{urlencode(query.parameters())}"


def _link_to(backlog: Backlog) -> str:
    keys = "broker", "name", "kind", "client_id", "subscription"
    return _link(Query(**{key: getattr(backlog, key) for key in keys}))


def _shown(text: str) -> str:
    return printable(text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…")


def _joined(parts: Iterable[str]) -> str:
    return _shown(" · ".join(parts))


_JINJA = Environment(
    loader=PackageLoader(__package__),
    auto_reload=False,
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_JINJA.filters.update(
    shown=_shown, joined=_joined, share=share, counted=counted, duration=duration, grouped=grouped
)
_JINJA.globals.update(columns=columns, plots=plots, link_to=_link_to, script=_SCRIPT)
