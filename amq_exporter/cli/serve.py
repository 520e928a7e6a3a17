"""`amq-exporter` without a subcommand."""

import argparse
import asyncio
import gc
import sys
from collections.abc import Callable, Sequence
from functools import partial

from amq_exporter import __version__, descriptors
from amq_exporter.cli.arguments import new_parser, parse
from amq_exporter.cli.load import load_settings
from amq_exporter.cli.options import add_flags
from amq_exporter.logs import configure_logs
from amq_exporter.settings import Settings, SettingsError
from amq_exporter.settings.values import is_loopback
from amq_exporter.settings.web_file import load_web_config
from amq_exporter.web.server import Server


def run(arguments: Sequence[str]) -> int:
    parser = new_parser(
        "amq-exporter",
        "Prometheus exporter for Apache ActiveMQ. Subcommands: check (diagnose a broker), "
        "top (a live table of backlogs), "
        "audit (review an activemq.xml or broker.xml), assets (write the alert rules, runbooks "
        "and dashboards).",
    )
    parser.add_argument("--version", action="version", version=f"amq-exporter {__version__}")
    parser.add_argument(
        "--config.check", dest="check_only", action="store_true", help="check the settings and exit"
    )
    add_flags(parser)
    flags = parse(parser, arguments)
    settings = _load(flags)
    configure_logs(settings.log.level, settings.log.format)
    if flags.check_only:
        load_web_config(settings.web.config_file)
        print(f"The configuration is valid. Brokers: {len(settings.brokers)}.")
        return 0
    descriptors.raise_soft_limit()
    # What start-up has loaded stays for good, so the garbage collector need not walk it.
    gc.freeze()
    # After each system call, the event loop waits this long for a busy thread to release the GIL.
    sys.setswitchinterval(0.001)
    asyncio.run(_serve(settings, partial(_load, flags, settings)))
    return 0


def _load(flags: argparse.Namespace, at_start: Settings | None = None) -> Settings:
    settings = load_settings(flags)
    # Changes to the port take a restart.
    web = (at_start or settings).web
    # Whoever can run a pod in a range of addresses, and call /probe, would be sent the password.
    exposed = not is_loopback(web.listen_address.host) and settings.range_with_password()
    if exposed and not load_web_config(web.config_file).identifies_clients:
        raise SettingsError(
            f"probe: anyone could have a password sent to any address in {exposed}; allow host "
            "names instead, or require a login or a client certificate in --web.config.file"
        )
    return settings


async def _serve(settings: Settings, load: Callable[[], Settings]) -> None:
    await Server(settings, load).run()
