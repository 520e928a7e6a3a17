"""`amq-exporter` without a subcommand."""

import argparse
import asyncio
import gc
from collections.abc import Callable, Sequence
from functools import partial

import structlog

from amq_exporter import __version__, descriptors
from amq_exporter.cli.arguments import new_parser, parse
from amq_exporter.cli.load import load_settings, misspelt_variables
from amq_exporter.cli.options import add_flags
from amq_exporter.logs import configure_logs
from amq_exporter.settings import Settings, SettingsError
from amq_exporter.settings.values import is_loopback
from amq_exporter.settings.web_file import load_web_config
from amq_exporter.web.server import Server

log = structlog.get_logger()


def run(arguments: Sequence[str]) -> int:
    parser = new_parser(
        "amq-exporter",
        "Prometheus exporter for Apache ActiveMQ. Subcommands: check (diagnose a broker), "
        "audit (review an activemq.xml or broker.xml), assets (write the alert rules, runbooks "
        "and dashboards).",
    )
    parser.add_argument("--version", action="version", version=f"amq-exporter {__version__}")
    parser.add_argument(
        "--config.check", dest="check_only", action="store_true", help="check the settings and exit"
    )
    add_flags(parser)
    flags = parse(parser, arguments)
    load = partial(_load, flags)
    settings = load()
    configure_logs(settings.log.level, settings.log.format)
    for variable, nearest in misspelt_variables().items():
        log.warning("ignoring an unknown variable", variable=variable, did_you_mean=nearest)
    if flags.check_only:
        load_web_config(settings.web.config_file)
        print(f"The configuration is valid. Brokers: {len(settings.brokers)}.")
        return 0
    descriptors.raise_soft_limit()
    # What start-up has loaded stays for good, so collections need not walk it.
    gc.freeze()
    asyncio.run(_serve(settings, load))
    return 0


def _load(flags: argparse.Namespace) -> Settings:
    settings = load_settings(flags)
    # Whoever can run a pod in a range of addresses, and call /probe, would be sent the password.
    exposed = not is_loopback(settings.web.listen_address.host) and settings.range_with_password()
    if exposed and not load_web_config(settings.web.config_file).identifies_clients:
        raise SettingsError(
            f"probe: anyone could have a password sent to any address in {exposed}; allow host "
            "names instead, or require a login or a client certificate in --web.config.file"
        )
    return settings


async def _serve(settings: Settings, load: Callable[[], Settings]) -> None:
    await Server(settings, load).run()
