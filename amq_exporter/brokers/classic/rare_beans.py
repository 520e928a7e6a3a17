"""Reads kinds of MBean of which a large broker has few, such as producers, without a pattern.

A pattern makes the broker go through all its beans. The broker's own bean lists each kind apart,
which is cheaper while the list is short.
"""

from typing import NamedTuple

from amq_exporter.brokers.classic.context import Context
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Beans, Read, ReadAll, ReadLists

# Listing a bean and reading it by name costs about as much as a pattern's skipping this many.
_COST_BY_NAME = 50


class Kind(NamedTuple):
    pattern: str
    # The broker's attributes that together list what the pattern matches.
    lists: tuple[str, ...]


class _Counts(dict[Kind, int]):
    """How many beans of each kind the last scrape found."""


def are_few(context: Context, number: int) -> bool:
    return context.memory.is_large and number * _COST_BY_NAME <= context.memory.queue_count


async def names(context: Context, reads: PacedReads, kind: Kind) -> list[str]:
    found = await _listed(context, reads, kind)
    if found is None:
        found = await reads.names(kind.pattern)
    context.memory.recall(_Counts)[kind] = len(found)
    return found


async def read(
    context: Context, reads: PacedReads, kind: Kind, attributes: tuple[str, ...]
) -> Beans:
    listed = await _listed(context, reads, kind)
    beans = await read_matching(context, reads, ReadAll(kind.pattern, attributes), listed)
    context.memory.recall(_Counts)[kind] = len(beans)
    return beans


async def read_matching(
    context: Context, reads: PacedReads, request: ReadAll, matching: list[str] | None
) -> Beans:
    """Reads the beans by name if `matching` names only a few, and otherwise by pattern."""
    if matching is None or not are_few(context, len(matching)):
        beans: Beans = await reads.one(request)
        return beans
    found = await reads.bulk(*(Read(name, request.attributes) for name in matching))
    return {name: bean for name, bean in zip(matching, found, strict=True) if bean}


async def _listed(context: Context, reads: PacedReads, kind: Kind) -> list[str] | None:
    # Removed first, so that a list that times out is not asked for at the next scrape.
    before = context.memory.recall(_Counts).pop(kind, None)
    if before is None or not are_few(context, before):
        return None
    [bean] = await reads.attempt(ReadLists(context.bean.mbean, kind.lists))
    try:
        return sorted({str(each["objectName"]) for name in kind.lists for each in bean[name]})
    except (KeyError, TypeError):
        return None
