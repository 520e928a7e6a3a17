"""Which entry of the settings gave each of a destination's limits and options."""

from collections.abc import Iterator

from amq_exporter.settings import BrokerSettings
from amq_exporter.settings.destinations import (
    DestinationSettings,
    DestinationThresholds,
    Exemption,
)
from amq_exporter.settings.matcher import Matched
from amq_exporter.status.model import Setting
from amq_exporter.symptoms.case import DEFAULTS


def with_sources(matched: Matched, settings: BrokerSettings) -> list[Setting]:
    entries = list(matched.entries)

    def given(key: str, value: object, entry: DestinationSettings) -> Setting:
        # The keys `critical` and `exempt` stand for entries too, and each sets only itself.
        source = "destinations" if any(entry is each for each in settings.destinations) else key
        pattern = next((each.text for each in entry.match if each in matched.patterns), None)
        return Setting(key, value, source, pattern)

    found = []
    for key in DestinationThresholds.model_fields:
        if entry := next((e for e in entries if getattr(e.thresholds, key) is not None), None):
            found.append(given(key, getattr(entry.thresholds, key), entry))
        elif (value := getattr(settings.thresholds, key, None)) is not None:
            found.append(Setting(key, value, "thresholds"))
        elif key in DEFAULTS:
            found.append(Setting(key, DEFAULTS[key], "default"))
    for key, value, entry in _options(entries):
        found.append(given(key, value, entry))
    return sorted(found, key=lambda setting: setting.source == "default")


def _options(
    entries: list[DestinationSettings],
) -> Iterator[tuple[str, object, DestinationSettings]]:
    """The first entry that sets a key wins, and so it is for each key of a mapping."""
    taken: set[str] = set()
    for entry in entries:
        stated = entry.model_fields_set - {"match", "thresholds"}
        for key, value in entry.model_dump(mode="json", include=stated).items():
            parts = (
                {f"{key}.{k}": v for k, v in value.items()}
                if isinstance(value, dict)
                else {key: value}
            )
            yield from ((name, part, entry) for name, part in parts.items() if name not in taken)
            # The entries of the key `exempt` add up.
            taken.update(() if isinstance(entry, Exemption) else parts)
