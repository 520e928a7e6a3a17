"""Whether something that happens now and then, such as a dead letter, is still going on."""

from dataclasses import dataclass

# Longer than the widest spacing of scrapes that the rules allow.
_SHORTEST_PATIENCE = 80
LONGEST_PATIENCE = 600
# Each second that a run lasts shows its pace, and takes this many off the patience.
_PATIENCE_PER_SECOND = 5
_GAP_KEPT_SECONDS = 900


@dataclass(slots=True)
class Run:
    """It ends after a quiet time that is long by its own pace: ten minutes for a single event."""

    since: float
    last_at: float
    # When its counter could last be read. A time in which it could not be read is not quiet.
    looked_at: float
    count: float = 0
    unread_seconds: float = 0
    # The longest quiet time of late that another event has followed.
    gap: float = 0
    gap_at: float = 0

    @property
    def is_on(self) -> bool:
        while_young = LONGEST_PATIENCE - _PATIENCE_PER_SECOND * (self.last_at - self.since)
        patience = min(max(_SHORTEST_PATIENCE + 3 * self.gap, while_young), LONGEST_PATIENCE)
        return self.looked_at - self.last_at <= patience

    def skip_to(self, now: float) -> None:
        """Nothing is counted across a restart, so that time is neither quiet nor part of it."""
        away = now - self.looked_at
        self.since, self.last_at, self.looked_at = self.since + away, self.last_at + away, now

    def note(self, events: float, now: float) -> None:
        if events:
            quiet = self.looked_at - self.last_at
            if not self.is_on:
                self.since, self.count = now, 0
            if quiet >= self.gap or now - self.gap_at > _GAP_KEPT_SECONDS:
                self.gap, self.gap_at = quiet if quiet <= LONGEST_PATIENCE else 0, now
            self.last_at, self.count = now, self.count + events
        self.looked_at, self.unread_seconds = now, 0
