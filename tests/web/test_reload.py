"""SIGHUP: validate, then swap."""

import argparse
import signal

import pytest
import yaml

from amq_exporter.cli.options import add_flags
from amq_exporter.cli.serve import _load
from amq_exporter.settings import SettingsError
from tests.fake.server import serve_classic
from tests.faults.fixtures import DEPTHS, depths, reason
from tests.faults.proxy import Exchange, Proxy, answer
from tests.lab.processes import wait_until
from tests.web.requests import reply_to, send_scrape

RELOAD_OK = "amq_exporter_config_last_reload_successful"
RELOADED_AT = "amq_exporter_config_last_reload_success_timestamp_seconds"


def reload(exporter, config=None):
    def outcomes():
        log = exporter.process.output()
        return log.count("reload refused") + log.count('"configuration reloaded')

    if config is not None:
        text = config if isinstance(config, str) else yaml.safe_dump(config)
        exporter.config_file.write_text(text)
    before = outcomes()
    exporter.process.child.send_signal(signal.SIGHUP)
    wait_until(lambda: outcomes() > before, "the reload")


def test_a_good_file_is_swapped_in_and_a_bad_one_is_not(broker, proxy, start):
    first, second = {"name": "a", "url": proxy.address}, {"name": "b", "url": broker.address}
    exporter = start(config={"brokers": [first]})
    sent = exporter.scrape().get("amq_exporter_broker_requests_total")

    for bad in (
        "brokers: [",
        {"brokers": [second], "max_destination": 1},
        "include: a{9999999999}",
    ):
        reload(exporter, bad)
        metrics = exporter.scrape()
        assert (metrics.get(RELOAD_OK), metrics.by("broker", "activemq_up")) == (0, {"a": 1})
    assert "did you mean 'max_destinations'" in exporter.process.output()

    reload(exporter, {"brokers": [first, second | {"include": "orders"}]})
    metrics = exporter.scrape()
    assert metrics.get(RELOAD_OK) == 1
    assert (depths(metrics, broker="a"), depths(metrics, broker="b")) == (DEPTHS, {"orders": 3})
    # The unchanged broker has kept its counters and its connections.
    assert metrics.get("amq_exporter_broker_requests_total", broker="a") > 3 * sent
    assert proxy.connections <= 2
    assert "Traceback" not in exporter.process.output()


def test_only_a_reload_of_both_files_counts_as_a_success(own, start, tmp_path):
    web_file, good = tmp_path / "web.yml", {"brokers": [own(serve_classic()).url]}
    web_file.write_text("http_server_config: {headers: {X-Frame-Options: deny}}")
    exporter = start(f"--web.config.file={web_file}", config=good)
    loaded_at = exporter.scrape().get(RELOADED_AT)
    reload(exporter, "brokers: [")
    assert exporter.scrape().get(RELOADED_AT) == loaded_at
    web_file.write_text("unknown: key")
    reload(exporter, good)
    assert exporter.scrape().get(RELOADED_AT) == loaded_at
    web_file.write_text("http_server_config: {headers: {X-Frame-Options: deny}}")
    assert exporter.scrape().get(RELOADED_AT) > loaded_at


def test_a_scrape_under_way_finishes_with_the_old_brokers(broker, own, proxy, start):
    exporter = start(config={"brokers": [proxy.address]})
    proxy.fail(Exchange.hang)
    scrape = send_scrape(exporter)
    other = own(Proxy(broker))
    reload(exporter, {"brokers": [other.address]})
    proxy.heal()
    assert depths(reply_to(scrape), broker=proxy.address) == DEPTHS
    assert exporter.scrape().by("broker", "activemq_up") == {other.address: 1}


def test_a_reload_tries_a_refused_login_again(proxy, start):
    proxy.fail(answer(401))
    exporter = start(f"--broker.url={proxy.address}")
    assert reason(exporter.scrape()) == "unauthorized"
    proxy.heal()
    assert reason(exporter.scrape()) == "unauthorized"
    reload(exporter)
    assert depths(exporter.scrape()) == DEPTHS
    assert "broker recovered" in exporter.process.output()


def test_a_reload_cannot_count_on_a_protection_of_the_port_that_takes_a_restart(tmp_path):
    """The settings are only loaded, so nothing listens on the address."""
    parser, file = argparse.ArgumentParser(), tmp_path / "exporter.yml"
    add_flags(parser)
    flags = parser.parse_args([f"--config.file={file}"])
    file.write_text("web: {listen_address: ':19161'}")
    at_start = _load(flags)
    probe = {"username": "a", "password": "b", "probe": {"allow": ["192.0.2.*:8161"]}}
    file.write_text(yaml.safe_dump(probe | {"web": {"listen_address": "127.0.0.1:19161"}}))

    assert _load(flags).range_with_password()
    with pytest.raises(SettingsError, match="anyone could have a password sent"):
        _load(flags, at_start)
