"""The exporter, on a clock that a test can move on. Until the test does, it is the real one.

Each line of the file `steps` in its folder has a moment, and how far ahead the clock is from then.
"""

import bisect
import runpy
from pathlib import Path

from amq_exporter import clock

STEPS = Path("steps")
_size, _steps = 0, [(0.0, 0.0)]


def at(moment):
    global _size, _steps
    if (size := STEPS.stat().st_size) != _size:
        lines = STEPS.read_text().splitlines()
        _size, _steps = size, [(0.0, 0.0), *(tuple(map(float, line.split())) for line in lines)]
    return moment + _steps[max(bisect.bisect(_steps, (moment,)) - 1, 0)][1]


if __name__ == "__main__":
    STEPS.touch()
    clock.at = at
    runpy.run_module("amq_exporter", run_name="__main__")
