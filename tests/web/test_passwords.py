"""bcrypt is slow by design, so it runs seldom and never on the event loop."""

import asyncio
import threading

import bcrypt
import pytest
from aiohttp import web
from pydantic import SecretStr

from amq_exporter.web.passwords import MOST_WAITING, Passwords
from tests.web.requests import basic


class Checks:
    """Counts the real checks, and can hold them up."""

    def __init__(self):
        self.threads = []
        self.may_run = threading.Event()
        self.may_run.set()
        self._check = bcrypt.checkpw

    def __call__(self, password, hashed):
        self.threads.append(threading.current_thread())
        assert self.may_run.wait(30)
        return self._check(password, hashed)


@pytest.fixture
def checks(monkeypatch):
    monkeypatch.setattr(bcrypt, "checkpw", Checks())
    return bcrypt.checkpw


@pytest.fixture
def admit():
    passwords = Passwords({"p": SecretStr(bcrypt.hashpw(b"right", bcrypt.gensalt(4)).decode())})
    return lambda password, user="p": passwords.admit(basic(user, password)["Authorization"])


async def test_a_right_login_is_checked_once_and_off_the_loop(admit, checks):
    assert all(await asyncio.gather(*(admit("right") for _ in range(100))))
    assert await admit("right")
    assert len(checks.threads) == 1
    assert checks.threads[0] is not threading.current_thread()


async def test_an_unknown_user_costs_a_check_like_any_other(admit, checks):
    assert not await admit("right", user="nobody")
    assert len(checks.threads) == 1


async def test_guesses_are_bounded_and_do_not_hold_up_a_known_login(admit, checks):
    assert await admit("right")
    checks.may_run.clear()
    guesses = [asyncio.create_task(admit(f"guess {n}")) for n in range(MOST_WAITING)]
    await asyncio.sleep(0)
    with pytest.raises(web.HTTPTooManyRequests):
        await admit("one more")
    assert await admit("right")
    checks.may_run.set()
    assert not any(await asyncio.gather(*guesses))
    assert not await admit("one more")
