"""A fake broker, and the exporter's reader pointed at it."""

import pytest

from tests.fake.brokers import FakeArtemis, FakeClassic
from tests.fake.server import FakeServer
from tests.faults.fixtures import own, reader  # noqa: F401


@pytest.fixture
def classic():
    return FakeClassic()


@pytest.fixture
def artemis():
    return FakeArtemis()


@pytest.fixture
def fake(request):
    """The flavour that the test names as a fixture, or as its `flavor` parameter."""
    named = next((name for name in ("classic", "artemis") if name in request.fixturenames), None)
    return request.getfixturevalue(named or request.getfixturevalue("flavor"))


@pytest.fixture
def server(fake, own):  # noqa: F811
    return own(FakeServer(fake))


@pytest.fixture
async def exporter(server, reader):  # noqa: F811
    return reader(server.address)


both_flavors = pytest.mark.parametrize("flavor", ["classic", "artemis"])
