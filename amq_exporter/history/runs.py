"""Whether something that happens now and then, such as a dead letter, is still going on."""

from dataclasses import dataclass

# A run ends after a quiet time between these two. The shortest is longer than the widest spacing
# of scrapes that the rules allow, and the longest is the window of ActiveMQDLQGrowing.
_SHORTEST_QUIET = 80
LONGEST_QUIET = 600
# Each second that a run lasts shows its pace, and takes this many off the quiet time.
_LESS_QUIET_PER_SECOND = 5
# A long gap between two events is remembered for somewhat longer than the longest quiet time.
_GAP_KEPT_SECONDS = 900


@dataclass(slots=True)
class Run:
    """A series of events. It ends after a quiet time that is long for its own pace."""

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
        while_young = LONGEST_QUIET - _LESS_QUIET_PER_SECOND * (self.last_at - self.since)
        allowed = min(max(_SHORTEST_QUIET + 3 * self.gap, while_young), LONGEST_QUIET)
        return self.looked_at - self.last_at <= allowed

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
                self.gap, self.gap_at = quiet if quiet <= LONGEST_QUIET else 0, now
            self.last_at, self.count = now, self.count + events
        self.looked_at, self.unread_seconds = now, 0
