"""The exporter's metrics about itself."""

import asyncio
import platform
from collections.abc import Callable, Iterator

from prometheus_client import CollectorRegistry, Gauge, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from amq_exporter import __version__, clock
from amq_exporter.jolokia.client import Traffic


class OwnMetrics:
    def __init__(self, traffic: Callable[[], dict[str, Traffic]]) -> None:
        self._traffic = traffic
        self.registry = CollectorRegistry()
        self._gauge("build_info", "The exporter's version.", "version", "python_version").labels(
            __version__, platform.python_version()
        ).set(1)
        self._reload_ok = self._gauge(
            "config_last_reload_successful", "0 when the last reload was refused."
        )
        self._reload_time = self._gauge(
            "config_last_reload_success_timestamp_seconds", "When the configuration was loaded."
        )
        if clock.RATE != 1:
            self._gauge("clock_rate", "How many seconds each real one counts for.").set(clock.RATE)
        self.reloaded(True)
        self.registry.register(self)
        ProcessCollector(namespace="amq_exporter", registry=self.registry)

    def _gauge(self, name: str, text: str, *labels: str) -> Gauge:
        return Gauge(f"amq_exporter_{name}", text, labels, registry=self.registry)

    def reloaded(self, successful: bool) -> None:
        self._reload_ok.set(successful)
        if successful:
            self._reload_time.set_to_current_time()

    def collect(self) -> Iterator[Metric]:
        requests = CounterMetricFamily(
            "amq_exporter_broker_requests", "HTTP requests sent to a broker.", labels=["broker"]
        )
        received = CounterMetricFamily(
            "amq_exporter_broker_reply_bytes", "Bytes received from a broker.", labels=["broker"]
        )
        in_flight = GaugeMetricFamily(
            "amq_exporter_broker_requests_in_flight",
            "Requests that a broker has yet to answer.",
            labels=["broker"],
        )
        for broker, traffic in self._traffic().items():
            requests.add_metric([broker], traffic.requests)
            received.add_metric([broker], traffic.reply_bytes)
            in_flight.add_metric([broker], traffic.in_flight)
        yield from (requests, received, in_flight)
        yield GaugeMetricFamily("amq_exporter_tasks", "Running tasks.", len(asyncio.all_tasks()))
