"""No password comes out, and strangers' text stays text."""

import json
import socket

import pytest

from tests.faults.fixtures import depths, reason
from tests.faults.proxy import Exchange, answer
from tests.lab.broker import PASSWORD, USER
from tests.web.requests import basic, get

TOKEN = basic(USER, PASSWORD)["Authorization"].split()[1]
ECHO = f"{PASSWORD} {TOKEN}"
NASTY = '<script>alert(1)</script>"\\\n\x1b[2J level=error'


def test_no_password_reaches_a_log_a_metric_or_a_page(proxy, start):
    exporter = start(f"--broker.url={proxy.address}", "--log.level=debug")

    def echo_in_items(request, item):
        item.update(status=500, error=ECHO, error_type=ECHO, stacktrace=ECHO)

    shown, reasons = [], set()
    for fault in (
        Exchange.forward,
        lambda exchange: exchange.rewrite(echo_in_items),
        lambda exchange: exchange.wfile.write(f"{ECHO}\r\n\r\n".encode()),
        answer(302, ECHO.encode(), {"Location": f"/?{TOKEN}"}),
        answer(403, ECHO.encode()),
        answer(401, ECHO.encode()),
    ):
        proxy.fail(fault)
        reasons.add(reason(exporter.scrape()))
        shown += [get(exporter.address, path).text for path in ("/metrics", "/", "/sd")]
    shown.append(get(exporter.address, f"/probe?target={USER}:{PASSWORD}@{proxy.address}").text)
    with socket.create_connection(exporter.address.split(":")) as malformed:
        malformed.sendall(f"GET / HTTP/1.1\r\nAuthorization: Basic {TOKEN}\0\r\n\r\n".encode())
        assert b" 400 " in malformed.recv(4096)

    assert reasons == {None, "invalid_reply", "not_jolokia", "forbidden", "unauthorized"}
    for text in (*shown, exporter.process.output(), *(r.path for r in proxy.requests)):
        assert PASSWORD not in text
        assert TOKEN not in text


@pytest.mark.parametrize("log_format", ["logfmt", "json"])
def test_a_name_from_the_broker_stays_text(proxy, start, log_format):
    exporter = start(f"--broker.url={proxy.address}", f"--log.format={log_format}")

    def rename(request, item):
        if "QueueSize" in request.get("attribute", ()) and item["status"] == 200:
            orders = next(bean for bean in item["value"].values() if bean["Name"] == "orders")
            orders.update({"Name": NASTY, NASTY: {".error": True}})

    proxy.fail(lambda exchange: exchange.rewrite(rename))
    assert depths(exporter.scrape()) == {NASTY: 3, "invoices": 5}
    page = get(exporter.address, "/").text
    assert "&lt;script&gt;" in page
    assert "<script>alert" not in page
    _listening, warning = exporter.process.output().splitlines()
    assert "alert(1)" in warning
    assert warning.isprintable()
    if log_format == "json":
        assert json.loads(warning)["level"] == "warning"
