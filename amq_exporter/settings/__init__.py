"""Validated configuration from flags, variables and a YAML file."""

from amq_exporter.settings.errors import SettingsError
from amq_exporter.settings.load import load_settings
from amq_exporter.settings.model import BrokerSettings, Settings

__all__ = ["BrokerSettings", "Settings", "SettingsError", "load_settings"]
