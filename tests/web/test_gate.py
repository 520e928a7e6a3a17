"""--web.config.file on a running exporter."""

import contextlib
import os
import signal
import ssl
from pathlib import Path

import bcrypt
import pytest
import yaml

from tests.faults.certificates import Authority
from tests.faults.fixtures import DEPTHS, depths
from tests.lab.exporter import COMMAND, LOGIN, Metrics
from tests.lab.processes import Process, free_port, wait_until
from tests.lab.prometheus import Prometheus
from tests.web.requests import ask, basic, connect, get

RELOAD_OK = "amq_exporter_config_last_reload_successful"
PROTECTED = (
    "/metrics",
    "/probe?target=x",
    "/sd",
    "/",
    "/api/status",
    "/-/ready/../../metrics",
    "/unknown",
)


def hashed(password):
    """With the prefix that htpasswd writes."""
    return bcrypt.hashpw(password.encode(), bcrypt.gensalt(4)).decode().replace("$2b$", "$2y$")


class Guarded:
    def __init__(self, folder, broker, config):
        self.address = f"127.0.0.1:{free_port()}"
        self.file = folder / "web.yml"
        self.write(config)
        flags = {"broker.url": broker.address, "web.listen-address": self.address}
        flags["web.config.file"] = self.file
        command = [*COMMAND, *(f"--{name}={value}" for name, value in flags.items())]
        self.process = Process(command, folder / "log", env={**os.environ, **LOGIN})
        self.kill = self.process.kill

    def write(self, config):
        self.file.write_text(yaml.safe_dump(config))

    def status(self, path="/metrics", headers=None, tls=None):
        """None if the connection is refused."""
        try:
            return get(self.address, path, headers, tls).status
        except OSError:
            return None

    def scrape(self, headers=None, tls=None):
        return Metrics(get(self.address, "/metrics", headers, tls).text)


@pytest.fixture
def guarded(tmp_path, broker, own):
    def start(**config):
        exporter = own(Guarded(tmp_path, broker, config))
        exporter.process.wait_until(lambda: "listening" in exporter.process.output(), "the port")
        return exporter

    return start


@pytest.fixture
def authority(tmp_path):
    return Authority(tmp_path / "ca")


def test_basic_auth_guards_everything_but_health(guarded):
    exporter = guarded(
        basic_auth_users={"prometheus": hashed("pä$s:#1")},
        http_server_config={"headers": {"X-Frame-Options": "deny"}},
    )
    assert depths(exporter.scrape(basic("prometheus", "pä$s:#1"))) == DEPTHS
    for headers in (
        {},
        basic("prometheus", "wrong"),
        basic("prometheus", "x" * 200),
        basic("prometheus", "\0"),
        basic("nobody", "pä$s:#1"),
        {"Authorization": "Basic \xe4"},
        {"Authorization": "Bearer abc"},
    ):
        assert {exporter.status(path, headers) for path in PROTECTED} == {401}
    assert [exporter.status(path) for path in ("/-/healthy", "/-/ready")] == [200, 200]
    refusal = get(exporter.address, "/metrics")
    assert refusal.headers["WWW-Authenticate"].startswith("Basic ")
    assert refusal.headers["X-Frame-Options"] == "deny"
    assert len(exporter.process.output().splitlines()) == 1


def test_passwords_rotate_and_a_bad_file_never_opens_the_port(guarded):
    old, new = basic("p", "old"), basic("p", "new")
    exporter = guarded(basic_auth_users={"p": hashed("old")})
    assert exporter.status(headers=old) == 200

    exporter.write({"basic_auth_users": {"p": hashed("new")}})
    assert [exporter.status(headers=login) for login in (old, new)] == [401, 200]

    for bad in ({}, {"basic_auth_users": {"p": "in-the-clear"}}, {"basic_auth_user": {}}):
        exporter.write(bad)
        assert exporter.status() == 401
        assert exporter.scrape(new).get(RELOAD_OK) == 0
    assert exporter.process.output().count("web configuration refused") == 3
    assert "in-the-clear" not in exporter.process.output()

    exporter.process.child.send_signal(signal.SIGHUP)
    wait_until(lambda: '"configuration reloaded' in exporter.process.output(), "the reload")
    assert exporter.scrape(new).get(RELOAD_OK) == 0
    exporter.write({"basic_auth_users": {"p": hashed("old")}})
    assert exporter.scrape(old).get(RELOAD_OK) == 1


def test_the_certificate_rotates(guarded, authority, tmp_path):
    files = authority.issue("127.0.0.1")
    exporter = guarded(tls_server_config=files)
    old = authority.client_context()
    assert depths(exporter.scrape(tls=old)) == DEPTHS
    assert exporter.status() is None

    successor = Authority(tmp_path / "successor")
    renewed, new = successor.issue("127.0.0.1"), successor.client_context()
    Path(renewed["cert_file"]).replace(files["cert_file"])
    assert exporter.scrape(tls=old).get(RELOAD_OK) == 0
    Path(renewed["key_file"]).replace(files["key_file"])
    assert exporter.scrape(tls=new).get(RELOAD_OK) == 1
    assert exporter.status(tls=old) is None

    exporter.write({"tls_server_config": files | {"min_version": "TLS13"}})
    assert exporter.status(tls=new) == 200
    new.maximum_version = ssl.TLSVersion.TLSv1_2
    assert exporter.status(tls=new) is None
    assert "Traceback" not in exporter.process.output()


def test_client_certificates(guarded, authority, tmp_path):
    clients, strangers = Authority(tmp_path / "clients"), Authority(tmp_path / "strangers")
    exporter = guarded(
        tls_server_config={
            **authority.issue("127.0.0.1"),
            "client_auth_type": "RequireAndVerifyClientCert",
            "client_ca_file": str(clients.file),
            "client_allowed_sans": ["prometheus.example", "::1"],
        }
    )
    prometheus = authority.client_context(clients.issue("prometheus.example"))
    stranger = authority.client_context(strangers.issue("prometheus.example"))
    assert depths(exporter.scrape(tls=prometheus)) == DEPTHS
    assert exporter.status(tls=authority.client_context(clients.issue("::1"))) == 200
    assert exporter.status(tls=authority.client_context(clients.issue("other.example"))) == 403
    assert exporter.status(tls=stranger) is None
    assert exporter.status("/-/healthy", tls=authority.client_context()) is None

    with contextlib.closing(connect(exporter.address, prometheus)) as kept:
        assert not ask(kept, "/metrics").will_close
        strangers.file.replace(clients.file)
        assert ask(kept, "/metrics").will_close
    assert [exporter.status(tls=client) for client in (prometheus, stranger)] == [None, 200]


@pytest.mark.heavy
def test_prometheus_scrapes_with_all_three(guarded, authority, own, tmp_path):
    exporter = guarded(
        basic_auth_users={"prometheus": hashed("secret")},
        tls_server_config={
            **authority.issue("127.0.0.1"),
            "client_auth_type": "RequireAndVerifyClientCert",
            "client_ca_file": str(authority.file),
        },
    )
    job = {
        "job_name": "amq-exporter",
        "scrape_interval": "1s",
        "scheme": "https",
        "basic_auth": {"username": "prometheus", "password": "secret"},
        "tls_config": {"ca_file": str(authority.file), **authority.issue("prometheus.example")},
        "static_configs": [{"targets": [exporter.address]}],
    }
    prometheus = own(Prometheus(tmp_path / "prometheus", {"scrape_configs": [job]}))
    total = wait_until(lambda: prometheus.query("sum(activemq_queue_messages)"), "a scrape")
    assert float(total[0]["value"][1]) == sum(DEPTHS.values())
