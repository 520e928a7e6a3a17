from tests.faults.fixtures import own, start  # noqa: F401
