"""Logs a lasting fault when it starts and when it ends, and not in between."""

import structlog

from amq_exporter.brokers.failures import NOT_STARTED
from amq_exporter.jolokia.errors import Reason
from amq_exporter.snapshot import Snapshot

log = structlog.get_logger()


class FaultLog:
    def __init__(self) -> None:
        self._reasons: dict[str, str] = {}
        self._collectors: set[tuple[str, str]] = set()

    def record(self, snapshot: Snapshot, in_group: bool = False) -> None:
        """`in_group` is for a broker whose failover group is not in its snapshot."""
        broker, failure = snapshot.label, snapshot.failure
        if failure:
            if self._reasons.get(broker) != failure.reason:
                expected = failure.reason == NOT_STARTED or (
                    (snapshot.ha or in_group) and failure.reason == Reason.CONNECTION_REFUSED
                )
                (log.info if expected else log.error)(
                    "cannot read broker",
                    broker=broker,
                    reason=failure.reason,
                    detail=failure.detail,
                    fix=failure.fix,
                )
            self._reasons[broker] = failure.reason
            return
        if self._reasons.pop(broker, None):
            log.info("broker recovered", broker=broker)
        for name, problem in snapshot.collectors.items():
            if problem and (broker, name) not in self._collectors:
                self._collectors.add((broker, name))
                log.warning("collector failed", broker=broker, collector=name, detail=problem)
            elif not problem and (broker, name) in self._collectors:
                self._collectors.remove((broker, name))
                log.info("collector recovered", broker=broker, collector=name)
