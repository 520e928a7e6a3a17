"""Serves /metrics, /probe, /sd and the status page over HTTP."""
