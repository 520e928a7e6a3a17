"""Refused logins, throttling and Origin."""

import asyncio
import json

import pytest

from amq_exporter.findings.steps import connection_steps
from tests.faults.fixtures import DEPTHS, depths, reason
from tests.faults.proxy import Proxy, answer
from tests.lab.broker import PASSWORD


async def test_a_refused_login_waits_for_a_new_password(proxy, reader, logs, tmp_path):
    file = tmp_path / "password"
    file.write_text("stale\n")
    exporter = reader(proxy.address, password_file=file)
    for _ in range(5):
        assert reason(await exporter.scrape()) == "unauthorized"
    assert len(proxy.requests) == 1

    file.write_text(PASSWORD + "\n")
    assert depths(await exporter.scrape()) == DEPTHS
    assert [entry["event"] for entry in logs] == ["cannot read broker", "broker recovered"]


async def test_a_password_that_changes_during_a_scrape_costs_nothing(proxy, reader, tmp_path):
    file = tmp_path / "password"
    file.write_text("old")
    exporter = reader(proxy.address, password_file=file)

    def change_it(exchange):
        new = file.with_name(str(id(exchange)))
        new.write_text(PASSWORD)
        new.replace(file)
        exchange.forward()

    proxy.fail(change_it)
    assert depths(await exporter.scrape()) == DEPTHS
    sent = [request.headers["Authorization"] for request in proxy.requests]
    assert sent.count(sent[0]) == 1


@pytest.mark.parametrize("content", [None, b"", b"\xff\xfea\x00"], ids=["gone", "empty", "UTF-16"])
async def test_an_unusable_password_file_sends_no_login(proxy, reader, tmp_path, content):
    file = tmp_path / "password"
    file.write_text(PASSWORD)
    exporter = reader(proxy.address, password_file=file)
    file.unlink() if content is None else file.write_bytes(content)
    assert reason(await exporter.scrape()) == "password_file"
    assert str(file) in exporter.snapshot.failure.detail
    assert proxy.requests == []


async def test_no_login_is_guessed(proxy, reader):
    exporter = reader(proxy.address, username=None, password=None)
    assert reason(await exporter.scrape()) == "unauthorized"
    assert "none is set" in exporter.snapshot.failure.detail
    assert [request.headers["Authorization"] for request in proxy.requests] == [None]


async def test_retry_after_is_waited_out(proxy, reader):
    proxy.fail(answer(429, headers={"Retry-After": 3600}))
    exporter = reader(proxy.address)
    assert reason(await exporter.scrape()) == "throttled"
    proxy.heal()
    exporter.source.retry_login()
    assert reason(await exporter.scrape()) == "throttled"
    assert len(proxy.requests) == 1


async def test_a_rate_limit_is_not_blamed_on_the_login(proxy, reader):
    proxy.fail(answer(429))  # As Classic's console sends it.
    exporter = reader(proxy.address)
    assert reason(await exporter.scrape()) == "throttled"
    assert exporter.snapshot.failure.fix.startswith("On Classic this is the console's rate limit")
    steps = connection_steps(exporter.snapshot, exporter.source.settings, "http://localhost")
    assert [step.name for step in steps if step.result == "failed"] == ["policy"]


async def test_reading_resumes_after_retry_after(proxy, reader):
    proxy.fail(answer(429, headers={"Retry-After": 1}))
    exporter = reader(proxy.address)
    assert reason(await exporter.scrape()) == "throttled"
    proxy.heal()
    async with asyncio.timeout(30):
        while reason(metrics := await exporter.scrape()):  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    assert depths(metrics) == DEPTHS


def admit_only(origin):
    refusal = {"status": 403, "error": "Origin null is not allowed to call this agent"}

    def fault(exchange):
        if exchange.headers["Origin"] == origin:
            exchange.forward()
        else:
            exchange.reply(200, json.dumps(refusal).encode())

    return fault


async def test_an_origin_is_found_by_trying(proxy, reader):
    proxy.fail(admit_only("http://0.0.0.0"))
    assert depths(await reader(proxy.address).scrape()) == DEPTHS


async def test_a_refused_origin_names_the_setting_that_mends_it(proxy, reader):
    proxy.fail(admit_only("http://console.example"))
    exporter = reader(proxy.address)
    assert reason(await exporter.scrape()) == "origin_refused"
    assert "--broker.origin" in exporter.snapshot.failure.fix
    assert depths(await reader(proxy.address, origin="http://console.example").scrape()) == DEPTHS


@pytest.mark.brokers("artemis-2.40")
async def test_a_wrong_password_does_not_lock_the_account(lab, reader):
    broker = lab.broker()
    proxy = lab.own(Proxy(broker))
    exporter = reader(proxy.address, password="wrong")
    for _ in range(20):
        assert reason(await exporter.scrape()) == "unauthorized"
    assert sum(request.path.startswith("/console") for request in proxy.requests) == 1
    assert reason(await reader(broker.address).scrape()) is None

    # The throttle is there: exporters that know nothing of each other do meet it.
    reasons = [reason(await reader(broker.address, password="wrong").scrape()) for _ in range(8)]
    assert "throttled" in reasons
