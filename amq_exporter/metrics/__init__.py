"""From snapshots to Prometheus's exposition formats."""
