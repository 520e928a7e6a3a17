"""Arrivals and consumers of the destinations for which the user has said what to expect.

They are kept by name, so that a destination that vanishes is still known, as a silent one.
"""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from amq_exporter.history.broker import History, Pasts
from amq_exporter.settings.matcher import Matcher
from amq_exporter.snapshot import Consumer, Snapshot

# A rate is taken over a time in which its limit allows so many messages, so that chance seldom
# takes it across, and over no less than three scrapes at the usual interval.
_EXPECTED_MESSAGES, SHORTEST_WINDOW = 30, 90
# Batches that come further apart than this are no rate.
_LONGEST_GAP = 3600
# Between marks the rate is interpolated. More of them would be more exact, and take more memory.
_MARKS_IN_A_WINDOW = 6
# The usual rate is that of the last one to two such periods.
_USUAL_SECONDS = 3600
# A destination that has been gone for so long beyond its limit is taken to be retired.
_GONE_KEPT_SECONDS, _MOST_GONE_KEPT = 86400, 10_000


class _Mark(NamedTuple):
    time: float
    arrived: float


_NO_MARK = _Mark(0, 0)


@dataclass(slots=True)
class Traffic:
    name: str
    # When the exporter, the broker or the setting started.
    began: float
    read_at: float = 0
    present_at: float = 0
    # Whether the name has been a queue's, and whether a topic's.
    kinds: tuple[bool, bool] = (False, False)
    arrived_at: float | None = None
    marks: list[_Mark] = field(default_factory=list)
    latest: _Mark = _NO_MARK
    window: float = SHORTEST_WINDOW
    # The silence between batches, once two in a row have made up for theirs. A single one may
    # be an outage, after which a producer sends what it has kept.
    gap: float = 0
    last_gap: float = 0
    gap_at: float = 0
    # Messages a second, from the last time that the destination was within its limits.
    usual: float | None = None
    usual_since: list[_Mark] = field(default_factory=list)
    consumers: int | None = None
    too_few_since: float | None = None
    clients: dict[str, str] = field(default_factory=dict)
    # The client that left last, and when.
    left: tuple[str, float] | None = None

    @property
    def is_gone(self) -> bool:
        return self.present_at < self.read_at

    @property
    def silent_seconds(self) -> float:
        return self.read_at - (self.arrived_at or self.began)

    def rate(self, seconds: float) -> float | None:
        """None until the destination has been watched for so long."""
        start = self._at(self.read_at - seconds)
        return start and (self.latest.arrived - start.arrived) / seconds

    def _at(self, time: float) -> _Mark | None:
        """Between two marks, messages are taken to have come evenly."""
        place = bisect_right(self.marks, (time, self.latest.arrived))
        if not place:
            return None
        before, after = [*self.marks[place - 1 : place + 1], self.latest][:2]
        share = (time - before.time) / (after.time - before.time or 1)
        return _Mark(time, before.arrived + share * (after.arrived - before.arrived))

    def note_arrivals(self, now: float, number: int, limits: Mapping[str, float]) -> None:
        least = limits.get("min_enqueued_per_second")
        gap = now - (self.arrived_at or now)
        if least and SHORTEST_WINDOW < gap <= _LONGEST_GAP and 2 * number >= least * gap:
            if now - self.gap_at <= 3 * min(gap, self.last_gap):
                self.gap = gap
            self.last_gap, self.gap_at = gap, now
        elif number and now - self.gap_at > 3 * self.gap:
            self.gap = 0
        self.window = max(_EXPECTED_MESSAGES / least if least else 0, SHORTEST_WINDOW, 2 * self.gap)
        self.read_at, self.latest = now, _Mark(now, self.latest.arrived + number)
        self.arrived_at = now if number else self.arrived_at
        if not self.marks or now - self.marks[-1].time >= self.window / _MARKS_IN_A_WINDOW:
            self.marks.append(self.latest)
        while len(self.marks) > 1 and self.marks[1].time < now - 2 * self.window:
            del self.marks[0]
        rate = self.rate(self.window)
        is_low = rate is not None and rate < (least or 0)
        if is_low or self.silent_seconds > limits.get("max_silence_seconds", self.silent_seconds):
            self.usual_since = []
        elif number or not self.usual_since:
            self._learn()

    def _learn(self) -> None:
        """Leaves the last window out where it can, since a drop may have begun in it."""
        anchors, now = self.usual_since, self.read_at
        if not anchors or now - anchors[-1].time > _USUAL_SECONDS:
            anchors[:] = *anchors[-1:], self.latest
        start, end = anchors[0], self._at(now - self.window)
        if not end or end.time - start.time < self.window:
            end = None if self.usual and start.time > self.began else self.latest
        if end and end.arrived - start.arrived > 1:
            self.usual = (end.arrived - start.arrived) / (end.time - start.time)

    def note_consumers(
        self, number: int | None, least: float, listed: Sequence[Consumer] | None
    ) -> None:
        self.consumers = number
        if number is not None:
            self.too_few_since = self.too_few_since or self.read_at if number < least else None
        if listed is not None:
            before, self.clients = self.clients, {each.key: each.client for each in listed}
            if gone := before.keys() - self.clients.keys():
                self.left = min(before[key] for key in gone), self.read_at


class Expected(dict[str, Traffic]):
    def record(self, snapshot: Snapshot, history: History, matcher: Matcher) -> None:
        if not matcher.has_expectations:
            self.clear()
            return
        unwanted = set(snapshot.without_expectations)
        for name in {*self, *history.queues, *history.topics}:
            matched = matcher[name]
            if not (matched.has_expectations and matched.wanted) or name in unwanted:
                self.pop(name, None)
            elif traffic := self._note(name, history, matched.thresholds):
                listed = snapshot.counted_consumers
                kinds = history.queues, history.topics
                counts = [k[name].consumers for k in kinds if _was_read(k, name, history.now)]
                traffic.note_consumers(
                    None if None in counts else max(filter(None, counts), default=0),
                    matched.thresholds.get("min_consumers", 0),
                    None if listed is None else listed.get(name, ()),
                )
        gone = sorted((each.present_at, name) for name, each in self.items() if each.is_gone)
        for place, (present_at, name) in enumerate(reversed(gone)):
            kept = _GONE_KEPT_SECONDS + matcher[name].thresholds.get("max_silence_seconds", 0)
            if place >= _MOST_GONE_KEPT or present_at < history.now - kept:
                del self[name]

    def _note(self, name: str, history: History, limits: Mapping[str, float]) -> Traffic | None:
        """None if this scrape has neither read the destination nor shown that it is gone."""
        now, kinds, before = history.now, (history.queues, history.topics), self.get(name)
        read = [pasts[name] for pasts in kinds if _was_read(pasts, name, now)]
        had = [kind for kind, was in zip(kinds, before.kinds, strict=True) if was] if before else []
        is_known = all(_was_read(pasts, name, now) or _lacks(pasts, name, now) for pasts in had)
        if not (is_known and (read or had)):
            return None
        traffic, arrivals = before, max((past.new_arrivals for past in read), default=0)
        if not traffic or traffic.began < history.began:
            # Clients need time to come back to a broker that has restarted.
            traffic, arrivals = Traffic(name, now), 0
            if before:
                traffic.usual, traffic.present_at = before.usual, before.present_at
            self[name] = traffic
        is_queue, is_topic = (_was_read(pasts, name, now) for pasts in kinds)
        traffic.kinds = (is_queue, is_topic) if read or not before else before.kinds
        traffic.present_at = now if read else traffic.present_at
        traffic.note_arrivals(now, arrivals, limits)
        return traffic


def _was_read(pasts: Pasts, name: str, now: float) -> bool:
    past = pasts.get(name)
    return past is not None and past.counted_at == now and past.counts.arrived is not None


def _lacks(pasts: Pasts, name: str, now: float) -> bool:
    return pasts.whole_at == now and (name not in pasts or pasts[name].seen_at < now)
