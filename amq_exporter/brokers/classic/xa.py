"""XA transactions that have not ended. KahaDB lists open and prepared ones alike."""

import re
import time
from collections import Counter, defaultdict

from amq_exporter.brokers.classic.context import Context
from amq_exporter.brokers.collector import Collector
from amq_exporter.brokers.xa_ages import SIGNAL, ages_of
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Read, Search
from amq_exporter.jolokia.values import text
from amq_exporter.snapshot import Snapshot, XaTransactions

# A transaction's id, or what it has sent to and received from one destination.
_PART = re.compile(
    r";(?P<id>XID:\[[^]]*\]|TX:[^;\n]*);|type: (?P<kind>\w+)\nname: (?P<name>[^\n]*)\n"
    r"\+(?P<sends>\d+),-(?P<receives>\d+);"
)
# The getter walks every operation of every transaction, and holds transacted work up meanwhile. So
# after a large listing the last answer is reused, for a second per 1,000 operations.
_FEW_OPERATIONS = 10_000
_OPERATIONS_A_SECOND = 1000
_LONGEST_BACKOFF_SECONDS = 120


class _Backoff:
    until = 0.0
    was_large = False
    transactions: XaTransactions | None = None

    def after(self, listing: str, transactions: XaTransactions) -> None:
        parts = _PART.finditer(listing)
        operations = sum(int(p["sends"] or 0) + int(p["receives"] or 0) for p in parts)
        large = operations > _FEW_OPERATIONS
        # The first large listing is repeated at once: an age takes two, and `check` makes only two.
        if large and self.was_large:
            seconds = min(operations / _OPERATIONS_A_SECOND, _LONGEST_BACKOFF_SECONDS)
            self.until = time.monotonic() + seconds
        self.was_large, self.transactions = large, transactions


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    with reads.optional(SIGNAL):
        backoff = context.memory.recall(_Backoff)
        if time.monotonic() < backoff.until:
            snapshot.xa = backoff.transactions
        elif context.kahadb:
            stores = await reads.bulk(*(Read(name, ("Transactions",)) for name in context.kahadb))
            lists = [text((store or {}).get("Transactions")) for store in stores]
            if None not in lists:
                listing = "".join(filter(None, lists))
                snapshot.xa = _summed(context, listing)
                backoff.after(listing, snapshot.xa)
        # Other stores show only those that were prepared before the broker started.
        elif context.persistent and (
            names := await reads.one(
                Search(context.having("transactionType=RecoveredXaTransaction"))
            )
        ):
            oldest = max(ages_of(names, context.memory).values())
            snapshot.xa = XaTransactions(len(names), oldest, oldest)


def _summed(context: Context, listing: str) -> XaTransactions:
    work: dict[str, list[re.Match[str]]] = defaultdict(list)
    current = ""
    for part in _PART.finditer(listing):
        current = part["id"] or current
        if current.startswith("XID"):
            work[current] += [] if part["id"] else [part]
    ages = ages_of(work, context.memory)
    # A client acknowledges only as it ends its work, whereas it sends at any time.
    ended = [ages[key] for key, parts in work.items() if any(int(p["receives"]) for p in parts)]
    receives, sends = Counter[str](), Counter[str]()
    for part in (p for key, parts in work.items() if ages[key] for p in parts):
        if part["kind"] == "QUEUE":
            receives[part["name"]] += int(part["receives"])
            sends[part["name"]] += int(part["sends"])
    oldest = max(ages.values(), default=None)
    return XaTransactions(
        len(ages), oldest, max(ended, default=None), dict(+receives), dict(+sends)
    )


COLLECTOR = Collector("xa", "XA transactions that have not ended", collect, "classic")
