import pytest

from tests.lab.lab import OLD_RELEASES, QUICK_RELEASES, RELEASES, Lab

SELF_CONTAINED = ("scenarios", "scrape", "web")


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="every broker release, and heavy checks")
    parser.addoption("--unit", action="store_true", help="only the tests that need no broker")
    parser.addoption(
        "--release", action="append", choices=[*RELEASES, *OLD_RELEASES], help="only this release"
    )
    parser.addoption(
        "--operator-crd", action="append", default=[], help="a CRD file of the ArkMQ operator"
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "xml(**values): fill the broker's configuration template")


def pytest_generate_tests(metafunc):
    if "operator_crd" in metafunc.fixturenames:
        metafunc.parametrize("operator_crd", metafunc.config.getoption("--operator-crd"))
    if "release" not in metafunc.fixturenames:
        return
    marker = metafunc.definition.get_closest_marker("brokers")
    wanted = [name for name in RELEASES if not marker or name.startswith(marker.args)]
    wanted += [name for name in OLD_RELEASES if marker and name in marker.args]
    metafunc.parametrize("release", wanted)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """Deselect rather than skip: a skip in CI would hide a missing broker."""
    full = config.getoption("--full")
    releases = config.getoption("--release") or (
        RELEASES | OLD_RELEASES if full else QUICK_RELEASES
    )

    def wanted(item):
        release = getattr(item, "callspec", None) and item.callspec.params.get("release")
        affordable = full or not item.get_closest_marker("heavy")
        if item.get_closest_marker("by_chance"):
            affordable = config.getoption("-m") == "by_chance"
        if "operator_crd" in item.fixturenames and not config.getoption("--operator-crd"):
            return False
        if config.getoption("--unit") and {"release", "broker"} & {*item.fixturenames}:
            return False
        if item.get_closest_marker("newest") and not config.getoption("--release"):
            return affordable and (not release or release in QUICK_RELEASES)
        return affordable and (not release or release in releases)

    config.hook.pytest_deselected(items=[item for item in items if not wanted(item)])
    items[:] = [item for item in items if wanted(item)]
    for item in items:
        # These install packages and use fixed places, so one worker runs them all.
        if item.get_closest_marker("heavy") and item.path.parent.name not in SELF_CONTAINED:
            item.add_marker(pytest.mark.xdist_group("heavy"))


@pytest.fixture
def lab(tmp_path, release):
    with Lab(tmp_path, release) as lab:
        yield lab
