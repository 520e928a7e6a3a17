import argparse
import contextlib
import tempfile
from pathlib import Path

from tests.bench import fleet, plugin, queues
from tests.lab.lab import RELEASES, Lab


def print_row(cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def print_heading(columns):
    print()
    print_row(columns)
    print_row(["---"] * len(columns))


@contextlib.contextmanager
def new_lab(release):
    with (
        tempfile.TemporaryDirectory(prefix="amq-bench-") as folder,
        Lab(Path(folder), release) as lab,
    ):
        yield lab


def main():
    classic = [name for name in RELEASES if name.startswith("classic")]
    parser = argparse.ArgumentParser(prog="make bench BENCH_ARGS=")
    parser.add_argument("--release", choices=classic, default=classic[0])
    parser.add_argument("--queues", type=int, nargs="*", default=[100, 1000, 10_000, 25_000])
    parser.add_argument("--brokers", type=int, nargs="*", default=[1, 30, 200])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--plugin", type=int, default=10, help="pairs of brokers to compare")
    options = parser.parse_args()

    print(options.release)
    if options.queues:
        print_heading(queues.COLUMNS)
    for size in options.queues:
        with new_lab(options.release) as lab:
            for row in queues.QueueBench(lab, size, options.rounds).rows():
                print_row(row)
    if options.brokers:
        print_heading(fleet.COLUMNS)
        with new_lab(options.release) as lab:
            for row in fleet.rows(lab, options.brokers, options.rounds):
                print_row(row)
    if options.plugin:
        print_heading(plugin.COLUMNS)
        for row in plugin.rows(lambda: new_lab(options.release), options.plugin):
            print_row(row)


main()
