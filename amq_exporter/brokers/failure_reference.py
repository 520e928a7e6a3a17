"""Rewrites the table of reasons in docs/failures.md. Run by `make generate`."""

import re
import sys
from pathlib import Path

from amq_exporter.brokers.failures import REASONS

_HEAD = """\
<!-- This table is written by `make generate` from amq_exporter/brokers/failures.py. -->

| `reason` | What happened | Fix |
|---|---|---|
"""


def with_current_table(page: str) -> str:
    before, head, rest = page.partition(_HEAD)
    if not head:
        raise ValueError(f"the page lacks these lines:\n{_HEAD}")
    rows = (f"| `{name}` | {each.meaning} | {each.fix} |\n" for name, each in REASONS.items())
    return before + head + "".join(rows) + re.sub(r"\A(\|.*\n)*", "", rest)


if __name__ == "__main__":
    file = Path(sys.argv[1])
    file.write_text(with_current_table(file.read_text(encoding="utf-8")), encoding="utf-8")
