"""Rewrites the generated parts of the manual. Run by `make generate`.

A page asks for a part with the lines `<!-- generated: NAME -->` and `<!-- end -->`. NAME is a
function in this file, and what it returns goes between them.
"""

import asyncio
import contextlib
import importlib
import inspect
import re
import typing
from unittest import mock

import msgspec
from pydantic import BaseModel, ByteSize

from amq_exporter.brokers.collector import Subject
from amq_exporter.brokers.failures import REASONS
from amq_exporter.brokers.registry import COLLECTORS
from amq_exporter.cli.arguments import SUBCOMMANDS
from amq_exporter.cli.options import OPTIONS, PREFIX
from amq_exporter.findings import catalogue
from amq_exporter.metrics.catalogue import SECTIONS
from amq_exporter.metrics.own import OwnMetrics
from amq_exporter.settings.custom_metrics import CustomMetric
from amq_exporter.settings.destinations import (
    EXEMPTIBLE,
    DestinationSettings,
    DestinationThresholds,
)
from amq_exporter.settings.model import BrokerOptions, BrokerSettings, Settings, Thresholds
from amq_exporter.settings.web_file import WebConfig
from amq_exporter.status.model import Query, Status
from amq_exporter.symptoms.case import DEFAULTS
from amq_exporter.symptoms.catalogue import SYMPTOMS
from tests import reviewed
from tests.alerts.pack import ALERTS, RULES
from tests.lab.processes import ROOT

GENERATED = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def current(text):
    return GENERATED.sub(lambda part: f"{part[1]}\n{globals()[part[2]]()}\n{part[3]}", text)


def table(headings, rows):
    rows = [headings, ["---"] * len(headings), *rows]
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in rows)


def code(*names):
    return ", ".join(f"`{name}`" for name in dict.fromkeys(names))


def comment(model, field):
    """The comment above a field's declaration."""
    owner = next(each for each in model.__mro__ if field in inspect.get_annotations(each))
    lines = re.search(rf"^((?:    # .*\n)*)    {field}:", inspect.getsource(owner), re.MULTILINE)
    return " ".join(line.removeprefix("    # ") for line in lines[1].splitlines())


def nested(annotation):
    """The annotation, and every type and literal value inside it."""
    yield annotation
    for argument in typing.get_args(annotation):
        yield from nested(argument)


def choices(annotation):
    literals = (each for each in nested(annotation) if typing.get_origin(each) is typing.Literal)
    values = [value for literal in literals for value in typing.get_args(literal)]
    return f" One of {code(*values)}." if values else ""


def written(value):
    """A default as a user would write it."""
    if isinstance(value, ByteSize):
        return code(value.human_readable().replace(".0", ""))
    if isinstance(value, tuple):
        return code(*(pattern.text for pattern in value))
    if isinstance(value, bool):
        return code(str(value).lower())
    return "" if value is None or isinstance(value, BaseModel | list | dict) else code(value)


def keys(model, leaving=(), prefix=""):
    """Each key's name, default and meaning. A section with no comment stands for its own keys."""
    for name, field in model.model_fields.items():
        if name in leaving:
            continue
        if meaning := comment(model, name):
            default = field.get_default(call_default_factory=True)
            default = "required" if field.is_required() else written(default)
            yield prefix + name, default, meaning + choices(field.annotation)
        else:
            sections = (each for each in nested(field.annotation) if hasattr(each, "model_fields"))
            section = next(sections, None)
            assert section, f"describe {model.__name__}.{name} in a comment above it"
            yield from keys(section, prefix=f"{prefix}{name}.")


def key_table(rows):
    return table(["Key", "Default", "Meaning"], ((code(key), *rest) for key, *rest in rows))


def option_table(rows):
    def spellings(key):
        for option in OPTIONS:
            if key == option.key.removesuffix(".all"):
                flag = f"`--{option.name}`{' +' * option.repeatable}" if option.flag else ""
                return flag, code(option.variable.removeprefix(PREFIX))
        return "", ""

    return table(
        ["Key", "Flag", "Variable", "Default", "Meaning"],
        ((code(key), *spellings(key), *rest) for key, *rest in rows),
    )


def process_keys():
    return option_table(keys(Settings, leaving=BrokerOptions.model_fields))


def broker_keys():
    return option_table(keys(BrokerOptions))


def broker_entry_keys():
    return key_table(keys(BrokerSettings, leaving=BrokerOptions.model_fields))


def destination_keys():
    return key_table(sorted(keys(DestinationSettings), key=lambda row: row[0] != "match"))


def custom_metric_keys():
    return key_table(keys(CustomMetric))


def web_keys():
    return key_table(keys(WebConfig))


def thresholds():
    in_rules = r'threshold="(\w+)"\}.*\n.*\+ ([\d.]+)'
    defaults = dict(re.findall(in_rules, "".join(rule["expr"] for rule in RULES))) | DEFAULTS
    models = {"destination": DestinationThresholds, "broker": Thresholds}
    meanings = {key: meaning for model in models.values() for key, _, meaning in keys(model)}

    def row(key):
        scopes = (scope for scope, model in models.items() if key in model.model_fields)
        return code(key), written(defaults.get(key)), " or ".join(scopes), meanings[key]

    return table(["Threshold", "Default", "Set for a", "Meaning"], map(row, meanings))


def parser_of(command):
    """A command builds its parser as it runs, so it is stopped where it would parse."""
    module = importlib.import_module(f"amq_exporter.cli.{command}")
    stopped = mock.patch.object(module, "parse", side_effect=InterruptedError)
    with stopped as parse, contextlib.suppress(InterruptedError):
        module.run([])
    return parse.call_args.args[0]


def commands():
    def row(action):
        value = action.metavar or "\\|".join(action.choices or [action.dest.upper()])
        flag = action.option_strings[0] + ("" if action.nargs == 0 else f"={value}")
        return code(flag), action.help % vars(action)

    def section(parser):
        skipped = {"help", *(option.field for option in OPTIONS)}
        own = [each for each in parser._actions if each.option_strings and each.dest not in skipped]
        usage = parser.format_usage().removeprefix("usage: ").strip()
        flags = table(["Flag", "Meaning"], map(row, own))
        return f"## {parser.prog}\n\n{code(usage)}\n\n{parser.description}\n\n{flags}"

    return "\n".join(section(parser_of(command)) for command in ("serve", *SUBCOMMANDS))


def fields(struct):
    for field in msgspec.structs.fields(struct):
        inner = [each for each in nested(field.type) if isinstance(each, msgspec.StructMeta)]
        holds = "".join(f" See [{each.__name__}](#{each.__name__.lower()})." for each in inner)
        yield field, inner, f"{comment(struct, field.name)}{choices(field.type)}{holds}".strip()


def status_parameters():
    rows = ((f.name, written(f.default or None), notes) for f, _, notes in fields(Query))
    return key_table(rows)


def status_objects():
    structs, sections = [Status], []
    for struct in structs:
        rows = []
        for field, inner, notes in fields(struct):
            structs += [each for each in inner if each not in structs]
            rows.append((code(field.name), notes))
        sections.append(f"### {struct.__name__}\n\n{table(['Key', 'Notes'], rows)}")
    return "\n".join(sections)


def alerts():
    paging = {symptom.alert for symptom in SYMPTOMS if symptom.pages}

    def row(name):
        severities = {each["labels"]["severity"] for each in RULES if each.get("alert") == name}
        about = "destination" * (name in EXEMPTIBLE) + " *" * (name in paging)
        link, rule = f"[{name}](runbooks/{name}.md)", ALERTS[name]
        summary = rule["annotations"]["summary"]
        return link, " or ".join(sorted(severities)), rule.get("for", ""), about, summary

    return table(["Alert", "Severity", "For", "About a", "Meaning"], map(row, sorted(ALERTS)))


def findings():
    def section(title, kinds):
        rows = ((code(name), *kind) for name, kind in kinds.items())
        text = table(["Id", "Severity", "Meaning", "Usual fix"], rows)
        return f"## {title}\n\n" + re.sub(r"<\w+>", r"`\g<0>`", text)

    return "\n".join(
        [section("Configuration", catalogue.CONFIGURATION), section("State", catalogue.STATE)]
    )


def reasons():
    rows = ((code(name), each.meaning, each.fix) for name, each in REASONS.items())
    return table(["`reason`", "What happened", "Fix"], rows)


def collectors():
    subjects = {
        Subject.PROCESS: "Also runs on a standby and under heap pressure.",
        Subject.KEPT_DESTINATIONS: "Looks only at destinations that the filters and the cap keep.",
    }

    def row(each):
        notes = [
            "The broker is down without it." if each.essential else "",
            f"Gets {each.budget:.0%} of the time left." if each.budget < 1 else "",
            subjects.get(each.subject, ""),
        ]
        flavor, needs = each.flavor or "both", code(*(needed.name for needed in each.needs))
        return code(each.name), flavor.capitalize(), each.help, needs, " ".join(filter(None, notes))

    rows = map(row, sorted(COLLECTORS, key=lambda each: each.name))
    return table(["Name", "Broker", "Reads", "Runs after", "Notes"], rows)


async def own_metrics():
    """The name and help of each of the exporter's own metrics."""
    return {
        family.name + ("_total" if family.type == "counter" else ""): family.documentation
        for family in OwnMetrics(dict).registry.collect()
    }


def metrics():
    def row(each):
        return code(each.name), code(*each.labels[1:]), (each.only or "").capitalize(), each.help

    tables = {
        title: table(["Metric", "Labels", "Only on", "Meaning"], map(row, section))
        for title, section in SECTIONS.items()
    }
    own = ((code(name), text) for name, text in asyncio.run(own_metrics()).items())
    tables["The exporter"] = table(["Metric", "Meaning"], own)
    return "\n".join(f"## {title}\n\n{text}" for title, text in tables.items())


def operations():
    rows = ((code(name), *rest) for name, rest in reviewed.CALLS.items())
    return table(["Operation", "Broker", "Called by", "What the broker does"], rows)


def attributes():
    rows = ((code(*names.split()), *rest) for names, *rest in reviewed.COSTLY_ATTRIBUTES)
    return table(["Attribute", "Broker", "Read for", "What the broker does"], rows)


def all_attributes():
    lists = {flavor.capitalize(): names for flavor, names in reviewed.ATTRIBUTES.items()}
    lists["Classic, with `--compat.jmx-exporter`"] = reviewed.COMPAT.split()
    return table(["Broker", "Attributes"], ((k, code(*sorted(v))) for k, v in lists.items()))


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(current(page.read_text()))
