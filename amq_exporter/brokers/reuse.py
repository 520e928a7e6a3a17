"""For a search whose answer hardly ever changes, on a broker where searching is dear."""

import time

_MOST_USES = 9
_MOST_SECONDS = 300


class Reuse:
    """Lets an answer stand in for the next few scrapes'."""

    _uses_left = 0
    _until = 0.0

    def begin(self) -> None:
        self._uses_left, self._until = _MOST_USES, time.monotonic() + _MOST_SECONDS

    def end(self) -> None:
        self._uses_left = 0

    def take(self) -> bool:
        """Whether it may be used once more."""
        self._uses_left = self._uses_left - 1 if time.monotonic() < self._until else -1
        return self._uses_left >= 0


class NoLinks(Reuse):
    """The answer that a broker has no links to others. Links that exist are read every time."""

    def note(self, holds: bool) -> None:
        if holds:
            self.begin()
        else:
            self.end()
