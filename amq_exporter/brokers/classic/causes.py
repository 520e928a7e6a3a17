"""Why a message was dead-lettered, in words that cannot quote the message."""

import re

_CLASS = r"((?:[a-z_]\w{0,40}\.){1,12}[A-Z][\w$]{0,80}(?:Exception|Error|Throwable))(?::|$)"
# Anchored, because all that follows a class's name is free text that may quote the message.
_EXHAUSTED = re.compile(
    r"java\.lang\.Throwable: (?:[A-Za-z ]+\[\d+\](?: to \S+)? exceeds|Exceeded(?: ra)?)"
    rf" redelivery policy limit:[^}}]*\}}(?:, cause:{_CLASS})?",
    re.ASCII,
)
_OWN_WORDS = {
    "java.lang.Throwable: Message Expired": "expired",
    "java.lang.Throwable: duplicate": "duplicate",
    "java.lang.Throwable: Suppressing duplicate": "duplicate",
}


def cause_of(recorded: str) -> str:
    """An exception's class or a fixed phrase, and never the recorded text."""
    if exhausted := _EXHAUSTED.match(recorded):
        return exhausted[1] or "redelivery limit reached"
    for start, phrase in _OWN_WORDS.items():
        if recorded.startswith(start):
            return phrase
    thrown = re.match(_CLASS, recorded, re.ASCII)
    return thrown[1] if thrown else "other"
