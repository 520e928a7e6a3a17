"""The old names: when they are served, and the page that maps them."""

import re

from amq_exporter.brokers.classic.jmx_exporter import NAMES
from amq_exporter.metrics.catalogue import CATALOGUE
from tests import reviewed
from tests.settings.pages import page

OLD = {name for names in NAMES.values() for name in names.values()}
NEW = {metric.name for metric in CATALOGUE}


async def test_only_when_asked_for_and_only_for_exported_destinations(classic, server, reader):
    classic.queue("orders", 3)
    classic.queue("test", 1)
    assert not {s.name for s in (await reader(server.address).scrape()).samples} & OLD
    metrics = await reader(server.address, compat={"jmx_exporter": True}, exclude="test").scrape()
    assert metrics.by("destination", "activemq_queue_queue_size") == {"orders": 3}
    assert reviewed.unreviewed(classic.requests, "classic") == set(reviewed.COMPAT.split())


def test_the_page_maps_every_old_name_to_names_that_exist():
    def expanded(cells):
        words = {word for cell in cells for word in re.findall(r"`(\w+)`", cell)}
        return [{word, f"activemq_queue_{word}", f"activemq_topic_{word}"} for word in words]

    tables = re.findall(r"^\| Old .*\n.*\n((?:\|.*\n)+)", page("migration.md"), re.MULTILINE)
    rows = [line.split("|")[1:3] for table in tables for line in table.splitlines()]
    assert not OLD & NEW
    assert OLD - set().union(*expanded(old for old, _ in rows)) == set()
    assert [names for names in expanded(new for _, new in rows) if not names & NEW] == []
