"""Loads the settings: flags beat variables, which beat the file. Errors name a value's source."""

import argparse
import difflib
import os
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError, create_model
from pydantic_settings import BaseSettings, SettingsConfigDict

from amq_exporter.brokers.classic import jmx_exporter
from amq_exporter.brokers.registry import HELP
from amq_exporter.cli.options import CONFIG_FILE, OPTIONS, PREFIX, Option
from amq_exporter.logs import configure_logs
from amq_exporter.metrics.catalogue import CATALOGUE
from amq_exporter.settings.custom_metrics import CustomMetric, family
from amq_exporter.settings.errors import Key, Place, SettingsError, explain
from amq_exporter.settings.model import Settings
from amq_exporter.settings.values import home_expanded
from amq_exporter.settings.yaml_file import place_in, read_yaml

# These flags also beat a broker's own keys, unlike those that identify it, such as its login.
_FOR_EVERY_BROKER = ("collector.", "alerts.", "compat.")
_PASSWORD_KEYS = ("password", "password_file")
_FAMILIES = {family(metric.name) for metric in CATALOGUE} | {
    family(name) for names in jmx_exporter.NAMES.values() for name in names.values()
}


class _Environment(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True)


_FIELDS: dict[str, Any] = {option.field: (str | None, None) for option in (CONFIG_FILE, *OPTIONS)}
_Variables = create_model("Variables", __base__=_Environment, **_FIELDS)


def load_settings(flags: argparse.Namespace) -> Settings:
    _refuse_misspelt_variables()
    variables = _Variables().model_dump()
    file_name = getattr(flags, CONFIG_FILE.field, None) or variables[CONFIG_FILE.field]
    file = home_expanded(file_name) if file_name else None
    document = read_yaml(file) if file else {}

    if any(variables[key] for key in _PASSWORD_KEYS):
        document = {key: value for key, value in document.items() if key not in _PASSWORD_KEYS}
    places: dict[Key, str] = {}
    for option, place, value in _given(flags, variables):
        for key, part in _entries(option, value):
            for section in _sections(document, option):
                _put(section, key, part)
            places[key] = place

    def place_of(key: Key) -> Place:
        for length in range(len(key), 0, -1):
            if key[:length] in places:
                return Place(places[key[:length]])
        nested = [place for given, place in places.items() if key and given[: len(key)] == key]
        if file and not nested:
            return place_in(file, key)
        return Place(", ".join(nested) or PREFIX + "*", key)

    try:
        folder = file.parent if file else Path()
        context = {"folder": folder, "collectors": HELP, "families": _FAMILIES}
        settings = Settings.model_validate(document, context=context)
    except ValidationError as error:
        raise explain(error, place_of) from None
    _refuse_conflicts(settings, place_of)
    return settings


def broker_settings(parser: argparse.ArgumentParser, flags: argparse.Namespace) -> Settings:
    """Loads the settings for a command that reads the brokers itself, and silences the log."""
    settings = load_settings(flags)
    if not settings.brokers:
        parser.error("no broker is configured; give --broker.url")
    configure_logs("debug" if settings.log.level == "debug" else "critical", settings.log.format)
    return settings


def _refuse_misspelt_variables() -> None:
    """Only near misses are refused, and never the variables that Kubernetes sets for a Service."""
    known = [option.variable.removeprefix(PREFIX) for option in (CONFIG_FILE, *OPTIONS)]
    given = {name.removeprefix(PREFIX) for name in os.environ if name.startswith(PREFIX)}
    for name in sorted(given - set(known)):
        longer = [each for each in known if each.startswith(name) or each.endswith(f"_{name}")]
        nearest = difflib.get_close_matches(name, known, 1, 0.75)
        nearest = nearest or difflib.get_close_matches(name, longer, 1, 0.65)
        if nearest and {"PORT", "SERVICE"}.isdisjoint(name.split("_")):
            raise SettingsError(
                f"unknown variable {PREFIX}{name}; did you mean {PREFIX}{nearest[0]}?"
            )


def _given(
    flags: argparse.Namespace, variables: dict[str, str | None]
) -> Iterator[tuple[Option, str, Any]]:
    for option in OPTIONS:
        if (text := variables[option.field]) is not None:
            parts = [part.strip() for part in text.split(option.separator) if part.strip()]
            yield option, option.variable, parts if option.repeatable else text
        if (value := getattr(flags, option.field, None)) is not None:
            yield option, f"--{option.name}", value


def _entries(option: Option, value: Any) -> Iterator[tuple[Key, Any]]:
    key = tuple(option.key.split("."))
    if option.metavar == "NAME=VALUE":
        for pair in value:
            name, _, number = pair.partition("=")
            yield (*key, name), number
    elif option.key.endswith(("_file", "_directory")):
        # Unlike the file's paths, these are relative to where the command runs.
        yield key, home_expanded(value).absolute()
    else:
        yield key, value


def _sections(document: dict[str, Any], option: Option) -> list[dict[str, Any]]:
    if not option.name.startswith(_FOR_EVERY_BROKER):
        return [document]
    brokers, probe = document.get("brokers"), document.get("probe")
    logins = probe.get("logins") if isinstance(probe, dict) else None
    entries = [
        *(brokers if isinstance(brokers, list) else ()),
        *(logins.values() if isinstance(logins, dict) else ()),
    ]
    key = option.key.partition(".")[0]
    return [document, *(entry for entry in entries if isinstance(entry, dict) and key in entry)]


def _put(document: dict[Any, Any], key: Key, value: object) -> None:
    for part in key[:-1]:
        # A copy, because a YAML alias may share the mapping with a broker.
        document[part] = dict(document[part]) if isinstance(document.get(part), dict) else {}
        document = document[part]
    document[key[-1]] = value


def _refuse_conflicts(settings: Settings, place_of: Callable[[Key], Place]) -> None:
    for section, conflict in (("brokers", _conflict), ("custom_metrics", _type_conflict)):
        if problem := conflict(settings):
            raise SettingsError(place_of((section,)).has(problem))


def _conflict(settings: Settings) -> str | None:
    targets = settings.targets()
    for label, uses in Counter(target.label for target in targets).items():
        if uses > 1:
            return f"two brokers are called {label}; give each its own name"
    for target in targets:
        if target.has_password and not target.login_name:
            return f"{target.label} has a password but no username ({PREFIX}USERNAME)"
        if target.login_name and not target.has_password:
            return f"{target.label} has a username but no password ({PREFIX}PASSWORD)"
    return None


def _type_conflict(settings: Settings) -> str | None:
    """Brokers' samples share one header on /metrics."""
    first: dict[str, CustomMetric] = {}
    for options in (settings, *settings.brokers, *settings.probe.logins.values()):
        for metric in options.custom_metrics:
            other = first.setdefault(family(metric.name), metric)
            if (other.name, other.type) != (metric.name, metric.type):
                return f"the {metric.type} {metric.name} clashes with the {other.type} {other.name}"
    return None
