"""What one broker's settings say about a destination's name. Each name is matched once."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from amq_exporter.settings.destinations import (
    EXPECTATIONS,
    DestinationOptions,
    DestinationSettings,
    DestinationThresholds,
    Exemption,
)
from amq_exporter.settings.pattern import Pattern, shortest
from amq_exporter.settings.values import Patterns

# Names of deleted destinations that may stay, beyond one for each that exists.
_SPARE_NAMES = 1000
_CRITICAL = DestinationSettings.model_construct(match=(), critical=True)


@dataclass(frozen=True, eq=False)
class Matched:
    """Names that match the same patterns share one of these."""

    patterns: frozenset[Pattern]
    # Whether the name passes `include` and `exclude`.
    wanted: bool
    dlq: bool
    options: DestinationOptions
    # The thresholds of `options` that are set.
    thresholds: dict[str, float]
    # The labels that the user has set for its alerts, the runbook's link among them.
    labels: dict[str, str]
    # Whether a threshold says how much traffic or how many consumers it must have.
    has_expectations: bool
    # The entries that apply, the one that wins first.
    entries: Sequence[DestinationSettings]


class Matcher(dict[str, Matched]):
    """Gives a `Matched` for any name. Threads need no lock, as a race only repeats a match."""

    def __init__(
        self,
        entries: Sequence[DestinationSettings],
        include: Patterns,
        exclude: Patterns,
        dlq: Patterns,
    ) -> None:
        self.entries = [entry for entry in entries if entry.match]
        # The patterns whose silence would cost a page, or send it to the wrong people.
        self.watched = [p for e in self.entries if e.critical or e.owner for p in e.match]
        self.error_queues = {e.dead_letters_to for e in self.entries if e.dead_letters_to}
        self.has_expectations = any(e.thresholds.model_fields_set & EXPECTATIONS for e in entries)
        self._include, self._exclude, self._dlq = include, exclude, dlq
        self._entries_with: dict[Pattern, list[int]] = defaultdict(list)
        for index, entry in enumerate(self.entries):
            for pattern in entry.match:
                self._entries_with[pattern].append(index)
        self._patterns = {*self._entries_with, *include, *exclude, *dlq}
        self._by_text = _by_required_text(self._patterns)
        self._shared: dict[frozenset[Pattern], Matched] = {}
        self._of_subscribers: dict[tuple[Matched, ...], Matched] = {}
        self._included: dict[Matched, Matched] = {}
        self._present: set[str] = set()

    def __missing__(self, name: str) -> Matched:
        candidates = self._patterns
        # Looking for a text is many times as quick as a match, and rules out most patterns.
        if name.isascii():
            lower = name.lower()
            candidates = {p for text in self._by_text if text in lower for p in self._by_text[text]}
        patterns = frozenset(pattern for pattern in candidates if pattern.match(name))
        matched = self._shared.get(patterns) or self._combined(patterns, self._entries(patterns))
        self[name] = self._shared[patterns] = matched
        return matched

    def counts_consumers(self, name: str) -> bool:
        return self.has_expectations and bool(self[name].thresholds.get("min_consumers"))

    def count(self, names: set[str]) -> dict[str, int]:
        """How many of a broker's destinations each watched pattern matches."""
        self._present |= names
        counts = dict.fromkeys(self.watched, 0)
        for matched, number in Counter(self[name] for name in names).items():
            for pattern in matched.patterns:
                if pattern in counts and matched.wanted:
                    counts[pattern] += number
        return {pattern.text: number for pattern, number in counts.items()}

    def forget_absent(self) -> None:
        """Drops the names that were not counted since the last call, once they are many."""
        present, self._present = self._present, set()
        if present and len(self) > 2 * len(present) + _SPARE_NAMES:
            for name in set(self) - present:
                del self[name]
            self._shared, self._of_subscribers, self._included = {}, {}, {}

    def of_subscriber(self, topic: str, *own_names: str) -> Matched:
        """Its topic's settings, after those of the entries that match only the subscriber."""
        key = self[topic], *map(self.__getitem__, own_names)
        if not (found := self._of_subscribers.get(key)):
            of_topic, patterns = key[0].entries, frozenset().union(*(m.patterns for m in key))
            own = [e for e in self._entries(patterns) if not any(e is each for each in of_topic)]
            found = self._of_subscribers[key] = self._combined(patterns, [*own, *of_topic])
        return found

    def of_link(self, name: str) -> Matched:
        """A link may carry any destination's messages, so it is critical if any is."""
        entries = [*self[name].entries, *[_CRITICAL] * any(e.critical for e in self.entries)]
        return self._combined(self[name].patterns, entries)

    def include_with_topic(self, queue: str, topic: str) -> None:
        """A subscriber's queue is wanted if its topic is, unless it is excluded itself."""
        matched = self[queue]
        if not matched.wanted and self[topic].wanted and matched.patterns.isdisjoint(self._exclude):
            self[queue] = self._included.setdefault(matched, replace(matched, wanted=True))

    def _entries(self, patterns: frozenset[Pattern]) -> list[DestinationSettings]:
        indexes = {index for pattern in patterns for index in self._entries_with.get(pattern, ())}
        return [self.entries[index] for index in sorted(indexes)]

    def _combined(
        self, patterns: frozenset[Pattern], entries: list[DestinationSettings]
    ) -> Matched:
        options = _first_wins(entries)
        included = not self._include or not patterns.isdisjoint(self._include)
        thresholds = options.thresholds.model_dump(exclude_none=True)
        link = {"runbook_url": options.runbook_url} if options.runbook_url else {}
        return Matched(
            patterns,
            wanted=included and patterns.isdisjoint(self._exclude),
            dlq=not patterns.isdisjoint(self._dlq),
            options=options,
            thresholds=thresholds,
            labels=options.labels | link,
            has_expectations=any(map(thresholds.get, EXPECTATIONS)),
            entries=entries,
        )


def _first_wins(entries: list[DestinationSettings]) -> DestinationOptions:
    """For each key, each threshold and each label, the value of the first entry that sets it."""
    keys: dict[str, Any] = {}
    thresholds: dict[str, Any] = {}
    labels: dict[str, str] = {}
    for entry in reversed(entries):
        if not isinstance(entry, Exemption):
            keys |= {key: getattr(entry, key) for key in entry.model_fields_set - {"match"}}
            thresholds |= entry.thresholds.model_dump(exclude_none=True)
            labels |= entry.labels
    keys["labels"] = labels
    added = (entry.exempt or () for entry in entries if isinstance(entry, Exemption))
    keys["exempt"] = list(dict.fromkeys(keys.get("exempt", chain(*added))))
    keys["thresholds"] = DestinationThresholds.model_construct(**thresholds)
    return DestinationOptions.model_construct(**keys)


def _by_required_text(patterns: set[Pattern]) -> dict[str, list[Pattern]]:
    """Files each pattern under a text that it requires and that the fewest others do."""
    uses = Counter(text for p in patterns for texts in p.required_texts for text in texts)
    by_text = defaultdict(list)
    for pattern in patterns:
        ranked = sorted(pattern.required_texts, key=shortest, reverse=True)
        for text in min(ranked, key=lambda texts: max(map(uses.__getitem__, texts))):
            by_text[text].append(pattern)
    return by_text
