"""Back-off, on a clock of our own."""

import itertools

import pytest

from amq_exporter.jolokia.errors import JolokiaError
from amq_exporter.jolokia.login import Login


def waits(may_lock, count):
    """The seconds between attempts, with a scrape every 15 s and a login that is always refused."""
    now, attempts = 0, []
    login = Login("admin", lambda: "wrong", lambda: now)
    while len(attempts) <= count:
        try:
            login.header()
        except JolokiaError:
            now += 15
        else:
            attempts.append(now)
            # Two requests were in flight.
            login.refused(403, may_lock)
            login.refused(403, may_lock)
    return [later - earlier for earlier, later in itertools.pairwise(attempts)]


def test_the_wait_doubles_up_to_five_minutes():
    assert waits(may_lock=False, count=5) == [60, 120, 240, 300, 300]


def test_the_wait_keeps_doubling_where_the_account_can_lock():
    assert waits(may_lock=True, count=6) == [60, 120, 240, 480, 960, 1920]


def test_a_late_success_does_not_end_the_wait():
    login = Login("admin", lambda: "right", lambda: 0)
    login.throttled(10)
    login.accepted()
    with pytest.raises(JolokiaError, match="slow down"):
        login.header()
