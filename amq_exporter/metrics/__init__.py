"""Turns snapshots into Prometheus's exposition formats."""
