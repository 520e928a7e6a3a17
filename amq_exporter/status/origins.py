"""Which entry of the settings gave each of a destination's limits and options."""

from amq_exporter.settings import BrokerSettings
from amq_exporter.settings.destinations import (
    DestinationOptions,
    DestinationSettings,
    DestinationThresholds,
    Exemption,
)
from amq_exporter.status.model import Setting
from amq_exporter.symptoms.case import DEFAULTS


def settings_of(name: str, settings: BrokerSettings) -> list[Setting]:
    matched = settings.matcher[name]
    entries = [e for e in settings.matcher.entries if not matched.patterns.isdisjoint(e.match)]

    def given(key: str, value: object, entry: DestinationSettings) -> Setting:
        # The keys `critical` and `exempt` stand for entries too, and each sets only itself.
        source = "destinations" if any(entry is each for each in settings.destinations) else key
        pattern = next(pattern for pattern in entry.match if pattern in matched.patterns)
        return Setting(key, value, source, pattern.text)

    found = []
    for key in DestinationThresholds.model_fields:
        if entry := next((e for e in entries if getattr(e.thresholds, key) is not None), None):
            found.append(given(key, getattr(entry.thresholds, key), entry))
        elif (value := getattr(settings.thresholds, key)) is not None:
            found.append(Setting(key, value, "thresholds"))
        elif key in DEFAULTS:
            found.append(Setting(key, DEFAULTS[key], "default"))
    for key in DestinationOptions.model_fields:
        setting = [e for e in entries if key in e.model_fields_set and key != "thresholds"]
        # The first entry wins, except that those of the key `exempt` add up.
        for entry in setting if setting and isinstance(setting[0], Exemption) else setting[:1]:
            found.append(given(key, entry.model_dump(mode="json", include={key})[key], entry))
    return sorted(found, key=lambda setting: setting.source == "default")
