"""check names the step that fails."""

import ssl
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import trustme

from tests.diagnosis.commands import Check, run
from tests.lab.broker import STRICT_POLICY
from tests.lab.exporter import LOGIN
from tests.lab.processes import free_port

ARTEMIS_ROLE = "<ha-policy><shared-store><{}/></shared-store></ha-policy>"


def assert_stops(check, step, name, hint):
    assert (check.status, check.failed) == (2, [step])
    assert check.findings.ids == {name}
    assert hint in check.findings.one(name)["fix"]


def test_wrong_password_path_and_origin_and_a_standby(lab, tmp_path):
    policy = tmp_path / "policy.xml"
    only_localhost = "<cors><allow-origin>http://localhost</allow-origin>"
    policy.write_text(STRICT_POLICY.read_text().replace("<cors>", only_localhost))
    active, standby = lab.new_broker(jolokia={"policyLocation": policy.as_uri()}), lab.new_broker()
    if lab.flavor == "classic":
        active.configure().start()
        standby.configure(store=active.data / "kahadb", early_agent=True).launch()
    else:
        active.configure(elements=ARTEMIS_ROLE.format("primary")).start()
        standby.configure(store=active.data, elements=ARTEMIS_ROLE.format("backup")).launch()
    url = f"--broker.url={active.address}"

    wrong = Check(url, env={**LOGIN, "AMQ_EXPORTER_PASSWORD": "wrong-secret"})
    assert_stops(wrong, "login", "unauthorized", "AMQ_EXPORTER_PASSWORD")
    assert "wrong-secret" not in wrong.output
    assert wrong.steps["connection"]["result"] == "ok"
    assert wrong.steps["policy"]["result"] == "unknown"
    assert_stops(Check(f"{url}/old/jolokia"), "path", "not_found", "/api/jolokia")
    refused = Check(url, "--broker.origin=http://elsewhere.invalid")
    assert_stops(refused, "policy", "origin_refused", "--broker.origin")

    standby.wait_until_standby()
    assert_stops(Check(f"--broker.url={standby.address}"), "role", "standby", "active broker")
    cold = f"--broker.url=127.0.0.1:{free_port()}"
    group = Check(url, f"--broker.url={standby.address}", cold, "--broker.ha-group=pair")
    assert group.status == 0
    standing_by = [any(f["id"] == "standby" for f in b["findings"]) for b in group.brokers]
    assert standing_by == [False, True, True]


def test_closed_port():
    url = f"--broker.url=127.0.0.1:{free_port()}"
    assert_stops(Check(url), "connection", "connection_refused", "web console's port")
    text = run("check", url).stdout
    assert "FAILED  connection  nothing listens on that port" in text
    assert "Fix: Check that the broker runs" in text


@pytest.fixture
def https_port():
    """A server that is not Jolokia, with a certificate that nobody trusts."""
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_port
        server.shutdown()


def test_untrusted_certificate(https_port):
    assert_stops(Check(f"--broker.url=https://127.0.0.1:{https_port}"), "tls", "tls", "ca_file")
