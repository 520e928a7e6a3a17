"""Reuses the answer of a search that is costly on a large broker and hardly ever changes."""

import time

# The search runs at every tenth 30 s scrape, so a change is seen up to 5 minutes late.
_MOST_USES = 9
_MOST_SECONDS = 300


class Reuse:
    _uses_left = 0
    _until = 0.0

    def begin(self) -> None:
        self._uses_left, self._until = _MOST_USES, time.monotonic() + _MOST_SECONDS

    def end(self) -> None:
        self._uses_left = 0

    def take(self) -> bool:
        """Whether the answer may be used once more."""
        self._uses_left = self._uses_left - 1 if time.monotonic() < self._until else -1
        return self._uses_left >= 0


class NoLinks(Reuse):
    """Reuses the answer that a broker has no links, unless it has ever had one."""

    # The accepting end of a link shows nothing while the link is down.
    _has_had_one = False

    def note(self, holds: bool) -> None:
        self._has_had_one |= not holds
        if self._has_had_one:
            self.end()
        else:
            self.begin()
