"""Few descriptors, many targets, and clients that hold connections without using them."""

import asyncio
import contextlib
import functools
import resource
import socket
import sys

import aiohttp
import psutil
import pytest
import yaml

from amq_exporter import descriptors
from tests.fake.server import serve_classic
from tests.faults.certificates import Authority
from tests.faults.fixtures import reason
from tests.lab.exporter import LOGIN, Metrics
from tests.lab.processes import Process, free_port, wait_until
from tests.web.requests import ask, connect, get

HALF_A_REQUEST = b"GET /metrics HTTP/1.1\r\nHost: a\r\n"
HALF_A_HANDSHAKE = b"\x16\x03\x01\x02\x00\x01"
QUICK = "listener._GRACE = 0.2"
heavy = functools.partial(pytest.param, marks=pytest.mark.heavy)


class Limited:
    """An exporter with a limit on descriptors, and with `tuning` run before it starts."""

    def __init__(self, folder, config, limit, tuning, tls):
        self.port = free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.tls = None
        web = {"listen_address": self.address}
        if tls:
            authority = Authority(folder / "ca")
            self.tls, web["config_file"] = authority.client_context(), "web.yml"
            files = authority.issue("127.0.0.1")
            (folder / "web.yml").write_text(yaml.safe_dump({"tls_server_config": files}))
        (folder / "config.yml").write_text(yaml.safe_dump({**config, "web": web}))
        program = f"""
import resource, sys
resource.setrlimit(resource.RLIMIT_NOFILE, {limit})
from amq_exporter.cli.main import main
from amq_exporter.web import listener, sender
{tuning}
sys.exit(main())"""
        command = (sys.executable, "-c", program, "--config.file=config.yml")
        self.process = Process(command, folder / "log", env=LOGIN, cwd=folder)
        self.kill = self.process.kill

    def get(self, path):
        return get(self.address, path, tls=self.tls)


@pytest.fixture
def limited(tmp_path, own):
    descriptors.raise_soft_limit()

    def start(config, limit=(1024, 1024), tuning="", tls=False):
        exporter = own(Limited(tmp_path, config, limit, tuning, tls))
        exporter.process.wait_until(lambda: "listening" in exporter.process.output(), "the port")
        return exporter

    return start


@pytest.fixture
def hold():
    """Opens a connection, sends something and leaves it at that."""
    with contextlib.ExitStack() as stack:

        def open_one(exporter, data=b"", tls=None):
            connection = socket.create_connection(("127.0.0.1", exporter.port), timeout=20)
            if tls:
                connection = tls.wrap_socket(connection, server_hostname="127.0.0.1")
            stack.enter_context(connection).sendall(data)
            return connection

        yield open_one


def read_to_the_end(connection):
    received = b""
    with contextlib.suppress(ConnectionError):
        while data := connection.recv(1 << 16):
            received += data
    return received


async def probe_all(exporter, names, at_once):
    async def probe(name):
        async with session.get(f"http://{exporter.address}/probe?target={name}") as response:
            return reason(Metrics(await response.text()))

    connector = aiohttp.TCPConnector(limit=at_once)
    headers = {"X-Prometheus-Scrape-Timeout-Seconds": "120"}
    async with aiohttp.ClientSession(connector=connector, headers=headers) as session:
        return await asyncio.gather(*map(probe, names))


@pytest.mark.parametrize(
    ("limit", "targets", "at_once"),
    [
        (96, 70, 70),
        heavy(1024, 700, 8),
        heavy(1024, 700, 700),
    ],
)
async def test_more_targets_than_connections_can_be_kept_to(own, limited, limit, targets, at_once):
    stub, names = own(serve_classic()), [f"b{number}" for number in range(targets)]
    brokers = [{"name": name, "url": stub.url} for name in names]
    exporter = limited({"brokers": brokers}, (limit, limit))
    assert await probe_all(exporter, names, at_once) == [None] * targets
    assert "collector failed" not in exporter.process.output()


def test_connections_to_brokers_are_kept_while_idle_clients_come_and_go(own, limited, hold):
    stub = own(serve_classic())
    brokers = [{"name": f"b{number}", "url": stub.url} for number in range(12)]
    exporter = limited({"brokers": brokers}, (128, 128), QUICK)
    exporter.get("/metrics")
    for _ in range(128):
        hold(exporter)
    ups = Metrics(exporter.get("/metrics").text).by("broker", "activemq_up")
    assert list(ups.values()) == [1] * len(brokers)
    assert len(stub.connections) <= 2 * len(brokers)
    assert "cannot accept" not in exporter.process.output()


@pytest.mark.parametrize("host", ["127.0.0.1", heavy("localhost")])
def test_running_out_of_descriptors_is_named_and_logged_once(own, limited, hold, host):
    stub = own(serve_classic())
    exporter = limited({"brokers": [f"{host}:{stub.port}"]}, (256, 1024))
    process = psutil.Process(exporter.process.pid)
    assert process.rlimit(resource.RLIMIT_NOFILE) == (1024, 1024)

    with contextlib.closing(connect(exporter.address)) as kept:
        ask(kept, "/metrics?brokers=none")
        process.rlimit(resource.RLIMIT_NOFILE, (3, 1024))
        hold(exporter)
        for _ in range(3):
            assert reason(Metrics(ask(kept, "/metrics").text)) == "out_of_descriptors"
    process.rlimit(resource.RLIMIT_NOFILE, (1024, 1024))
    assert reason(Metrics(exporter.get("/metrics").text)) is None
    log = exporter.process.output()
    assert (log.count("limit on open files"), log.count("cannot accept")) == (1, 1)


@pytest.mark.parametrize("tls", [heavy(False), True])
def test_idle_clients_lock_nobody_out(own, limited, hold, tls):
    half = HALF_A_HANDSHAKE if tls else HALF_A_REQUEST
    patient = f"{QUICK}; listener.REQUEST_SECONDS = 3600"
    exporter = limited({"brokers": [own(serve_classic()).url]}, tuning=patient, tls=tls)
    with contextlib.closing(connect(exporter.address, exporter.tls)) as prometheus:
        ask(prometheus, "/-/ready")
        for number in range(1050):
            hold(exporter, half if number % 2 else b"")
        assert exporter.get("/-/healthy").status == 200
        assert reason(Metrics(ask(prometheus, "/metrics").text)) is None
    assert exporter.process.terminate() == 0
    _listening, warning, _stopping = exporter.process.output().splitlines()
    assert "too many connections" in warning


@pytest.mark.parametrize("tls", [False, heavy(True)])
def test_connections_that_ask_nothing_are_closed(limited, hold, tls):
    tuning = "listener.REQUEST_SECONDS, listener.IDLE_SECONDS = 1, 0.1"
    exporter = limited({"brokers": []}, tuning=tuning, tls=tls)
    silent = hold(exporter)
    half = hold(exporter, HALF_A_HANDSHAKE if tls else HALF_A_REQUEST)
    served = hold(exporter, HALF_A_REQUEST + b"\r\n", exporter.tls)
    assert [read_to_the_end(each)[:12] for each in (silent, half, served)] == [
        b"",
        b"",
        b"HTTP/1.1 200",
    ]


def test_endless_headers_are_cut_off(limited, hold):
    exporter = limited({"brokers": []}, tuning="listener.REQUEST_SECONDS = 3600")
    assert (
        read_to_the_end(hold(exporter, HALF_A_REQUEST + (b"A: " + b"a" * 8000 + b"\r\n") * 5))
        == b""
    )


def open_clients(exporter):
    connections = psutil.Process(exporter.process.pid).net_connections()
    return sum(each.laddr.port == exporter.port and bool(each.raddr) for each in connections)


@pytest.mark.parametrize(
    ("path", "tls"), [("/metrics", False), heavy("/metrics", True), heavy("/", False)]
)
def test_a_client_that_stops_reading_is_dropped(own, limited, hold, path, tls):
    # Long names make a large status page.
    others = [
        {"name": f"{n}{'x' * 4000}", "url": "127.0.0.1:1"} for n in range(150 * (path == "/"))
    ]
    brokers = [own(serve_classic(queues=1000)).url, *others]
    exporter = limited({"brokers": brokers}, tuning="sender.SLOW_SECONDS = 0.2", tls=tls)
    stalled = hold(exporter, f"GET {path} HTTP/1.1\r\nHost: a\r\n\r\n".encode(), exporter.tls)
    assert stalled.recv(12) == b"HTTP/1.1 200"
    wait_until(lambda: open_clients(exporter) == 0, "the drop", timeout=20)
    assert exporter.get(path).status == 200


def test_clients_that_stop_reading_make_way_for_one_that_reads(own, limited, hold):
    tuning = "sender.SLOW_SECONDS, sender.CONTESTED_SECONDS, sender.MOST_ROWS = 3600, 0.3, 4000"
    exporter = limited({"brokers": [own(serve_classic(queues=1000)).url]}, tuning=tuning)
    for _ in range(24):
        hold(exporter, b"GET /metrics HTTP/1.0\r\n\r\n")
    assert exporter.get("/metrics").text.count("activemq_queue_messages{") == 1000
    wait_until(lambda: open_clients(exporter) <= 4, "all but four to be dropped", timeout=20)
    assert "Traceback" not in exporter.process.output()
