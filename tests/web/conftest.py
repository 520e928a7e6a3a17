from tests.faults.fixtures import broker, logs, own, proxy, start  # noqa: F401
