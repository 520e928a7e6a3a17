import pytest

from tests.lab.lab import OLD_RELEASES, QUICK_RELEASES, RELEASES, Lab

# Their heavy tests share large tools and fixtures, so one worker runs each of these folders.
SHARING = ("deploy", "dashboards")
# A test that takes one of these runs only with the option of that name.
GIVEN = {"operator_crd", "vmalert_tool"}


def pytest_addoption(parser):
    parser.addoption(
        "--full", action="store_true", help="heavy checks, and what differs by release"
    )
    parser.addoption("--matrix", action="store_true", help="with --full, all on every release")
    parser.addoption("--unit", action="store_true", help="only the tests that need no broker")
    parser.addoption(
        "--release", action="append", choices=[*RELEASES, *OLD_RELEASES], help="only this release"
    )
    parser.addoption(
        "--operator-crd", action="append", default=[], help="a CRD file of the ArkMQ operator"
    )
    parser.addoption(
        "--vmalert-tool", action="append", default=[], help="where VictoriaMetrics's rule tester is"
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "xml(**values): fill the broker's configuration template")


def pytest_generate_tests(metafunc):
    for name in GIVEN & {*metafunc.fixturenames}:
        metafunc.parametrize(name, metafunc.config.getoption(name))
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
    chosen = config.getoption("--release")

    def runs_on(item, release):
        if chosen or not full:
            return release in (chosen or QUICK_RELEASES)
        named = getattr(item.get_closest_marker("brokers"), "args", ())
        differs = release in named or item.get_closest_marker("every_release")
        return release in QUICK_RELEASES or differs or config.getoption("--matrix")

    def wanted(item):
        release = getattr(item, "callspec", None) and item.callspec.params.get("release")
        affordable = full or not item.get_closest_marker("heavy")
        lengthy = item.get_closest_marker("lengthy")
        is_lengthy = lengthy and (not lengthy.args or release in lengthy.args)
        if is_lengthy or (release in OLD_RELEASES and not chosen):
            affordable = config.getoption("--matrix")
        if item.get_closest_marker("by_chance"):
            affordable = config.getoption("-m") == "by_chance"
        if not all(map(config.getoption, GIVEN & {*item.fixturenames})):
            return False
        if config.getoption("--unit") and {"release", "broker"} & {*item.fixturenames}:
            return False
        return affordable and (not release or runs_on(item, release))

    config.hook.pytest_deselected(items=[item for item in items if not wanted(item)])
    items[:] = [item for item in items if wanted(item)]
    # test_packaging.py goes first, so that others can work in the minutes that it waits for a page.
    items.sort(key=lambda item: item.path.name != "test_packaging.py")
    for item in items:
        if item.get_closest_marker("heavy") and item.path.parent.name in SHARING:
            item.add_marker(pytest.mark.xdist_group(item.path.parent.name))


@pytest.fixture
def lab(tmp_path, release):
    with Lab(tmp_path, release) as lab:
        yield lab
