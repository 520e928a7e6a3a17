"""Builds the dashboards in grafana/dashboards. Run by `make generate`."""
