import pytest
import structlog

from tests.faults.fixtures import broker, own, proxy, reader, start  # noqa: F401


@pytest.fixture
def logs():
    before = structlog.get_config()
    structlog.reset_defaults()
    with structlog.testing.capture_logs() as entries:
        yield entries
    structlog.configure(**before)
