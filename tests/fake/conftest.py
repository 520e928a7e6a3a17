from tests.faults.fixtures import own, reader  # noqa: F401
