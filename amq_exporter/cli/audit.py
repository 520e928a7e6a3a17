"""`amq-exporter audit FILE`."""

import argparse
import asyncio
import re
import shutil
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from amq_exporter.brokers.filesystem import measure
from amq_exporter.cli import report
from amq_exporter.cli.arguments import new_parser, parse
from amq_exporter.cli.load import load_settings
from amq_exporter.cli.options import add_flags
from amq_exporter.findings.audit.configuration import (
    choose,
    judge_configuration,
    read_configurations,
)
from amq_exporter.findings.audit.xml_file import ConfigError
from amq_exporter.logs import configure_logs, printable
from amq_exporter.scrape.endpoint import Endpoint
from amq_exporter.settings import Settings
from amq_exporter.snapshot import Directory, Finding, Snapshot
from amq_exporter.status.model import COULD_NOT_LOOK, exit_status


def run(arguments: Sequence[str]) -> int:
    parser = new_parser(
        "amq-exporter audit",
        "Review an activemq.xml or an Artemis broker.xml. No broker is contacted unless "
        "--broker.url or --config.file is given. Exits 0 when clean, 1 with findings at warning "
        "or above, and 2 when it could not look.",
    )
    parser.usage = "%(prog)s FILE [FLAGS]"
    parser.add_argument("file", type=Path, metavar="FILE")
    report.add_report_flags(parser)
    parser.add_argument(
        "--broker.version", dest="version", type=_version, help="the release that will run the file"
    )
    add_flags(parser)
    flags = parse(parser, arguments)
    findings: list[Finding] = []
    problems: list[str] = []
    try:
        findings = report.kept(_audit(flags, problems), flags.ignore)
    except ConfigError as error:
        problems.append(str(error))

    status = COULD_NOT_LOOK if problems else exit_status(findings)
    if flags.format == "json":
        report.print_json(
            {"status": status, "file": str(flags.file), "errors": problems, "findings": findings}
        )
    elif findings or not problems:
        lines = report.finding_lines(findings)
        report.print_lines([str(flags.file), *lines, "", report.summary(findings)])
    for problem in problems:
        print(f"amq-exporter: {printable(problem)}", file=sys.stderr)
    return status


def _version(text: str) -> str:
    if not re.fullmatch(r"\d{1,3}\.\d{1,3}\.\d{1,3}\S*", text):
        raise argparse.ArgumentTypeError("write it like 6.2.8")
    return text


def _audit(flags: argparse.Namespace, problems: list[str]) -> list[Finding]:
    """A broker or directory that cannot be read is a problem, and the file is still judged."""
    configurations = read_configurations(flags.file)
    if flags.broker_url or flags.config_file:
        snapshots = asyncio.run(_read_broker(load_settings(flags)))
        for snapshot in snapshots:
            if failure := snapshot.failure:
                problems.append(f"{snapshot.label}: {failure.detail}. {failure.fix}")
            elif problem := snapshot.collectors.get("filesystem"):
                problems.append(problem)
        if running := [(s, s.broker) for s in snapshots if s.broker]:
            return [
                found
                for snapshot, broker in running
                for found in judge_configuration(snapshot, choose(configurations, broker))
            ]
    findings = []
    for configuration in configurations:
        offline = Snapshot("", time.time())
        if flags.broker_data_directory:
            try:
                folder = Path(flags.broker_data_directory).expanduser()
                offline.directories = _directories(folder, configuration.name or "")
            except OSError as error:
                problems.append(f"cannot read {error.filename}: {error.strerror}")
        findings += judge_configuration(offline, configuration, flags.version)
    return findings


def _directories(folder: Path, broker_name: str) -> list[Directory]:
    """Before the first start, the folder is empty and only its disk can be measured."""
    disk = shutil.disk_usage(folder)
    return measure(folder, broker_name)[0] or [Directory("kahadb", 0, disk.free, disk.total)]


async def _read_broker(settings: Settings) -> list[Snapshot]:
    configure_logs("critical", settings.log.format)
    if len(settings.brokers) != 1:
        raise ConfigError("a file is audited against one broker; choose it with --broker.url")
    source = Endpoint(settings.targets()[0], asyncio.Semaphore(settings.scrape.max_requests))
    try:
        return await source.read(settings.scrape.timeout)
    finally:
        await source.close()
