"""Deadlines, shared reads and bounds, seen from outside the exporter's process."""

from unittest.mock import AsyncMock

import pytest
from aiohttp.test_utils import make_mocked_request

from amq_exporter.metrics.own import OwnMetrics
from amq_exporter.scrape.fleet import Fleet
from amq_exporter.settings import Settings
from amq_exporter.web.routes import TIMEOUT_HEADER, Routes
from tests.faults.fixtures import DEPTHS, depths, reason
from tests.faults.proxy import Exchange, Gauge, Proxy, answer
from tests.lab.exporter import Metrics, answers, http_get
from tests.lab.processes import free_port, wait_until
from tests.web.requests import reply_to, send_scrape


def test_sick_brokers_leave_the_healthy_one_alone_with_one_log_line_each(broker, own, start):
    slow, refusing = own(Proxy(broker)), own(Proxy(broker))
    slow.fail(Exchange.hang)
    refusing.fail(answer(401))
    urls = {
        "healthy": broker.address,
        "down": f"127.0.0.1:{free_port()}",
        "slow": slow.address,
        "refusing": refusing.address,
    }
    exporter = start(config={"brokers": [{"name": n, "url": url} for n, url in urls.items()]})
    exporter.scrape("/probe?target=healthy")

    for _ in range(2):
        metrics = exporter.scrape(timeout=2)
        assert depths(metrics, broker="healthy") == DEPTHS
        assert {name: reason(metrics, broker=name) for name in urls} == {
            "healthy": None,
            "down": "connection_refused",
            "slow": "timeout",
            "refusing": "unauthorized",
        }
    log = exporter.process.output()
    assert [log.count(f"broker={name} ") for name in urls] == [0, 1, 1, 1]
    assert "Traceback" not in log
    assert answers(f"{exporter.url}/-/healthy")


def test_the_header_sets_the_deadline_and_the_setting_stands_in_for_it(proxy, start):
    """With the deadline of the other, each of these scrapes would end the other way."""
    exporter = start(f"--broker.url={proxy.address}", "--scrape.timeout=200ms")
    proxy.fail(Exchange.hang)
    patient = send_scrape(exporter, timeout=60)
    for header in ({}, {TIMEOUT_HEADER: "soon"}, {TIMEOUT_HEADER: "-1"}, {TIMEOUT_HEADER: "inf"}):
        assert reason(Metrics(http_get(f"{exporter.url}/metrics", header))) == "timeout"
    proxy.heal()
    assert depths(reply_to(patient)) == DEPTHS


@pytest.mark.parametrize(("header", "seconds"), [("10", 9.5), ("2.5", 2), ("0.4", 0.2)])
async def test_time_is_kept_back_for_the_reply(header, seconds):
    fleet = Fleet(Settings(brokers=[f"127.0.0.1:{free_port()}"]))
    (target,) = fleet.targets.values()
    target.source.read = AsyncMock(wraps=target.source.read)
    request = make_mocked_request("GET", "/metrics", {TIMEOUT_HEADER: header})
    await Routes(fleet, OwnMetrics(dict)).metrics(request)
    await fleet.close()
    target.source.read.assert_awaited_once_with(seconds)


def test_simultaneous_scrapes_share_one_read(proxy, start):
    exporter = start(f"--broker.url={proxy.address}")
    proxy.fail(Exchange.hang)
    quitter, *waiting = [send_scrape(exporter) for _ in range(8)]
    quitter.close()
    proxy.heal()
    assert [depths(reply_to(scrape)) for scrape in waiting] == [DEPTHS] * 7
    assert proxy.reads() == 1
    exporter.scrape()
    assert proxy.reads() == 2


def test_an_impatient_scraper_does_not_fail_a_patient_one(proxy, start):
    exporter = start(f"--broker.url={proxy.address}")
    proxy.fail(Exchange.hang)
    impatient, patient = send_scrape(exporter, timeout=1), send_scrape(exporter, timeout=60)
    assert reason(reply_to(impatient)) == "timeout"
    proxy.heal()
    assert depths(reply_to(patient)) == DEPTHS


def hammer(exporter, timeout):
    """Scrapers that give up at once, and others that time out, again and again."""
    for _ in range(4):
        for _ in range(5):
            send_scrape(exporter, timeout).close()
        exporter.scrape(timeout=timeout)


def test_requests_to_one_broker_stay_bounded(proxy, start):
    exporter = start(f"--broker.url={proxy.address}", "--broker.max-requests=3")
    exporter.scrape()

    def hang_in_collectors(exchange):
        opening = exchange.asks_for("brokerName=*") or exchange.asks_for("Slave")
        exchange.forward() if opening else exchange.hang()

    proxy.fail(hang_in_collectors)
    first = send_scrape(exporter, timeout=1.5)
    wait_until(lambda: proxy.in_flight.now == 3, "every slot to be taken")
    reply_to(first)
    hammer(exporter, 0.2)
    assert proxy.in_flight.peak == 3
    assert exporter.scrape(timeout=0.1).get("amq_exporter_broker_requests_in_flight") == 3
    proxy.heal()
    assert depths(exporter.scrape()) == DEPTHS


def test_requests_to_all_brokers_stay_bounded(broker, own, start):
    together = Gauge()
    proxies = [own(Proxy(broker, in_flight=together)) for _ in range(5)]
    for proxy in proxies:
        proxy.fail(Exchange.hang)
    exporter = start(*(f"--broker.url={p.address}" for p in proxies), "--scrape.max-requests=3")
    hammer(exporter, 0.2)
    wait_until(lambda: together.now >= 3, "every slot to be taken")
    for proxy in proxies:
        proxy.heal()
    assert list(exporter.scrape().by("broker", "activemq_up").values()) == [1] * 5
    assert together.peak == 3


def test_sigterm_stops_cleanly_in_the_middle_of_a_hung_scrape(proxy, start):
    exporter = start(f"--broker.url={proxy.address}")
    proxy.fail(Exchange.hang)
    with send_scrape(exporter, timeout=600):
        wait_until(lambda: proxy.in_flight.now, "the request to reach the broker")
        assert exporter.process.terminate() == 0
    messages = [line.split()[2] for line in exporter.process.output().splitlines()]
    assert messages == ["msg=listening", "msg=stopping"]
