"""The plugin's redeliveries, completions and dead letters are the clients' own."""

from contextlib import suppress

import pytest

from tests.lab.classic import COUNTERS
from tests.lab.clients import ClientHost
from tests.lab.processes import wait_until
from tests.plugin.cases import CASES, RETRY_PLUGIN, SENT

pytestmark = [pytest.mark.brokers("classic"), pytest.mark.heavy]

# What the plugin counts where it cannot know better. docs/plugin.md explains each.
INEXACT = {"dies_with_prefetch": 4 * SENT}
INEXACT_ON_OLD_CLIENTS = {"one_recover": 0, "listener_throws_once": 0}


def by_clients(broker, version):
    """For each case's queue: redelivered, completed, dead-lettered and lost."""
    results = {}
    for name, stage in CASES.items():
        broker.send(f"{name}.{version}", SENT)
        results[name] = stage(broker, f"{name}.{version}")
    inexact = INEXACT | (INEXACT_ON_OLD_CLIENTS if version == "5" else {})
    figures = {}
    for name, result in results.items():
        counts = result() if callable(result) else result
        redelivered = sum(each["received"] for each in counts) - SENT
        completed = sum(each["completed"] for each in counts)
        assert inexact.get(name) != redelivered, f"{name} is exact"
        figures[f"{name}.{version}"] = (
            inexact.get(name, redelivered),
            completed,
            SENT - completed,
            0,
        )
    return figures


def by_plugin(metrics, queues):
    return {
        queue: (
            metrics.get("activemq_queue_redelivered_total", queue),
            metrics.get("activemq_queue_acknowledged_total", queue),
            metrics.get("activemq_queue_dead_lettered_total", queue),
            sum(metrics.by("reason", "activemq_queue_lost_total", destination=queue).values()),
        )
        for queue in queues
    }


@pytest.mark.every_release
def test_every_kind_of_redelivery_counts_once(lab, release):
    order = (COUNTERS, RETRY_PLUGIN) if release == "classic-5.17" else (RETRY_PLUGIN, COUNTERS)
    broker = lab.broker(
        plugins=f"<plugins>{''.join(order)}</plugins>",
        attributes='schedulerSupport="true" advisorySupport="false"',
    )
    exporter = lab.exporter(broker)
    from_new_clients = broker.reached_from(lab.own(ClientHost(profile="jakarta-clients")))

    expected = by_clients(broker, "5") | by_clients(from_new_clients, "6")
    # A client counts a message before the broker has its acknowledgement.
    with suppress(TimeoutError):
        wait_until(lambda: by_plugin(exporter.scrape(), expected) == expected, "the last acks", 20)

    metrics = exporter.scrape()
    assert by_plugin(metrics, expected) == expected
    assert expected["reconnects_for_each.6"][0] == 0 < expected["rollback_loop.6"][0]
    targets = metrics.by("destination", "activemq_queue_dead_letter_target_total", dlq=broker.dlq)
    assert targets == {queue: dead for queue, (_, _, dead, _) in expected.items() if dead}
    assert metrics.get("activemq_plugin_errors_total") == 0
