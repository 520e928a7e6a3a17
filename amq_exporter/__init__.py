"""Prometheus exporter for Apache ActiveMQ."""

from amq_exporter import released

__version__ = "0.2.0"

released.install()
