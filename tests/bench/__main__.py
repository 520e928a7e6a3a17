"""`make bench`. docs/performance.md has the method and the figures."""

import argparse
import contextlib
import tempfile
from functools import partial
from itertools import product
from pathlib import Path

from tests.bench import fleet, plugin, prometheus, queues, scale
from tests.lab.lab import RELEASES, Lab


def print_row(cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def print_table(columns, rows):
    for number, row in enumerate(rows):
        if number == 0:
            print()
            print_row(columns)
            print_row(["---"] * len(columns))
        print_row(row)


@contextlib.contextmanager
def new_lab(release):
    with (
        tempfile.TemporaryDirectory(prefix="amq-bench-") as folder,
        Lab(Path(folder), release) as lab,
    ):
        yield lab


def queue_rows(options):
    for release, sizes, with_plugin in (
        (options.release, options.queues, False),
        (options.release, options.plugin_queues, True),
        (options.artemis, options.artemis_queues, False),
        (options.artemis, options.artemis_plugin_queues, True),
    ):
        for size, case in product(sizes, options.cases):
            with new_lab(release) as lab:
                yield queues.QueueBench(lab, size, options.rounds, with_plugin).row(case)


def fleet_rows(options):
    for release, sizes in (
        (options.release, options.brokers),
        (options.artemis, options.brokers[:1]),
    ):
        if sizes:
            with new_lab(release) as lab:
                yield from fleet.rows(lab, sizes, options.rounds)


def plugin_rows(options):
    for release, pairs in (
        (options.release, options.plugin),
        (options.artemis, options.artemis_plugin),
    ):
        if pairs:
            yield from plugin.rows(partial(new_lab, release), pairs)


def parse_arguments():
    classic = [name for name in RELEASES if name.startswith("classic")]
    artemis = [name for name in RELEASES if name.startswith("artemis")]
    parser = argparse.ArgumentParser(prog="make bench BENCH_ARGS=")
    parser.add_argument("--release", choices=classic, default=classic[0])
    parser.add_argument("--artemis", choices=artemis, default=artemis[-1])
    for flag, default, meaning in (
        ("--queues", [100, 10_000], "on Classic"),
        ("--plugin-queues", [10_000], "on Classic with the plugin"),
        ("--artemis-queues", [5000], "on Artemis"),
        ("--artemis-plugin-queues", [5000], "on Artemis with the plugin"),
        ("--brokers", [1, 30, 500], "in a distant fleet"),
        ("--scale", [10_000, 100_000], "of queues on Classic, to compare with each other"),
    ):
        help_text = f"numbers {meaning}; none skips that part"
        parser.add_argument(flag, type=int, nargs="*", default=default, help=help_text)
    parser.add_argument("--cases", nargs="+", choices=queues.CASES, default=[*queues.CASES])
    parser.add_argument(
        "--prometheus", type=int, default=10_000, help="queues in Prometheus; 0 skips that part"
    )
    # Some searches are made at every tenth scrape.
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--plugin", type=int, default=10, help="pairs of Classic brokers")
    parser.add_argument("--artemis-plugin", type=int, default=10, help="pairs of Artemis brokers")
    return parser.parse_args()


def main():
    options = parse_arguments()
    print_table(queues.COLUMNS, queue_rows(options))
    print_table(scale.COLUMNS, scale.rows(partial(new_lab, options.release), options.scale))
    print_table(fleet.COLUMNS, fleet_rows(options))
    if options.prometheus:
        with tempfile.TemporaryDirectory(prefix="amq-bench-") as folder:
            print_table(prometheus.COLUMNS, prometheus.rows(Path(folder), options.prometheus))
    print_table(plugin.COLUMNS, plugin_rows(options))


main()
