"""`amq-exporter assets DIR`."""

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from yarl import URL

from amq_exporter.assets import AssetsError
from amq_exporter.assets.folder import Outcome, write
from amq_exporter.assets.site import (
    DEFAULT_ALERTMANAGER,
    DEFAULT_EXPORTER,
    DEFAULT_JOB,
    DEFAULT_SECRETS,
    Site,
    fitted,
)
from amq_exporter.assets.sources import sources
from amq_exporter.cli.arguments import new_parser, parse
from amq_exporter.logs import printable
from amq_exporter.settings.values import home_expanded


def run(arguments: Sequence[str]) -> int:
    flags = parse(_parser(), arguments)
    base = flags.runbook_base_url or flags.folder.resolve().as_uri()
    is_their_folder = flags.runbook_base_url and base.endswith("/runbooks")
    site = Site(
        base if is_their_folder else f"{base}/docs/runbooks",
        flags.dashboard_base_url,
        flags.job,
        flags.secrets_dir,
        flags.prometheus_rule,
        flags.exporter_address,
        flags.alertmanager_address,
    )
    try:
        outcome = write(flags.folder, fitted(sources(), site), flags.force)
    except AssetsError as error:
        _complain(str(error))
        return 2
    except OSError as error:
        _complain(f"cannot write to {flags.folder}: {error.strerror}")
        return 2
    _report(flags.folder, site, outcome)
    return 2 if outcome.failed else 1 if outcome.kept else 0


def _parser() -> argparse.ArgumentParser:
    parser = new_parser(
        "amq-exporter assets",
        "Write the alert rules, runbooks, dashboards, and Prometheus and Alertmanager "
        "configurations. Run it again after an upgrade. Exits 1 if it kept a file that you have "
        "changed, and 2 if it could not write.",
    )
    parser.usage, parser.epilog = "%(prog)s DIR [FLAGS]", None
    add = parser.add_argument
    add("folder", type=_folder, metavar="DIR")
    add(
        "--runbook-base-url",
        type=_base_url,
        metavar="URL",
        help="where DIR, or its folder runbooks, can be browsed (default: links to the files)",
    )
    add(
        "--dashboard-base-url",
        type=_base_url,
        metavar="URL",
        help="Grafana's address; gives each alert a link to its dashboard",
    )
    for name, default in (("exporter", DEFAULT_EXPORTER), ("alertmanager", DEFAULT_ALERTMANAGER)):
        add(
            f"--{name}-address",
            type=_address,
            default=default,
            metavar="HOST:PORT",
            help=f"where Prometheus finds the {name} (default: %(default)s)",
        )
    add("--job", type=_job, default=DEFAULT_JOB, help="Prometheus's job (default: %(default)s)")
    add(
        "--secrets-dir",
        type=lambda text: str(_folder(text).absolute()),
        default=DEFAULT_SECRETS,
        metavar="DIR",
        help="where Alertmanager finds its receivers' secrets (default: %(default)s)",
    )
    add("--prometheus-rule", action="store_true", help="also write the rules as a PrometheusRule")
    add("--force", action="store_true", help="overwrite files that you have changed")
    return parser


def _folder(text: str) -> Path:
    if not text or not text.isprintable():
        raise argparse.ArgumentTypeError("give a folder's path")
    return home_expanded(text)


def _base_url(text: str) -> str:
    """Percent-encodes the URL, so that nothing in it can act as a template."""
    try:
        url = URL(text.strip())
    except ValueError:
        url = URL()
    if url.scheme not in ("http", "https") or not re.fullmatch(r"[\w.:-]+", url.raw_host or ""):
        raise argparse.ArgumentTypeError("write it like https://host/path")
    if url.user or url.password or url.query_string or url.fragment:
        raise argparse.ArgumentTypeError("leave out the login, and all from ? or # on")
    return str(url).rstrip("/")


def _address(text: str) -> str:
    """Gives host:port, as Prometheus takes a target. A plain http:// URL is accepted too."""
    found = re.fullmatch(
        r"(?:http://)?((?:[\w.-]+|\[[\da-fA-F:.]+\]):([0-9]{1,5}))/?", text.strip()
    )
    if not found or not 0 < int(found[2]) < 65536:
        raise argparse.ArgumentTypeError(
            "write it like host:port; for https, a path or a login, edit prometheus.yml"
        )
    return found[1]


def _job(text: str) -> str:
    if not re.fullmatch(r"[\w./:@-]+( [\w./:@-]+)*", text):
        raise argparse.ArgumentTypeError("use letters, digits, spaces and _ . / : @ -")
    return text


def _report(folder: Path, site: Site, outcome: Outcome) -> None:
    counts = f"{len(outcome.written)} files written, {len(outcome.current)} up to date"
    print(f"{folder}: {counts}.")
    for name in outcome.removed:
        print(f"Removed {name}, which is no longer part of the set.")
    print(f"Runbook links are like {site.runbooks_url}/ActiveMQBrokerDown.md")
    if site.runbooks_url.startswith("file:"):
        print("They open on this machine only: publish the folder and give --runbook-base-url.")
    if not site.grafana_url:
        print("Alerts have no dashboard links: give --dashboard-base-url.")
    for name in outcome.kept:
        advice = (
            "it is no longer part of the set" if name in outcome.obsolete else "or give --force"
        )
        _complain(f"kept {folder / name}, which you have changed; move it away ({advice})")
    for name, cause in outcome.failed.items():
        _complain(f"cannot write {folder / name}: {cause}")


def _complain(text: str) -> None:
    print(f"amq-exporter: {printable(text)}", file=sys.stderr)
