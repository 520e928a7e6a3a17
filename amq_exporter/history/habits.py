"""What is usual for a queue. Nothing here learns from a time in which it was seen to be broken."""

from dataclasses import dataclass

from amq_exporter.history.readings import Readings

# A queue that was flowing is broken after so long without a departure. That leaves room for a
# deployment of three or four minutes, and for the page to arrive within seven.
STOP_SECONDS = 260
_PAUSE_SECONDS = 120
# A longer pause is too long for any queue, by the default limit on a message's age.
_LONGEST_USUAL_PAUSE = 900
# Messages that come further apart than this are no flow.
LONGEST_IDLE = 180
_SHORTEST_FLOW = 60
_SHORTEST_DRAIN = 300
_FEWEST_DEPARTURES = 5

# Redeliveries for each completion that are too many for a queue whose habits are not known.
_HIGH_SHARE = 0.8
# Longer than it takes to judge them, so that the start of an incident is never learned.
_LEARNING_LAG = 600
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
    # It stopped while it was steady, and has neither been steady nor empty since.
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
            # A job that stays for a while looks steady too, but it is away for longer than that.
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
        """Takes in the `seconds` that have just become old enough."""
        edge = readings.ago(_LEARNING_LAG)
        old, recent = edge.since(readings.ago(_LEARNING_LAG + seconds)), readings.latest.since(edge)
        most = self.high_share
        if all(getattr(part, column) <= most * part.acknowledged for part in (old, recent)):
            kept = (
                0.5 ** (seconds / _HALF_LIFE) if self.completions > 2 * _FEWEST_COMPLETIONS else 1
            )
            self.repeats = kept * self.repeats + getattr(old, column)
            self.completions = kept * self.completions + old.acknowledged
