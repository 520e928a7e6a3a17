from tests.faults.fixtures import broker, logs, own, proxy, reader, start  # noqa: F401
