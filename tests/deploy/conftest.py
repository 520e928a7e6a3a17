from contextlib import ExitStack

import pytest

from tests.deploy.cluster import Cluster
from tests.faults.fixtures import broker, own, start  # noqa: F401


@pytest.fixture(scope="package")
def cluster(tmp_path_factory):
    with ExitStack() as stack:
        yield Cluster(tmp_path_factory.mktemp("cluster"), stack)
