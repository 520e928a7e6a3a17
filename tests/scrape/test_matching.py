"""A name is matched once, away from the event loop, and patterns that match nothing show."""

import asyncio
import threading
from collections import Counter

import pytest

from amq_exporter.settings.pattern import Pattern
from tests.diagnosis.commands import run
from tests.fake.fixtures import both_flavors
from tests.status.snapshots import surveyed

TEAMS = [{"match": rf"team{n}\..*", "owner": f"team{n}", "critical": n == 7} for n in range(50)]


@pytest.fixture
def tries(monkeypatch):
    """The pattern, the name and the thread of each match."""
    made, match = [], Pattern.match

    def watched(pattern, name):
        made.append((pattern.text, name, threading.current_thread()))
        return match(pattern, name)

    monkeypatch.setattr(Pattern, "match", watched)
    return made


@both_flavors
async def test_a_name_is_matched_once_and_never_on_the_event_loop(
    flavor, fake, server, reader, tries
):
    for number in range(300):
        fake.queue(f"team{number % 50}.q{number}", number % 2)
    filters = {"include": ".*", "exclude": r".*\.q1", "max_destinations": 250}
    exporter = reader(server.address, destinations=TEAMS, exempt={"all": r".*\.q7"}, **filters)

    for _ in range(3):
        metrics = await exporter.scrape()

    assert metrics.get("activemq_destination_owner", "team7.q57", owner="team7") == 1
    assert max(Counter(tries).values()) == 1
    assert 300 < len(tries) < 300 * 4
    assert threading.current_thread() not in {thread for *_, thread in tries}


async def test_names_of_deleted_destinations_are_forgotten(classic, server, reader, monkeypatch):
    monkeypatch.setattr("amq_exporter.settings.matcher._SPARE_NAMES", 0)
    exporter = reader(server.address, destinations=TEAMS)
    for turn in range(6):
        queues = [classic.queue(f"team1.{turn}.{number}") for number in range(10)]
        await exporter.scrape()
        assert 10 <= len(exporter.source.settings.matcher) <= 20
        for queue in queues:
            classic.remove(queue)


@both_flavors
async def test_matches_are_counted_only_when_every_destination_was_read(
    flavor, fake, server, reader
):
    for name in ("orders.in", "orders.out"):
        fake.queue(name)
    entries = [{"match": r"orders\..*", "owner": "shop"}, {"match": "x", "exempt": "all"}]
    exporter = reader(
        server.address, critical=r"order\.in", destinations=entries, max_destinations=1
    )

    counts = (await exporter.scrape()).by("pattern", "activemq_setting_matches")
    assert counts == {r"orders\..*": 2, r"order\.in": 0}
    server.fail(500, only="ConsumerCount")
    assert not (await exporter.scrape()).select("activemq_setting_matches")


async def test_the_status_page_names_a_pattern_that_matches_on_no_broker(classic, server, reader):
    here, there = (reader(server.address, critical=["ordres", "bills"]) for _ in range(2))
    await here.scrape()
    classic.queue("bills")
    await there.scrape()

    brokers = surveyed(here.snapshot, there.snapshot).brokers
    found = [each for broker in brokers for each in broker.findings]
    assert {each.subject for each in found if each.id == "setting_matches_nothing"} == {"ordres"}


async def test_check_names_a_pattern_that_matches_nothing(classic, server):
    classic.queue("orders.in")
    flags = f"--broker.url={server.address}", r"--alerts.critical=order\.in", "--interval=1"
    done = await asyncio.to_thread(run, "check", *flags)
    assert done.returncode == 1
    assert "setting_matches_nothing" in done.stdout
    assert r"order\.in" in done.stdout
