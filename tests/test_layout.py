"""Released names keep working, and imports go one way."""

import ast
import graphlib
import importlib
import inspect
import subprocess
import sys
import time
from operator import attrgetter
from pathlib import Path

import pytest

from tests.fake.brokers import FakeArtemis, FakeClassic
from tests.lab.processes import ROOT

LINES = Path(__file__).with_name("released-names.txt").read_text().splitlines()[1:]
RELEASED = {f"amq_exporter.{line.split()[0]}".rstrip("."): line.split()[1:] for line in LINES}


@pytest.mark.parametrize("module", RELEASED)
def test_a_released_name_is_there_and_takes_its_parameters(module):
    found = importlib.import_module(module)
    for entry in RELEASED[module]:
        name, call, parameters = entry.rstrip(")").partition("(")
        value = attrgetter(name)(found)
        if call:
            today = [p for p in inspect.signature(value).parameters.values() if p.name != "self"]
            named = [p for p in today if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
            released = parameters.split(",") if parameters else []
            assert [p.name for p in named[: len(released)]] == released, entry
            assert all(p.default is not p.empty for p in named[len(released) :]), entry


def test_old_paths_work_as_a_programs_first_import():
    program = (
        "from amq_exporter.findings.classic.beans import resolved\n"
        "from amq_exporter.settings import load_settings\n"
        "from amq_exporter.web import fleet\n"
        "import amq_exporter.brokers.source, amq_exporter.scrape.fleet as new\n"
        "assert fleet is new and amq_exporter.brokers.source.BrokerSource\n"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


@pytest.mark.parametrize("fake", [FakeClassic(), FakeArtemis()], ids=attrgetter("flavor"))
async def test_a_program_that_uses_the_released_readers(fake):
    from amq_exporter.brokers.reader import Stage
    from amq_exporter.brokers.survey import Survey, run_collector

    from amq_exporter.brokers.artemis import ArtemisReader
    from amq_exporter.brokers.classic import ClassicReader
    from amq_exporter.brokers.discovery import BrokerBean
    from amq_exporter.jolokia.reads import Reads
    from amq_exporter.jolokia.replies import Item
    from amq_exporter.settings import BrokerSettings
    from amq_exporter.snapshot import Snapshot

    class Transport:
        async def post(self, payload):
            return [Item(**item) for item in fake.answer(payload)]

    fake.queue("orders", 3)
    bean, settings = BrokerBean("lab", fake.flavor, fake.mbean), BrokerSettings(url="mq")
    surveyed, staged, deadline = Snapshot("mq", 0), Snapshot("mq", 0), time.monotonic() + 30
    await Survey(bean, settings, Transport()).fill(surveyed, deadline, [])
    reader = {"classic": ClassicReader, "artemis": ArtemisReader}[fake.flavor](bean, settings)
    staged.broker = await reader.broker(Reads(Transport()))
    for stage in Stage:
        for collector in reader.collectors():
            if collector.stage is stage:
                await run_collector(collector, Transport(), staged, deadline)

    for snapshot in (surveyed, staged):
        orders = snapshot.queues[-1]
        assert (orders.messages, orders.spilling, orders.dead_lettered) == (3, False, 0)
        assert not any(snapshot.collectors.values())


def test_packages_import_each_other_one_way():
    imports = {}
    for file in (ROOT / "amq_exporter").rglob("*.py"):
        package = file.relative_to(ROOT).with_suffix("").parts[1]
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("amq_exporter."):
                imports.setdefault(package, set()).add(node.module.split(".")[1])
    graphlib.TopologicalSorter({p: used - {p} for p, used in imports.items()}).prepare()
    assert "snapshot" not in imports
    assert not any("released" in used for p, used in imports.items() if p != "released")
    assert "brokers" not in imports["metrics"] | imports["findings"] | imports["settings"]
