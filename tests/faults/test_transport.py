"""Each way in which a reply can go wrong has its reason, and ends by itself."""

import gc
import gzip
import json
import socket
import tracemalloc

import pytest

from amq_exporter.snapshot import Snapshot
from tests.faults.fixtures import DEPTHS, depths, failed_collectors, reason
from tests.faults.proxy import Exchange, Proxy, answer
from tests.lab.broker import PASSWORD
from tests.lab.processes import free_port

LIMIT = 1 << 20
PAGE = b"<!DOCTYPE html><html><body>Welcome</body></html>"
CUSTOM = {"name": "up_ms", "mbean": "java.lang:type=Runtime", "attribute": "Uptime"}


def drip(exchange):
    body = exchange.upstream()[1]
    exchange.start(200, {"Content-Length": len(body)})
    for byte in body:
        exchange.wfile.write(bytes([byte]))
        exchange.server.healed.wait(0.05)


def half_then(ending):
    def fault(exchange):
        body = exchange.upstream()[1]
        exchange.start(200, {"Content-Length": len(body)})
        exchange.wfile.write(body[: len(body) // 2])
        ending(exchange)

    return fault


def close(exchange):
    exchange.close_connection = True


def endless(exchange):
    exchange.start(200, {"Transfer-Encoding": "chunked"})
    while not exchange.server.healed.is_set():
        exchange.wfile.write(b"10000\r\n" + b" " * 0x10000 + b"\r\n")
    close(exchange)


def announces_a_terabyte(exchange):
    """It sends no body, so only a refusal on the header alone gives the right reason."""
    exchange.start(200, {"Content-Length": 1 << 40})
    exchange.server.healed.wait()
    close(exchange)


def openwire(exchange):
    exchange.wfile.write(b"\x00\x00\x01\x8a\x01ActiveMQ\x00\x00\x00\x0c\x01\x00\x00\x01x\r\n\r\n")
    close(exchange)


def echo_login(status):
    def fault(exchange):
        text = f"{exchange.headers['Authorization']} {PASSWORD}"
        exchange.reply(status, json.dumps({"status": 500, "error": text}).encode())

    return fault


FAULTS = {
    "hang": (Exchange.hang, "timeout"),
    "slow drip": (drip, "timeout"),
    "reset": (Exchange.reset, "connection_failed"),
    "closed without a reply": (close, "connection_failed"),
    "cut body": (half_then(close), "connection_failed"),
    "reset in the body": (half_then(Exchange.reset), "connection_failed"),
    "cut JSON": (lambda e: e.reply(200, e.upstream()[1][:-9]), "invalid_reply"),
    "invalid JSON": (answer(200, b"[{status: 200}]"), "invalid_reply"),
    "too few items": (answer(200, b"[]"), "invalid_reply"),
    "very deep": (answer(200, b'[{"status":200,"value":' + b"[" * 500_000), "invalid_reply"),
    "HTML": (answer(200, PAGE), "not_jolokia"),
    "empty": (answer(200), "not_jolokia"),
    "other JSON": (answer(200, b'{"hello": "world"}'), "not_jolokia"),
    "not HTTP": (openwire, "not_jolokia"),
    "redirect": (answer(302, PAGE, {"Location": "/login"}), "not_jolokia"),
    "console removed": (answer(404, PAGE), "not_found"),
    "role or address refused": (answer(403, PAGE), "forbidden"),
    "bad gateway": (answer(502, PAGE), "http_error"),
    "login echoed in an error page": (echo_login(500), "http_error"),
    "login echoed by Jolokia": (echo_login(200), "invalid_reply"),
    "endless": (endless, "reply_too_large"),
    "announced too large": (announces_a_terabyte, "reply_too_large"),
    "gzip bomb": (
        answer(200, gzip.compress(b" " * 20 * LIMIT), {"Content-Encoding": "gzip"}),
        "reply_too_large",
    ),
    "broken gzip": (answer(200, PAGE, {"Content-Encoding": "gzip"}), "connection_failed"),
}
each_fault = pytest.mark.parametrize(("fault", "expected"), FAULTS.values(), ids=FAULTS)


@each_fault
async def test_a_fault_has_its_reason_and_two_log_lines(proxy, reader, logs, fault, expected):
    exporter = reader(proxy.address, max_reply_bytes=LIMIT)
    assert depths(await exporter.scrape()) == DEPTHS

    proxy.fail(fault)
    for _ in range(2):
        metrics = await exporter.scrape(0.15 if expected == "timeout" else 30)
        assert reason(metrics) == expected
        assert depths(metrics) == {}
    proxy.heal()

    assert depths(await exporter.scrape()) == DEPTHS
    assert [entry["event"] for entry in logs] == ["cannot read broker", "broker recovered"]
    assert PASSWORD not in str(logs)
    assert proxy.requests[0].headers["Authorization"].split()[1] not in str(logs)


@pytest.mark.parametrize("name", ["hang", "reset", "cut JSON", "HTML", "endless", "very deep"])
async def test_a_fault_in_one_collector_spares_the_rest(proxy, reader, logs, name):
    exporter = reader(proxy.address, max_reply_bytes=LIMIT)
    healthy = await exporter.scrape()

    proxy.fail(FAULTS[name][0], only="MemoryPool")
    metrics = await exporter.scrape(1.5 if name == "hang" else 30)

    assert reason(metrics) is None
    assert depths(metrics) == DEPTHS
    assert failed_collectors(metrics) == {"jvm"}
    assert healthy.get("activemq_jvm_threads")
    assert metrics.get("activemq_jvm_threads") is None
    proxy.heal()
    assert failed_collectors(await exporter.scrape()) == set()
    assert [entry["event"] for entry in logs] == ["collector failed", "collector recovered"]


async def test_a_getter_that_hangs_for_many_scrapes_holds_one_slot(proxy, reader):
    proxy.fail(Exchange.hang, only="MemoryPool")
    exporter = reader(proxy.address)
    for _ in range(3):
        assert depths(await exporter.scrape(1.5)) == DEPTHS
    assert sum(request.asks_for("MemoryPool") for request in proxy.requests) == 1


@pytest.mark.parametrize(
    "fault",
    [
        endless,
        answer(200, PAGE + b" " * (LIMIT // 2)),
        answer(200, b"[" + b" " * (LIMIT // 2)),
        lambda e: (answer(200, b" " * (LIMIT // 2), {"Content-Length": LIMIT})(e), close(e)),
    ],
    ids=["endless", "HTML", "invalid JSON", "cut body"],
)
async def test_bad_replies_do_not_pile_up_until_the_next_garbage_collection(proxy, reader, fault):
    proxy.fail(fault)
    exporter = reader(proxy.address, max_reply_bytes=LIMIT)
    gc.disable()
    tracemalloc.start()
    try:
        for _ in range(10):
            assert reason(await exporter.scrape())
        ours = tracemalloc.take_snapshot().filter_traces([tracemalloc.Filter(True, "*/jolokia/*")])
    finally:
        tracemalloc.stop()
        gc.enable()
    assert sum(trace.size for trace in ours.traces) < LIMIT


@pytest.mark.parametrize(
    ("failing", "settings"),
    [
        *((text, {}) for text in ("QueueSize", "MessageDLQd", "endpoint=*Producer", "")),
        ('Uptime"', {"custom_metrics": [CUSTOM]}),
        ("no request", {"data_directory": "absent"}),
    ],
    ids=str,
)
async def test_a_failure_does_not_keep_its_snapshot_alive(proxy, reader, failing, settings):
    def snapshots():
        return sum(isinstance(each, Snapshot) for each in gc.get_objects())

    proxy.fail(answer(502), only=failing)
    exporter = reader(proxy.address, **settings)
    gc.collect()
    gc.disable()
    try:
        before = snapshots()
        for _ in range(3):
            [snapshot] = await exporter.source.read(30)
            problems = *snapshot.collectors.values(), *snapshot.missing_signals.values()
            assert snapshot.failure or any("502" in str(p) or "absent" in str(p) for p in problems)
        # Only the last one is in use.
        assert snapshots() <= before + 1
    finally:
        gc.enable()


async def test_a_broker_whose_queues_cannot_be_fetched_is_down(proxy, reader):
    proxy.fail(answer(502), only="QueueSize")
    metrics = await reader(proxy.address).scrape()
    assert reason(metrics) == "http_error"
    assert depths(metrics) == {}


async def test_a_closed_port(reader):
    assert reason(await reader(f"127.0.0.1:{free_port()}").scrape()) == "connection_refused"


async def test_the_brokers_client_port_is_not_taken_for_jolokia(broker, reader):
    assert reason(await reader(f"127.0.0.1:{broker.port}").scrape()) in {
        "not_jolokia",
        "connection_failed",  # The broker may hang up before its greeting is read.
    }


async def test_a_name_that_does_not_resolve(reader, monkeypatch):
    def unknown_name(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", unknown_name)
    assert reason(await reader(f"broker.invalid:{free_port()}").scrape()) == "dns"


async def test_a_wrong_path(broker, reader):
    assert reason(await reader(f"{broker.address}/wrong/jolokia").scrape()) == "not_found"


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
async def test_no_redirect_is_followed(broker, proxy, own, reader, status):
    elsewhere = own(Proxy(broker))
    proxy.fail(answer(status, headers={"Location": f"http://{elsewhere.address}/api/jolokia/"}))
    assert reason(await reader(proxy.address).scrape()) == "not_jolokia"
    assert elsewhere.connections == 0


async def test_connections_are_kept_alive(proxy, reader):
    exporter = reader(proxy.address)
    for _ in range(5):
        assert depths(await exporter.scrape()) == DEPTHS
    assert proxy.connections <= 2 < len(proxy.requests)


async def test_a_kept_connection_that_the_server_drops_costs_nothing(proxy, reader):
    exporter = reader(proxy.address)
    await exporter.scrape()

    def once(exchange):
        proxy.heal()
        exchange.reset()

    proxy.fail(once)
    assert depths(await exporter.scrape()) == DEPTHS


async def test_ipv6(broker, own, reader):
    assert depths(await reader(own(Proxy(broker, host="::1")).address).scrape()) == DEPTHS
