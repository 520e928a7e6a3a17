import pytest

from tests.diagnosis.commands import Check
from tests.faults.fixtures import reader  # noqa: F401


@pytest.fixture
def broker(lab, request):
    """A started broker; `@pytest.mark.xml(...)` fills its configuration template."""
    marker = request.node.get_closest_marker("xml")
    return lab.broker(**(marker.kwargs if marker else {}))


@pytest.fixture
def exporter(lab, broker):
    return lab.exporter(broker)


@pytest.fixture
def watch(lab, exporter):
    return lab.watch(exporter)


@pytest.fixture
def check(broker):
    return lambda *flags: Check(f"--broker.url={broker.address}", *flags).findings
