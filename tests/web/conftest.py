from tests.faults.fixtures import broker, own, proxy, start  # noqa: F401
