"""Prometheus exporter for Apache ActiveMQ."""

__version__ = "0.1.0"
