"""Validated configuration. `cli.load` fills it from flags, variables and a YAML file."""

from amq_exporter.settings.errors import SettingsError
from amq_exporter.settings.model import BrokerSettings, Settings

__all__ = ["BrokerSettings", "Settings", "SettingsError"]
