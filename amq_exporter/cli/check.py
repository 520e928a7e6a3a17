"""`amq-exporter check`."""

import argparse
import asyncio
import math
import sys
import time
from collections.abc import Sequence

from amq_exporter import clock
from amq_exporter.cli import report
from amq_exporter.cli.arguments import interval_seconds, new_parser, parse
from amq_exporter.cli.check_triage import CheckedBroker, triage, triage_lines
from amq_exporter.cli.load import broker_settings
from amq_exporter.cli.options import add_flags
from amq_exporter.cli.remote import add_exporter_flags, chosen_exporter
from amq_exporter.findings.steps import connection_steps
from amq_exporter.findings.wording import listed
from amq_exporter.logs import printable
from amq_exporter.scrape.fleet import request_slots
from amq_exporter.scrape.inspected_endpoint import InspectedEndpoint
from amq_exporter.settings import BrokerSettings, Settings
from amq_exporter.status.brokers import is_serving
from amq_exporter.status.model import COULD_NOT_LOOK, BrokerStatus, Query, worst_status

# `check` reads the broker at the usual scrape interval, so that it judges as the server would.
_SAMPLE_SPACING = 30
_BROWSE_WARNING = (
    "--browse will read the first messages of each idle dead-letter queue. On Classic they then "
    "stay in the broker's memory, and a consumer that connects at that moment can get a damaged "
    "message. On Artemis other management calls wait meanwhile. Press Ctrl-C to stop."
)


def run(arguments: Sequence[str]) -> int:
    parser = new_parser(
        "amq-exporter check",
        "Say why a broker cannot be read, or what is wrong on it. Takes the server's settings. "
        "Exits 0 when clean, 1 with findings at warning or above, and 2 when it could not look.",
    )
    report.add_report_flags(parser)
    parser.add_argument(
        "--interval",
        type=interval_seconds,
        metavar="DURATION",
        help="how long to watch; longer than a message takes to process (default: 10s)",
    )
    parser.add_argument(
        "--browse",
        action="store_true",
        help="also sample dead letters for their sources and causes, at some risk to the broker",
    )
    add_exporter_flags(parser)
    parser.add_argument(
        "--exporter.broker",
        dest="only",
        action="append",
        metavar="NAME",
        help="only this broker of that exporter (repeatable)",
    )
    add_flags(parser)
    flags = parse(parser, arguments)
    if exporter := chosen_exporter(parser, flags, "interval", "browse"):
        results = asyncio.run(exporter.ask(Query(limit=0))).brokers
        if unknown := sorted({*(flags.only or ())} - {result.name for result in results}):
            parser.error(f"--exporter.broker: that exporter has no broker {listed(unknown)}")
        results = [result for result in results if not flags.only or result.name in flags.only]
    elif flags.only:
        parser.error("--exporter.broker takes --exporter")
    else:
        results = _check_brokers(broker_settings(parser, flags), flags)
    for result in results:
        result.set_findings(report.kept(result.findings, flags.ignore))
    status = worst_status(results)
    if flags.format == "json":
        report.print_json({"status": status, "brokers": results})
    else:
        lines = [line for result in results for line in triage_lines(result)]
        lines.append(report.summary([found for result in results for found in result.findings]))
        if undecided := [result.name for result in results if result.status == COULD_NOT_LOOK]:
            lines.append(f"No full verdict on {listed(undecided)}.")
        report.print_lines(lines)
    return status


def _check_brokers(settings: Settings, flags: argparse.Namespace) -> list[BrokerStatus]:
    if flags.browse:
        _progress(_BROWSE_WARNING)
    checked = asyncio.run(_check_all(settings, flags.interval or 10.0, flags.browse))
    all_snapshots = [broker.snapshot for broker in checked]
    return [triage(broker, all_snapshots) for broker in checked]


def _progress(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


async def _check_all(settings: Settings, interval: float, browse: bool) -> list[CheckedBroker]:
    overall = request_slots(settings)
    by_endpoint = await asyncio.gather(
        *(_check(b, overall, settings.scrape.timeout, interval, browse) for b in settings.targets())
    )
    return [broker for hosted in by_endpoint for broker in hosted]


async def _check(
    broker: BrokerSettings,
    overall: asyncio.Semaphore,
    seconds: float,
    interval: float,
    browse: bool,
) -> list[CheckedBroker]:
    source = InspectedEndpoint(broker, overall)
    try:
        loaded = await source.load_config_file()
        _progress(f"{broker.label}: taking the first sample")
        snapshots = await source.read(seconds)
        # With none serving, stop: another read with a wrong login could lock the account.
        if any(map(is_serving, snapshots)):
            _progress(f"{broker.label}: watching for {interval:g} s")
            samples = math.ceil(interval * clock.RATE / _SAMPLE_SPACING)
            began = time.monotonic()
            for number in range(1, samples + 1):
                await asyncio.sleep(began + number * interval / samples - time.monotonic())
                snapshots = await source.read(seconds)
        return [
            CheckedBroker(
                broker,
                connection_steps(snapshot, broker, source.origin),
                snapshot,
                await source.inspect(snapshot, seconds, browse),
                loaded,
            )
            for snapshot in snapshots
        ]
    finally:
        await source.close()
