"""Our writer against prometheus-client's, on snapshots with every field filled at random."""

import enum
import operator
import types
import typing
from collections.abc import Mapping

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec import Struct
from prometheus_client import CollectorRegistry, exposition, parser
from prometheus_client.core import Metric
from prometheus_client.openmetrics import exposition as openmetrics_exposition
from prometheus_client.openmetrics import parser as openmetrics_parser

from amq_exporter.metrics.catalogue import CATALOGUE
from amq_exporter.metrics.render import render
from amq_exporter.snapshot import Queue, Snapshot

seeded = settings(
    derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
both_formats = pytest.mark.parametrize("openmetrics", [False, True], ids=["text", "openmetrics"])

names = st.text(st.sampled_from('\\"\nn{},=# ') | st.characters(codec="utf-8"), max_size=12)
SCALARS = {
    str: names,
    int: st.integers(0, 2**63 - 1),
    float: st.floats(0, allow_infinity=False),
    bool: st.booleans(),
    type(None): st.none(),
}


def values_of(kind):
    """Lists hold one row at most, since two could have the same labels."""
    if kind in SCALARS:
        return SCALARS[kind]
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if origin is typing.Literal:
        return st.sampled_from(parts)
    if origin in (typing.Union, types.UnionType):
        return st.one_of(*map(values_of, parts))
    if origin is list:
        return st.lists(values_of(parts[0]), max_size=1)
    if origin in (dict, Mapping) and parts == (str, str):
        # Among these are the user's own labels, whose names have been checked.
        return st.dictionaries(st.sampled_from(["tier", "team"]), names, max_size=2)
    if origin in (dict, Mapping):
        return st.dictionaries(*map(values_of, parts), max_size=2)
    if origin is tuple:
        return st.tuples(*map(values_of, parts))
    if issubclass(kind, enum.Enum):
        return st.sampled_from(kind)
    assert issubclass(kind, Struct), kind
    fields = {name: values_of(hint) for name, hint in typing.get_type_hints(kind).items()}
    return st.fixed_dictionaries(fields).map(lambda values: kind(**values))


class Reference:
    def __init__(self, snapshots):
        self._snapshots = snapshots

    def collect(self):
        for metric in CATALOGUE:
            name = metric.name.removesuffix("_total")
            family = Metric(name, metric.help, metric.type)
            for snapshot in self._snapshots:
                for row in metric.scope.rows(snapshot):
                    labels = {
                        label: operator.attrgetter(source)(row) or ""
                        for label, source in metric.scope.labels.items()
                    }
                    if metric.scope.of_member:
                        labels["member"] = snapshot.member
                    if metric.scope.has_users_labels:
                        labels |= row.labels or {}
                    value = operator.attrgetter(metric.source)(row) if metric.source else 1
                    if value is not None:
                        family.add_sample(metric.name, {"broker": snapshot.label, **labels}, value)
            if family.samples:
                yield family


def parsed(text, openmetrics):
    reader = openmetrics_parser if openmetrics else parser
    return [
        (f.name, f.type, f.documentation, [(s.name, s.labels, float(s.value)) for s in f.samples])
        for f in reader.text_string_to_metric_families(text.decode())
    ]


def ours(snapshots, openmetrics):
    return b"".join(render(snapshots, openmetrics)) + (b"# EOF\n" if openmetrics else b"")


def theirs(snapshots, openmetrics):
    registry = CollectorRegistry()
    registry.register(Reference(snapshots))
    return (openmetrics_exposition if openmetrics else exposition).generate_latest(registry)


@both_formats
@settings(seeded, max_examples=40)
@given(st.lists(values_of(Snapshot), max_size=2, unique_by=operator.attrgetter("label")))
def test_any_snapshot_reads_the_same(openmetrics, snapshots):
    assert parsed(ours(snapshots, openmetrics), openmetrics) == parsed(
        theirs(snapshots, openmetrics), openmetrics
    )


@both_formats
@seeded
@given(st.lists(names, min_size=1, max_size=4, unique=True))
def test_names_are_escaped_byte_for_byte_the_same(openmetrics, queue_names):
    snapshots = [Snapshot("lab", 0, queues=[Queue(name, messages=1) for name in queue_names])]

    def series(writer):
        lines = writer(snapshots, openmetrics).split(b"\n")
        return [line.rpartition(b" ")[0] for line in lines if line.startswith(b"activemq_queue_")]

    assert len(series(ours)) >= len(queue_names)
    assert series(ours) == series(theirs)


@both_formats
def test_a_family_in_several_parts_has_one_header_and_each_row_its_broker(openmetrics):
    def queues(depth):
        return [Queue(f"q{number}", messages=depth) for number in range(2100)]

    snapshots = [Snapshot("unknown", 0, queues=queues(None)), Snapshot("b", 0, queues=queues(1))]
    snapshots += [Snapshot("c", 0, queues=queues(2))]

    assert parsed(ours(snapshots, openmetrics), openmetrics) == parsed(
        theirs(snapshots, openmetrics), openmetrics
    )


def test_no_help_text_needs_escaping():
    """It is written as it stands, and the two formats escape it differently."""
    assert [metric.name for metric in CATALOGUE if set(metric.help) & set('\\"\n')] == []
