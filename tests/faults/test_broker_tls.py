"""TLS that ends at a proxy in front of a real broker."""

from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.faults.certificates import Authority
from tests.faults.fixtures import DEPTHS, depths, reason
from tests.faults.proxy import Proxy

EXPIRED = {
    "not_before": datetime(2020, 1, 1, tzinfo=UTC),
    "not_after": datetime(2021, 1, 1, tzinfo=UTC),
}


@pytest.fixture
def authority(tmp_path):
    return Authority(tmp_path / "ca")


@pytest.fixture
def behind_tls(broker, own, authority):
    return lambda **certificate: own(Proxy(broker, tls=authority.server_context(**certificate)))


@pytest.mark.parametrize(
    ("certificate", "trusted", "words"),
    [
        ({}, False, "issuer"),
        (EXPIRED, True, "expired"),
        ({"name": "other.example"}, True, "mismatch"),
    ],
)
async def test_a_bad_certificate_gets_no_login(
    behind_tls, reader, authority, certificate, trusted, words
):
    proxy = behind_tls(**certificate)
    url = f"https://{proxy.address}"
    exporter = reader(url, tls={"ca_file": authority.file} if trusted else {})
    assert reason(await exporter.scrape()) == "tls"
    assert words in exporter.snapshot.failure.detail
    assert proxy.requests == []
    assert depths(await reader(url, tls={"insecure_skip_verify": True}).scrape()) == DEPTHS


async def test_own_ca_and_server_name(behind_tls, reader, authority):
    proxy = behind_tls(name="broker.example")
    tls = {"ca_file": authority.file, "server_name": "broker.example"}
    exporter = reader(f"https://{proxy.address}", tls=tls)
    for _ in range(3):
        assert depths(await exporter.scrape()) == DEPTHS
    assert proxy.connections <= 2


async def test_https_to_a_plain_port(proxy, reader):
    # The port may hang up on the handshake or answer it in plain text.
    assert reason(await reader(f"https://{proxy.address}").scrape(5)) in {"tls", "timeout"}
    assert proxy.requests == []


async def test_a_client_certificate_is_sent_and_rotates(behind_tls, reader, authority, tmp_path):
    proxy = behind_tls(clients=authority)
    url, trust = f"https://{proxy.address}", {"ca_file": authority.file}
    # TLS 1.3 refuses a client after the handshake, and the alert can be lost to a reset.
    refused = {"tls", "connection_failed"}
    assert reason(await reader(url, tls=trust).scrape()) in refused

    identity = Authority(tmp_path / "stranger").issue("exporter")
    exporter = reader(url, tls=trust | identity)
    assert reason(await exporter.scrape()) in refused
    authority.issue("exporter", into=identity)
    assert depths(await exporter.scrape()) == DEPTHS

    Path(identity["key_file"]).unlink()  # noqa: ASYNC240
    assert depths(await exporter.scrape()) == DEPTHS


async def test_a_ca_that_is_withdrawn_stops_being_trusted(behind_tls, reader, authority, tmp_path):
    exporter = reader(f"https://{behind_tls().address}", tls={"ca_file": authority.file})
    assert depths(await exporter.scrape()) == DEPTHS
    Authority(tmp_path / "new").file.replace(authority.file)
    assert reason(await exporter.scrape()) == "tls"
