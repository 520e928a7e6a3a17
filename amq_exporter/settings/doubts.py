"""Settings that load, as they always have, but cannot do what their author meant.

`--config.check` fails on them. The server only warns, so that an upgrade cannot stop it.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial

from amq_exporter.settings.destinations import exemptible, without_wildcards
from amq_exporter.settings.model import BrokerOptions, Settings
from amq_exporter.settings.values import BrokerUrl

_PREFIX_LENGTH = re.compile(r"/\d{1,3}(:\d+)?")


def doubts(settings: Settings) -> list[str]:
    found = list(_of_options(settings, ""))
    for index, broker in enumerate(settings.brokers):
        found += _of_options(broker, f"brokers[{index}].")
    found += _of_allowed(settings.probe.allow, "probe.")
    for name, login in settings.probe.logins.items():
        found += _of_options(login, f"probe.logins.{name}.")
        found += _of_allowed(login.allow, f"probe.logins.{name}.")
    return found


def _of_allowed(urls: list[BrokerUrl], place: str) -> Iterator[str]:
    for url in urls:
        if re.fullmatch(r"[\d.]+|.*:.*", url.host) and _PREFIX_LENGTH.fullmatch(url.path):
            yield (
                f"{place}allow: {url.host}{url.path} is a CIDR range, which is not supported; "
                "write it like 10.0.*.*:8161"
            )


def _of_options(options: BrokerOptions, place: str) -> Iterator[str]:
    checks: list[tuple[str, Callable[[], object]]] = [
        (key, partial(without_wildcards, getattr(options, key)))
        for key in ("include", "exclude", "dlq_patterns", "critical")
    ]
    for alert, patterns in options.exempt.items():
        checks.append(("exempt", partial(exemptible, alert)))
        checks.append((f"exempt.{alert}", partial(without_wildcards, patterns)))
    for key, check in checks:
        try:
            check()
        except ValueError as error:
            yield f"{place}{key}: {error}"
