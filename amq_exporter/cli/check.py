"""`amq-exporter check`."""

import argparse
import asyncio
import math
import sys
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from amq_exporter import clock
from amq_exporter.cli import report
from amq_exporter.cli.arguments import new_parser, parse
from amq_exporter.cli.check_triage import CheckedBroker, triage, triage_lines
from amq_exporter.cli.load import load_settings
from amq_exporter.cli.options import add_flags
from amq_exporter.file_threads import read_in_thread
from amq_exporter.findings.audit.configuration import Loaded, declared_in, load
from amq_exporter.findings.steps import walk
from amq_exporter.logs import configure_logs, printable
from amq_exporter.scrape.fleet import request_slots
from amq_exporter.scrape.inspected_endpoint import InspectedEndpoint
from amq_exporter.settings import BrokerSettings, Settings
from amq_exporter.settings.values import parse_duration
from amq_exporter.snapshot import Snapshot

# In a long look, the broker is read as often as Prometheus would have it read.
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
        type=_interval,
        default=10.0,
        metavar="DURATION",
        help="how long to watch; longer than a message takes to process (default: 10s)",
    )
    parser.add_argument(
        "--browse",
        action="store_true",
        help="also sample dead letters for their sources and causes, at some risk to the broker",
    )
    add_flags(parser)
    flags = parse(parser, arguments)
    settings = load_settings(flags)
    if not settings.brokers:
        parser.error("no broker is configured; give --broker.url")
    # The report says all that the log would.
    configure_logs("debug" if settings.log.level == "debug" else "critical", settings.log.format)
    if flags.browse:
        _progress(_BROWSE_WARNING)

    checked = asyncio.run(_check_all(settings, flags.interval, flags.browse))
    everyone = [broker.now for broker in checked]
    results = [triage(b, everyone, flags.ignore) for b in checked]
    status = max(result.status for result in results)
    if flags.format == "json":
        report.print_json({"status": status, "brokers": results})
    else:
        lines = [line for result in results for line in triage_lines(result)]
        report.print_lines([*lines, report.summary([f for r in results for f in r.findings])])
    return status


def _interval(text: str) -> float:
    try:
        seconds = parse_duration(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    if not isinstance(seconds, int | float) or not 1 <= seconds <= 3600:
        raise argparse.ArgumentTypeError("must be between 1s and 1h")
    return seconds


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
        loaded = await _load(broker.broker_config_file) if broker.broker_config_file else ()
        source.declared = declared_in(loaded)
        _progress(f"{broker.label}: taking the first sample")
        snapshots = await source.read(seconds)
        # Otherwise there is nothing to compare, and another wrong login could lock the account.
        if any(map(_serving, snapshots)):
            _progress(f"{broker.label}: watching for {interval:g} s")
            samples = math.ceil(interval * clock.RATE / _SAMPLE_SPACING)
            began = time.monotonic()
            for number in range(1, samples + 1):
                await asyncio.sleep(began + number * interval / samples - time.monotonic())
                snapshots = await source.read(seconds)
        return [
            CheckedBroker(
                broker,
                walk(snapshot, broker, source.origin),
                snapshot,
                await source.inspect(snapshot, seconds, browse),
                loaded,
            )
            for snapshot in snapshots
        ]
    finally:
        await source.close()


async def _load(file: Path) -> Loaded:
    try:
        return await read_in_thread(file, "audit", partial(load, file)).result()
    except OSError as error:
        return f"cannot read {file}: {error.strerror}"


def _serving(snapshot: Snapshot) -> bool:
    return snapshot.up and bool(snapshot.broker and snapshot.broker.active)
