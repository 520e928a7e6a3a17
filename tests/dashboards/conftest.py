"""Staging takes a while, so each release's incident is kept for all the tests."""

import functools
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.dashboards.history import History
from tests.dashboards.incidents import stage, stage_full_temp_store
from tests.lab.lab import Lab

# A forecast for the disk needs a filesystem that nothing else is filling or emptying.
QUIET_FILESYSTEM = "/dev/shm" if Path("/dev/shm").is_dir() else None


@functools.cache
def _staged(staging, release):
    parent = QUIET_FILESYSTEM if release.startswith("artemis") else None
    with tempfile.TemporaryDirectory(dir=parent) as folder, Lab(Path(folder), release) as lab:
        return staging(lab)


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    """A Prometheus for each set of samples, under a name."""
    histories = {}

    def load(name, samples):
        if name not in histories:
            histories[name] = History(tmp_path_factory.mktemp("history"), samples)
            stack.callback(histories[name].kill)
        return histories[name]

    with ExitStack() as stack:
        yield load


@pytest.fixture
def incident(release):
    return _staged(stage, release)


@pytest.fixture
def history(loaded, incident, release):
    return loaded(release, incident.samples)


@pytest.fixture
def full_temp_store(loaded, release):
    """Its history, and how many messages were lost."""
    samples, lost = _staged(stage_full_temp_store, release)
    return loaded("full temp store", samples), lost
