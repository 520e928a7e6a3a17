"""What the engine relies on in every collector."""

import copy

from msgspec import Struct, structs

from amq_exporter.brokers.collector import Subject
from amq_exporter.brokers.registry import COLLECTORS
from amq_exporter.scrape.runner import CollectorRunner
from tests.brokers.test_classic_collectors import SPILLED
from tests.fake.fixtures import both_flavors
from tests.reviewed import unreviewed


def test_names_are_unique_and_needs_can_be_met():
    for flavor in ("classic", "artemis"):
        first, *others = [each for each in COLLECTORS if each.flavor in (None, flavor)]
        assert len({each.name for each in (first, *others)}) == 1 + len(others)
        assert first.essential
        assert not any(each.essential for each in others)
    for place, collector in enumerate(COLLECTORS):
        for needed in collector.needs:
            assert needed in COLLECTORS[:place]
            assert needed.subject is Subject.BROKER


def facts(value, path=()):
    """Each value in a snapshot that is not its field's default, by where it stands."""
    if isinstance(value, Struct):
        for field in structs.fields(value):
            if getattr(value, field.name) != field.default:
                yield from facts(getattr(value, field.name), (*path, field.name))
    elif isinstance(value, list | dict):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from facts(part, (*path, key))
    else:
        yield path, value


def stage_everything(fake):
    if fake.flavor == "artemis":
        fake.queue("ticks", 400, "prices", "multicast", ConsumerCount=1, PersistentSize=9000)
        fake.address("prices", "multicast", Paging=True, NumberOfPages=2)
    else:
        fake.queue("ticks", 400, ConsumerCount=1, **SPILLED)
        fake.consumer("ticks")
        fake.operations["cursorSize"] = lambda _: 0
        fake.topic("prices")
        fake.durable("prices", "shop", "ticker")
        fake.connector("openwire", 1)


@both_flavors
async def test_no_collector_overwrites_anothers_result(flavor, fake, exporter, monkeypatch):
    stage_everything(fake)
    run, overwritten, ran = CollectorRunner.run, [], []

    async def watched(self, collector, context, snapshot):
        before = dict(facts(copy.deepcopy(snapshot)))
        await run(self, collector, context, snapshot)
        after = dict(facts(snapshot))
        overwritten.extend((collector.name, key) for key in before if after.get(key) != before[key])
        ran.append(collector.name)

    monkeypatch.setattr(CollectorRunner, "run", watched)
    metrics = await exporter.scrape()

    assert overwritten == []
    assert set(metrics.by("collector", "activemq_scrape_collector_duration_seconds")) == {
        "broker",
        *ran,
    }
    assert len(ran) > 9
    assert unreviewed(fake.requests, flavor) == set()
