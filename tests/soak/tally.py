"""What a soak has seen, and whether it passes."""

from dataclasses import dataclass, field
from statistics import median
from typing import NamedTuple

# The allocator's own drift. A leak of 1 kB a scrape is more than this.
MEMORY_SLACK_MB = 1
WARM_UP_SHARE = 0.2


class Footprint(NamedTuple):
    memory_mb: float
    sockets: int
    tasks: int


@dataclass
class Tally:
    scrapes: int = 0
    while_down: int = 0
    recoveries: int = 0
    values_compared: int = 0
    failed_requests: list[str] = field(default_factory=list)
    wrong: list[str] = field(default_factory=list)
    footprints: list[Footprint] = field(default_factory=list)

    def early_and_late(self):
        """The median footprint of the first and of the last quarter after warm-up."""
        warm = self.footprints[int(len(self.footprints) * WARM_UP_SHARE) :]
        quarter = max(len(warm) // 4, 1)
        return [
            Footprint(*map(median, zip(*part, strict=True)))
            for part in (warm[:quarter], warm[-quarter:])
        ]

    def memory_by_tenths(self):
        size = max(len(self.footprints) // 10, 1)
        parts = (self.footprints[start : start + size] for start in range(0, 10 * size, size))
        return [median(each.memory_mb for each in part) for part in parts if part]

    def problems(self):
        early, late = self.early_and_late()
        slack = Footprint(MEMORY_SLACK_MB, 0, 0)
        grown = [
            f"{name} grew from {before:g} to {after:g}"
            for name, before, after, allowed in zip(
                Footprint._fields, early, late, slack, strict=True
            )
            if after > before + allowed
        ]
        return [*self.failed_requests, *self.wrong, *grown]
