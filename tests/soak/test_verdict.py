"""The soak must be able to fail."""

import pytest

from tests.soak.tally import Footprint, Tally
from tests.soak.truth import differences


def footprints(memory=0.0, sockets=0.0, tasks=0.0):
    """One for every tenth of 5,000 scrapes, with the given growth for each scrape."""
    return [
        Footprint(60 + memory * n, 3 + int(sockets * n), 2 + int(tasks * n))
        for n in range(0, 5000, 10)
    ]


def test_growth_during_warm_up_passes():
    warming = [Footprint(40, 1, 1)] * 100
    assert Tally(footprints=warming + footprints()[100:]).problems() == []


@pytest.mark.parametrize("leak", ["memory", "sockets", "tasks"])
def test_a_slow_leak_fails(leak):
    (problem,) = Tally(footprints=footprints(**{leak: 0.001})).problems()
    assert problem.startswith(leak)


def test_wrong_missing_and_surplus_values_all_count():
    seen, expected = {"right": 1, "wrong": 1, "surplus": 0}, {"right": 1, "wrong": 2, "missing": 0}
    assert len(Tally(footprints=footprints(), wrong=differences(seen, expected)).problems()) == 3
