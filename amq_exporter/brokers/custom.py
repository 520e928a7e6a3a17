"""The user's own metrics. An entry that cannot be read is a missing signal, and fails no other."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from amq_exporter.brokers.collector import BrokerContext, Collector, Subject
from amq_exporter.jolokia import objectname
from amq_exporter.jolokia.errors import JolokiaError
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Read
from amq_exporter.settings.custom_metrics import MEMBER_LABEL, CustomMetric
from amq_exporter.snapshot import CUSTOM_SIGNAL, NamedMetric, Snapshot

# Larger requests save round trips, and hold a thread of the broker for longer.
_BEANS_IN_A_REQUEST = 250
# Bounds on odd replies: nesting deeper than real MBeans have, and numbers near a float's maximum.
_DEEPEST_MEMBER = 8
_LARGEST_NUMBER = 1e300


class _Unfinished(list[str]):
    """Entries that a scrape ran out of time on, the latest last."""


class _Unanswered(dict[asyncio.Task[list[Any]], str]):
    """Requests that the broker is still working on, and their entries."""

    def end(self, request: asyncio.Task[list[Any]]) -> None:
        del self[request]
        if not request.cancelled():
            request.exception()  # Marks it as seen, for a request that nobody awaits.


async def collect(context: BrokerContext, reads: PacedReads, snapshot: Snapshot) -> None:
    entries = {entry.name: entry for entry in context.settings.custom_metrics}
    unfinished = context.memory.recall(_Unfinished)
    unfinished[:] = [name for name in unfinished if name in entries]
    order = [*(name for name in entries if name not in unfinished), *unfinished]
    reads.missing |= {_signal(name): "no time to read it" for name in order}
    # One entry at a time, so that a slow getter holds only one connection, and goes last next time.
    for name in order:
        if name in context.memory.recall(_Unanswered).values():
            reads.note(f"the broker has yet to answer an earlier read, so {name} waits")
            continue
        unfinished[:] = [*(other for other in unfinished if other != name), name]
        with reads.optional(_signal(name)):
            try:
                metric = await _read(entries[name], context, reads)
            except JolokiaError as error:
                reads.note(error.detail)
            else:
                snapshot.custom_metrics.append(metric)
            del reads.missing[_signal(name)]
        unfinished.pop()


def _signal(name: str) -> str:
    return CUSTOM_SIGNAL + name


async def _read(entry: CustomMetric, context: BrokerContext, reads: PacedReads) -> NamedMetric:
    # The beans are listed and then read by name, so that max_series also limits the broker's work.
    names = sorted(n for n in await reads.names(entry.mbean) if not _of_a_neighbour(n, context))
    attribute, *path = entry.attribute.split(".")
    beans = await _beans(
        entry, [Read(n, (attribute,)) for n in names[: entry.max_series]], context, reads
    )
    series = (
        ((*(objectname.key(name, key) for key in entry.labels.values()), member), number)
        for name, bean in zip(names, beans, strict=False)
        for member, number in _numbers(_member((bean or {}).get(attribute), path))
    )
    found = list(islice(series, entry.max_series + 1))
    uses = Counter(labels for labels, _ in found)
    if not names:
        reads.note(f"no MBean matches {entry.mbean}")
    elif not found:
        reads.note(f"{entry.attribute} is absent, or is not a number")
    elif len(uses) < len(found):
        reads.note("several MBeans give the same labels; add a label for the key that differs")
    elif max(len(names), len(found)) > entry.max_series:
        reads.note(f"cut at {entry.max_series:,} series; narrow mbean or raise max_series")
    return NamedMetric(
        entry.name,
        entry.type,
        entry.help or f"The attribute {entry.attribute}.",
        [*entry.labels, MEMBER_LABEL],
        [
            (list(labels), number if entry.scale == 1 else number * entry.scale)
            for labels, number in found[: entry.max_series]
            if uses[labels] == 1 and (number >= 0 or entry.type == "gauge")
        ],
    )


async def _beans(
    entry: CustomMetric, requests: list[Read], context: BrokerContext, reads: PacedReads
) -> list[Any]:
    """Reads outside the pacing, which would take a slow getter for a slow network."""
    unanswered, beans = context.memory.recall(_Unanswered), []
    for start in range(0, len(requests), _BEANS_IN_A_REQUEST):
        request = asyncio.create_task(reads.at_once(*requests[start : start + _BEANS_IN_A_REQUEST]))
        unanswered[request] = entry.name
        request.add_done_callback(unanswered.end)
        # Unlike awaiting the task, asyncio.wait does not pass a cancellation on.
        await asyncio.wait([request])
        try:
            beans += request.result()
        finally:
            del request  # Its error refers to this frame, and that cycle would keep the snapshot.
    return beans


def _of_a_neighbour(name: str, context: BrokerContext) -> bool:
    """Whether the bean belongs to another broker in the same JVM."""
    if name.partition(":")[0] != context.bean.mbean.partition(":")[0]:
        return False
    key = "brokerName" if context.bean.flavor == "classic" else "broker"
    return objectname.key(name, key) not in ("", context.bean.name)


def _member(value: object, path: list[str]) -> object:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _numbers(value: object, path: tuple[str, ...] = ()) -> Iterator[tuple[str, float]]:
    """Never text, even if it holds digits: it could be a password or a message's body."""
    if isinstance(value, dict) and len(path) < _DEEPEST_MEMBER:
        for key in sorted(value):
            yield from _numbers(value[key], (*path, key))
    elif isinstance(value, int | float) and abs(value) < _LARGEST_NUMBER:
        yield ".".join(path), +value


COLLECTOR = Collector(
    "custom",
    "the entries of custom_metrics",
    collect,
    budget=0.8,
    may_hang=True,
    # After the others, because some agents answer one request at a time.
    subject=Subject.KEPT_DESTINATIONS,
    applies=lambda settings: settings.custom_metrics,
)
