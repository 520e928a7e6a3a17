"""For how long each XA transaction has been seen. Neither broker gives a time that can be used."""

from collections.abc import Iterable

from amq_exporter import clock
from amq_exporter.brokers.memory import Memory

SIGNAL = "XA transactions"


class _FirstSeen(dict[str, float]):
    pass


def ages_of(transactions: Iterable[str], memory: Memory) -> dict[str, float]:
    first_seen, now = memory.recall(_FirstSeen), clock.now()
    lasting = {key: first_seen.get(key, now) for key in transactions}
    first_seen.clear()
    first_seen.update(lasting)
    return {key: round(now - since, 3) for key, since in lasting.items()}
