"""Prometheus exporter for Apache ActiveMQ."""

__version__ = "0.2.0"
