"""A proxy that spoils one scrape in five, in turn as a whole and in one collector."""

from tests.faults.proxy import Proxy

_FAULTS = ("brokerName=*", "DispatchedQueueSize", "listConsumers")


class FlakyProxy(Proxy):
    def __init__(self, broker):
        super().__init__(broker)
        self._scrapes = 0
        self.fault = self._sometimes

    def _sometimes(self, exchange):
        self.requests.clear()
        self._scrapes += exchange.asks_for("brokerName=*")
        faults = _FAULTS[:1] if self._scrapes % 10 else _FAULTS[1:]
        if self._scrapes % 5 == 0 and any(map(exchange.asks_for, faults)):
            exchange.reply(503)
        else:
            exchange.forward()
