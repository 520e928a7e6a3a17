"""The time by which the exporter remembers and judges. Network deadlines do not use it."""

import math
import os
import time

VARIABLE = "AMQ_EXPORTER_CLOCK_RATE"


def _rate() -> float:
    try:
        rate = float(os.environ.get(VARIABLE) or 1)
    except ValueError:
        rate = math.nan
    if not 0 < rate < math.inf:
        raise SystemExit(f"amq-exporter: {VARIABLE}: must be a number above 0")
    return rate


# How many seconds each real one counts for. Only tests and the demo change it.
RATE = _rate()


def at(moment: float) -> float:
    """Converts a reading of the monotonic clock to this clock."""
    return moment * RATE


def now() -> float:
    return at(time.monotonic())


def age(real_seconds: float) -> float:
    """Converts an age that a broker has measured, up to the present, to this clock."""
    moment = time.monotonic()
    return round(at(moment) - at(moment - real_seconds), 3)
