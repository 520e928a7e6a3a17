"""The faster clock, as the stories and the demo use it."""

import pytest

from tests.diagnosis.commands import run
from tests.fake.brokers import FakeClassic
from tests.fake.server import FakeServer
from tests.lab.exporter import Exporter, faster


def test_ages_follow_it_and_its_rate_is_exported(tmp_path):
    broker = FakeClassic()
    broker.queue("orders", 1)
    server = FakeServer(broker)
    exporter = Exporter(tmp_path, f"--broker.url={server.address}", env=faster(100_000))
    try:
        age = "activemq_queue_oldest_message_age_seconds"
        metrics = exporter.wait_for(age, "orders", value=lambda seconds: seconds > 3600)
    finally:
        exporter.kill()
        server.kill()

    assert metrics.get("amq_exporter_clock_rate") == 100_000


@pytest.mark.parametrize("rate", ["0", "-1", "fast", "inf"])
def test_a_rate_that_is_none_is_refused(rate):
    done = run("--config.check", env=faster(rate))

    assert done.returncode
    assert done.stderr == "amq-exporter: AMQ_EXPORTER_CLOCK_RATE: must be a number above 0\n"
