"""What is usual for a queue, learned only from the times in which it was not seen to be broken."""

from dataclasses import dataclass

from amq_exporter.history.readings import Readings

# A queue that was flowing is broken after so long without a departure. That leaves room for a
# deployment of three or four minutes, and for the page to arrive within seven.
STOP_SECONDS = 260
# A shorter halt is taken for a slow message or a consumer's restart, and not for a pause.
_PAUSE_SECONDS = 120
# The default of max_age_seconds: a longer pause is a fault, and is never learned as usual.
_LONGEST_USUAL_PAUSE = 900
# Messages that are further apart are not a steady flow. This must be below STOP_SECONDS.
LONGEST_IDLE = 180
# What it takes to count as steady: longer for a drain, which may be a batch job's. Lower values
# page sooner for a new queue, and mistake more batch jobs for steady consumers.
_SHORTEST_FLOW = 60
_SHORTEST_DRAIN = 300
_FEWEST_DEPARTURES = 5

# Redeliveries per completion that are too many for any new queue: just under one for each.
_HIGH_SHARE = 0.8
# Redeliveries are judged over at most 10 minutes, so the start of an incident is never learned.
_LEARNING_LAG = 600
# More completions and a longer half-life give a steadier usual share, which adapts more slowly.
_FEWEST_COMPLETIONS = 50
_HALF_LIFE = 3600


@dataclass(slots=True)
class Flow:
    """The time since the queue's last pause, in which messages have kept leaving."""

    first_at: float = 0
    last_at: float = 0
    arrivals: float = 0
    departures: float = 0
    usual_pause: float = 0
    # When the last pause ended.
    resumed_at: float | None = None
    # The flow stopped while steady, and the queue has been neither steady nor empty since.
    is_interrupted: bool = False

    @property
    def is_steady(self) -> bool:
        """False for a job that comes by now and then to empty the queue."""
        shortest = _SHORTEST_FLOW if self._keeps_pace else _SHORTEST_DRAIN
        lasting = self.last_at - self.first_at >= max(shortest, self.usual_pause)
        return lasting and self.departures >= _FEWEST_DEPARTURES

    @property
    def _keeps_pace(self) -> bool:
        return 2 * self.arrivals >= self.departures

    def note_departures(
        self, now: float, arrived: float, left: float, pause: float, empty: bool
    ) -> None:
        """`pause` is for how long messages had been seen to wait with none leaving."""
        if pause >= _PAUSE_SECONDS:
            has_stopped = self.is_steady and pause > STOP_SECONDS
            # A batch job looks steady too while it runs, but it pauses for longer than it runs.
            was_flowing = has_stopped and self.last_at - self.first_at >= pause
            self.usual_pause = 0 if was_flowing or pause > _LONGEST_USUAL_PAUSE else pause
            self.departures, self.resumed_at = 0, now
            self.is_interrupted |= has_stopped
        elif now - self.last_at > LONGEST_IDLE + pause:
            self.departures = 0
        if not self.departures:
            self.first_at, self.arrivals = now, 0
        self.last_at = now
        self.arrivals += arrived
        self.departures += left
        self.is_interrupted &= not (empty or self.is_steady)
        if empty and not self._keeps_pace:
            self.departures = 0


@dataclass(slots=True)
class UsualRetries:
    """Sums of redeliveries and completions, in which the older ones count for less."""

    repeats: float = 0
    completions: float = 0

    @property
    def share(self) -> float:
        return max(self.repeats / (self.completions or 1), 0)

    @property
    def high_share(self) -> float:
        """How many redeliveries for each completion are well above the usual."""
        if self.completions < _FEWEST_COMPLETIONS:
            return _HIGH_SHARE
        return 0.1 + 2 * min(self.share, _HIGH_SHARE)

    def learn(self, readings: Readings, seconds: float, column: str) -> None:
        """Adds the `seconds` of readings that have just become older than the learning lag."""
        edge = readings.ago(_LEARNING_LAG)
        old, recent = edge.since(readings.ago(_LEARNING_LAG + seconds)), readings.latest.since(edge)
        most = self.high_share
        if all(getattr(part, column) <= most * part.acknowledged for part in (old, recent)):
            kept = (
                0.5 ** (seconds / _HALF_LIFE) if self.completions > 2 * _FEWEST_COMPLETIONS else 1
            )
            self.repeats = kept * self.repeats + getattr(old, column)
            self.completions = kept * self.completions + old.acknowledged
