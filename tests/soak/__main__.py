import argparse
import sys
import tempfile
import time
from pathlib import Path

from tests.lab.lab import QUICK_RELEASES, RELEASES, Lab
from tests.soak.run import Soak


def main():
    parser = argparse.ArgumentParser(prog="make soak", description="Soak the exporter.")
    parser.add_argument("--release", choices=RELEASES, default=QUICK_RELEASES[0])
    parser.add_argument("--scrapes", type=int, default=5000, help="while the broker is up")
    parser.add_argument("--rounds", type=int, default=3, help="of kill, pause and restart")
    flags = parser.parse_args()
    if flags.rounds < 1 or flags.scrapes < 100 * flags.rounds:
        parser.error("give at least one round, and 100 scrapes for each")
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as folder, Lab(Path(folder), flags.release) as lab:
        soak = Soak(lab)
        tally = soak.run(flags.scrapes, flags.rounds)
        log_lines = len(soak.exporter.process.output().splitlines())
    early, late = tally.early_and_late()
    print(f"release          {flags.release}, {time.monotonic() - started:.0f} s")
    print(f"scrapes          {tally.scrapes}, {tally.while_down} while down or starting")
    print(f"failed requests  {len(tally.failed_requests)}")
    print(f"queues churned   {soak.churn.steps}")
    print(f"recoveries       {tally.recoveries}, {tally.values_compared} values compared")
    print(f"wrong values     {len(tally.wrong)}")
    print(f"memory           {early.memory_mb:.1f} MB, then {late.memory_mb:.1f} MB")
    print(f"  by tenths      {' '.join(f'{mb:.1f}' for mb in tally.memory_by_tenths())}")
    print(f"sockets          {early.sockets:g}, then {late.sockets:g}")
    print(f"tasks            {early.tasks:g}, then {late.tasks:g}")
    print(f"log lines        {log_lines}")
    problems = tally.problems()
    print("\n".join(f"FAILED: {problem}" for problem in problems[:20]) or "passed")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
