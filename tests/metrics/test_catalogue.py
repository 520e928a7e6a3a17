"""The golden file holds every name, label, type and source. UPDATE_GOLDEN=1 rewrites it."""

import enum
import os
import subprocess
import types
import typing
import zlib
from collections.abc import Mapping
from pathlib import Path

import msgspec
from msgspec.structs import replace

from amq_exporter.metrics.catalogue import CATALOGUE
from amq_exporter.metrics.render import render
from amq_exporter.snapshot import Snapshot
from amq_exporter.symptoms.catalogue import SYMPTOMS
from tests.lab.exporter import Metrics
from tests.lab.prometheus import tool

GOLDEN = Path(__file__).parent / "golden.prom"


def example(kind, name):
    """A value of any snapshot type with nothing unknown. A field's name decides its value."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        return example(arguments[0], name)
    if origin is typing.Literal:
        return arguments[0]
    if origin in (list, tuple):
        return origin(example(argument, name) for argument in arguments)
    if origin in (dict, Mapping):
        return {name: example(arguments[1], name)}
    if issubclass(kind, enum.Enum):
        return next(iter(kind))
    if issubclass(kind, msgspec.Struct):
        return kind(**{f.name: example(f.type, f.name) for f in msgspec.structs.fields(kind)})
    number = zlib.crc32(name.encode()) % 10_000
    return {str: name, bool: True, int: number, float: number / 4}[kind]


def test_the_golden_file_is_current_complete_and_clean():
    snapshot = example(Snapshot, "snapshot")
    [verdict] = snapshot.verdicts
    snapshot.verdicts = [replace(verdict, symptom=s.name, destination=s.name) for s in SYMPTOMS]
    text = b"".join(render([snapshot])).decode()
    if os.environ.get("UPDATE_GOLDEN"):
        GOLDEN.write_text(text)
    lint = subprocess.run(
        [tool("promtool"), "check", "metrics"], input=text, text=True, capture_output=True
    )

    assert text == GOLDEN.read_text()
    assert {sample.name for sample in Metrics(text).samples} == {m.name for m in CATALOGUE}
    assert (lint.returncode, lint.stdout + lint.stderr) == (0, "")
