"""Owns everything that one scenario starts."""

import itertools
import tempfile
from pathlib import Path

from tests.lab.artemis import Artemis, StockArtemis
from tests.lab.broker import SMALL_AND_QUICK
from tests.lab.classic import Classic
from tests.lab.clients import ClientHost
from tests.lab.exporter import STEPPED, Exporter
from tests.lab.jars import class_archives
from tests.lab.prometheus import Prometheus
from tests.lab.watch import Watch

RELEASES = {
    "classic-5.17": Classic,
    "classic-6.3": Classic,
    "artemis-2.40": StockArtemis,
    "artemis-2.57": Artemis,
}
# Only for the tests that name them, and only with --matrix or --release.
OLD_RELEASES = {"artemis-2.18": StockArtemis, "artemis-2.31": StockArtemis}
_KINDS = RELEASES | OLD_RELEASES
QUICK_RELEASES = ("classic-6.3", "artemis-2.57")


def _rehearse(release, class_options):
    with tempfile.TemporaryDirectory() as folder, Lab(Path(folder), release, class_options) as lab:
        broker = lab.broker()
        broker.dead_letter("orders")
        lab.exporter(broker).scrape()


class Lab:
    def __init__(self, folder, release=QUICK_RELEASES[0], class_options=None):
        self.folder = folder
        self.release = release
        self.flavor = _KINDS[release].flavor
        self._numbers = itertools.count()
        # A stock distribution has a class loader of its own, so only its clients gain.
        embedded = "artemis-2.57" if _KINDS[release] is StockArtemis else release
        self._class_options = class_options or class_archives(embedded, _rehearse)
        self._clients = ClientHost(self._class_options["Clients"])
        self._started = []

    def _subfolder(self, kind):
        return self.folder / f"{kind}-{next(self._numbers)}"

    def own(self, thing):
        """Have the lab call `thing.kill()` at the end."""
        self._started.append(thing)
        return thing

    def new_broker(self, release=None, **options):
        """A broker with ports, yet to be configured and started."""
        release = release or self.release
        folder = self._subfolder("broker")
        if release == self.release:
            options.setdefault("java_options", [*SMALL_AND_QUICK, self._class_options["Launcher"]])
        return self.own(_KINDS[release](release, folder, self._clients, **options))

    def broker(self, **xml):
        return self.new_broker().configure(**xml).start()

    def exporter(self, *brokers, flags=(), **options):
        """An exporter that is given each broker's host:port and the login, and nothing else."""
        urls = [f"--broker.url={broker.address}" for broker in brokers]
        if "AMQ_EXPORTER_CLOCK_RATE" not in options.get("env", ()):
            options.setdefault("command", STEPPED)
        return self.own(Exporter(self._subfolder("exporter"), *urls, *flags, **options))

    def prometheus(self, config, *flags):
        return self.own(Prometheus(self._subfolder("prometheus"), config, *flags))

    def watch(self, *exporters, history=3):
        """Start recording, with some quiet minutes before the incident."""
        watch = Watch(self.folder, *exporters)
        watch.minutes(history)
        watch.incident_starts()
        return watch

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._clients.stop()
        for thing in reversed(self._started):
            thing.kill()
