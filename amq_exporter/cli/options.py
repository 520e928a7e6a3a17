"""The flags and variables, and the key of the file that each one sets."""

import argparse
from dataclasses import dataclass

from amq_exporter.brokers.registry import HELP

PREFIX = "AMQ_EXPORTER_"


@dataclass(frozen=True)
class Option:
    name: str
    key: str
    help: str
    metavar: str = "VALUE"
    repeatable: bool = False
    switch: bool = False
    # Whether there is a flag as well as a variable.
    flag: bool = True
    # What separates a repeatable option's values in its variable; None for white space.
    separator: str | None = None

    @property
    def field(self) -> str:
        return self.name.replace(".", "_").replace("-", "_")

    @property
    def variable(self) -> str:
        return PREFIX + self.field.upper()


CONFIG_FILE = Option("config.file", "", "YAML file with brokers and their settings", "FILE")

# fmt: off
OPTIONS = (
    Option("broker.url", "brokers", "Jolokia URL, console address or host:port (default: http://localhost:8161)", "URL", repeatable=True, separator=","),
    Option("username", "username", "login name", flag=False),
    Option("password", "password", "password", flag=False),
    Option("password-file", "password_file", "file that holds the password", flag=False),
    Option("broker.origin", "origin", "Origin header (default: found by trying)", "URL"),
    Option("broker.ha-group", "ha_group", "failover group that the brokers belong to", "NAME"),
    Option("broker.broker-name", "broker_name", "which broker to read, in a JVM with several", "NAME"),
    Option("broker.jmx-domain", "jmx_domain", "JMX domain, if not the stock one", "DOMAIN"),
    Option("broker.data-directory", "data_directory", "the broker's data directory, if it is mounted here", "DIR"),
    Option("broker.config-file", "broker_config_file", "the broker's activemq.xml or broker.xml, to audit", "FILE"),
    Option("broker.max-requests", "max_requests", "requests in flight to one broker (default: 2)", "N"),
    Option("broker.max-reply-bytes", "max_reply_bytes", "largest reply accepted (default: 16MiB)", "SIZE"),
    Option("broker.tls.ca-file", "tls.ca_file", "CA that signed the broker's certificate", "FILE"),
    Option("broker.tls.cert-file", "tls.cert_file", "client certificate", "FILE"),
    Option("broker.tls.key-file", "tls.key_file", "client certificate's key", "FILE"),
    Option("broker.tls.server-name", "tls.server_name", "name to expect in the broker's certificate", "NAME"),
    Option("broker.tls.insecure-skip-verify", "tls.insecure_skip_verify", "accept any certificate", switch=True),
    Option("collector.include", "include", "export only destinations that match", "REGEX", repeatable=True),
    Option("collector.exclude", "exclude", "leave out destinations that match", "REGEX", repeatable=True),
    Option("collector.dlq-pattern", "dlq_patterns", "names of dead-letter queues", "REGEX", repeatable=True),
    Option("collector.max-destinations", "max_destinations", "destinations exported for each broker (default: 0, all)", "N"),
    Option("collector.max-topics", "max_topics", "topics with no trouble or settings that get series of their own (default: 200; 0 for all)", "N"),
    Option("collector.lean", "lean", "export at most 8 series for an idle queue", switch=True),
    Option("collector.settings-max-age", "settings_max_age", "how old an idle queue's settings may be (default: 30m)", "DURATION"),
    Option("collector.inspect-queues", "inspect_queues", "queues that each costly collector inspects in a scrape (default: 10)", "N"),
    Option("collector.browse-max-bytes", "browse_max_bytes", "message memory that check --browse may take on a broker, in all (default: 4MiB)", "SIZE"),
    *(Option(f"collector.{name}", f"collectors.{name}", text, switch=True) for name, text in HELP.items()),
    Option("collector.browse", "collectors.browse", argparse.SUPPRESS, switch=True),
    Option("compat.jmx-exporter", "compat.jmx_exporter", "also serve the names of jmx_exporter's example Classic configuration", switch=True),
    Option("alerts.critical", "critical", "queues whose failure pages", "REGEX", repeatable=True),
    Option("alerts.exempt", "exempt.all", "destinations that raise no alert", "REGEX", repeatable=True),
    Option("alerts.threshold", "thresholds", "override an alert threshold", "NAME=VALUE", repeatable=True, separator=","),
    Option("scrape.timeout", "scrape.timeout", "deadline when the scraper sends none (default: 10s)", "DURATION"),
    Option("scrape.max-requests", "scrape.max_requests", "requests in flight to all brokers (default: 1024)", "N"),
    Option("probe.allow", "probe.allow", "further targets that /probe may read", "URL", repeatable=True, separator=","),
    Option("web.listen-address", "web.listen_address", "where to serve (default: :19161)", "HOST:PORT"),
    Option("web.config.file", "web.config_file", "TLS and basic auth for our own port", "FILE"),
    Option("log.level", "log.level", "debug, info, warn or error (default: info)", "LEVEL"),
    Option("log.format", "log.format", "logfmt or json (default: logfmt)", "FORMAT"),
)
# fmt: on


def add_flags(parser: argparse.ArgumentParser) -> None:
    for option in (CONFIG_FILE, *OPTIONS):
        if not option.flag:
            continue
        flag = f"--{option.name}"
        if option.switch:
            parser.add_argument(
                flag, dest=option.field, action=argparse.BooleanOptionalAction, help=option.help
            )
        else:
            parser.add_argument(
                flag,
                dest=option.field,
                action="append" if option.repeatable else "store",
                metavar=option.metavar,
                help=option.help,
            )
