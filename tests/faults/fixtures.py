"""One real broker for many tests, and the exporter's reader without a process around it."""

import asyncio
import contextlib

import pytest
import structlog

from amq_exporter.metrics.named import render_named
from amq_exporter.metrics.render import render
from amq_exporter.scrape.endpoint import Endpoint
from amq_exporter.settings import BrokerSettings
from tests.faults.proxy import Proxy
from tests.lab.broker import PASSWORD, USER
from tests.lab.exporter import Exporter, Metrics
from tests.lab.lab import Lab

DEPTHS = {"orders": 3, "invoices": 5}


@pytest.fixture(scope="package")
def broker(tmp_path_factory):
    """Tests put their own proxy in front of it, and leave it as it is."""
    with Lab(tmp_path_factory.mktemp("lab"), "classic-6.3") as lab:
        broker = lab.broker()
        for name, depth in DEPTHS.items():
            broker.send(name, depth)
        yield broker


@pytest.fixture
def own():
    """Has the `kill` method of what it is given called at the end of the test."""
    with contextlib.ExitStack() as stack:

        def keep(thing):
            stack.callback(thing.kill)
            return thing

        yield keep


@pytest.fixture
def proxy(broker, own):
    return own(Proxy(broker))


@pytest.fixture
def start(tmp_path, own):
    """Starts the exporter's process."""
    return lambda *flags, **options: own(Exporter(tmp_path / "exporter", *flags, **options))


@pytest.fixture
def logs():
    before = structlog.get_config()
    structlog.reset_defaults()
    with structlog.testing.capture_logs() as entries:
        yield entries
    structlog.configure(**before)


class Reader:
    def __init__(self, **settings):
        login = {} if "password_file" in settings else {"password": PASSWORD}
        settings = BrokerSettings.model_validate({"username": USER, **login, **settings})
        self.source = Endpoint(settings, asyncio.Semaphore(8))

    async def scrape(self, seconds=30):
        (self.snapshot,) = await self.source.read(seconds)
        return Metrics(
            b"".join([*render([self.snapshot]), *render_named([self.snapshot])]).decode()
        )


@pytest.fixture
async def reader():
    made = []

    def make(url, **settings):
        made.append(Reader(url=url, **settings))
        return made[-1]

    yield make
    for each in made:
        await each.source.close()


def reason(metrics, **labels):
    """Why the broker is down, or None if it is up."""
    reasons = list(metrics.by("reason", "activemq_scrape_error", **labels))
    assert metrics.get("activemq_up", **labels) == (0 if reasons else 1)
    return reasons[0] if reasons else None


def depths(metrics, **labels):
    return metrics.by("destination", "activemq_queue_messages", **labels)


def failed_collectors(metrics):
    results = metrics.by("collector", "activemq_scrape_collector_success")
    return {name for name, success in results.items() if not success}
