"""What lean mode leaves of a queue, against the fake."""

import pytest

from amq_exporter.history.idleness import ACTIVE_SECONDS, Idleness
from amq_exporter.metrics.lean import thinned
from amq_exporter.metrics.render import render
from amq_exporter.snapshot import Address, Broker, Period, Queue, Snapshot, Usage
from tests.fake.fixtures import both_flavors
from tests.lab.exporter import Metrics


def series(snapshot, name="orders"):
    samples = Metrics(b"".join(render([snapshot])).decode()).samples
    return {
        (sample.name, *sample.labels.values()): sample.value
        for sample in samples
        if sample.labels.get("destination") == name
    }


@pytest.mark.parametrize(
    ("flavor", "plugin"), [("classic", False), ("classic", True), ("artemis", False)]
)
async def test_an_idle_queue_has_eight_true_series_and_all_once_it_wakes(
    flavor, fake, server, reader, plugin
):
    if plugin:
        report = {"Destinations": "queue=orders&redelivered=7&completed=9\n", "Errors": 0}
        fake.add(f"{fake.mbean},service=AmqExporter", report)
    bean, exporter = fake.queue("orders"), reader(server.address, lean=True)
    await exporter.scrape()
    whole, lean = series(exporter.snapshot), series(thinned(exporter.snapshot))

    assert len(lean) == 8 < len(whole)
    assert lean.items() <= whole.items()

    bean["EnqueueCount" if flavor == "classic" else "MessagesAdded"] += 1
    await exporter.scrape()

    assert series(thinned(exporter.snapshot)).keys() == whole.keys()


@both_flavors
async def test_it_is_off_by_default(flavor, fake, server, reader):
    fake.queue("orders")
    exporter = reader(server.address)
    await exporter.scrape()

    assert len(series(thinned(exporter.snapshot))) > 8


def holding(*queues, **parts):
    return Snapshot("b", 0, queues=list(queues), queues_read=Period(0, 0), **parts)


def is_idle(idleness, now, **figures):
    queue = Queue("orders", **{"messages": 0, **figures})
    return idleness.idle_queues(holding(queue), now) == ["orders"]


def test_a_queue_is_idle_again_some_time_after_its_last_change():
    idleness = Idleness()

    assert is_idle(idleness, 0, enqueued=1)
    assert not is_idle(idleness, 30, enqueued=2)
    assert not is_idle(idleness, 29 + ACTIVE_SECONDS, enqueued=2)
    assert is_idle(idleness, 30 + ACTIVE_SECONDS, enqueued=2)


def test_a_failed_read_wakes_nothing_and_hides_no_change():
    idleness = Idleness()

    assert is_idle(idleness, 0, dead_lettered=0)
    assert is_idle(idleness, 30, dead_lettered=None)
    assert idleness.idle_queues(Snapshot("b", 0), 60) == []
    assert not is_idle(idleness, 90, dead_lettered=1)


@pytest.mark.parametrize(
    "figures",
    [{"messages": None}, {"blocked_producers": 1}, {"replaced": 0}, {"lost": {"failed": 1}}],
    ids=str,
)
def test_what_keeps_a_queue_awake(figures):
    idleness = Idleness()
    assert not any(is_idle(idleness, now, **figures) for now in (0, 2 * ACTIVE_SECONDS))


@pytest.mark.parametrize(("temp", "idle"), [(0.99, ["fed", "unfed"]), (1, ["unfed"])])
def test_a_queue_with_producers_stays_awake_while_the_temp_store_is_full(temp, idle):
    queues = Queue("fed", messages=0, producers=1), Queue("unfed", messages=0, producers=0)
    snapshot = holding(*queues, broker=Broker("classic", "b", temp=Usage(temp)))

    assert Idleness().idle_queues(snapshot, 0) == idle


@pytest.mark.parametrize("figures", [{"dead_lettered": 1}, {"dlq": True, "enqueued": 1}], ids=str)
def test_failures_from_before_the_exporter_started_may_be_recent(figures):
    idleness = Idleness()
    assert [is_idle(idleness, now, **figures) for now in (0, ACTIVE_SECONDS)] == [False, True]


def test_an_address_goes_only_with_all_its_queues_and_with_nothing_to_tell():
    names = "idle", "shared", "unrouted", "unknown", "full"
    queues = [*(Queue(name, address=name) for name in names), Queue("busy", address="shared")]
    addresses = [
        *(Address(name, unrouted=0) for name in ("idle", "shared", "queueless")),
        Address("unrouted", unrouted=1),
        Address("unknown"),
        Address("full", unrouted=0, full_policy="drop"),
    ]
    snapshot = thinned(holding(*queues, addresses=addresses, idle_queues=list(names)))

    assert [each.name for each in snapshot.addresses] == [each.name for each in addresses[1:]]
