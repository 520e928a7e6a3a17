"""Flags beat variables, which beat the file."""

from pathlib import Path

import pytest

from amq_exporter.settings import SettingsError


def test_each_layer_beats_the_one_below(load):
    file, variable, flag = "max_destinations: 1", {"COLLECTOR_MAX_DESTINATIONS": "2"}, "=3"
    assert load().max_destinations == 0
    assert load(file=file).max_destinations == 1
    assert load(file=file, COLLECTOR_MAX_DESTINATIONS="").max_destinations == 1
    assert load(file=file, **variable).max_destinations == 2
    assert load(f"--collector.max-destinations{flag}", file=file, **variable).max_destinations == 3


def test_switches(load):
    file = "collectors: {age: off, jvm: off, store: off}"
    (broker,) = load(
        "--no-collector.jvm", file=file, COLLECTOR_AGE="1", COLLECTOR_JVM="1"
    ).targets()
    assert [broker.collects(name) for name in ("age", "jvm", "store")] == [True, False, False]


def test_a_list_is_replaced_and_a_section_is_merged(load):
    file = "brokers: [a]\nlog: {level: debug, format: json}"
    settings = load("--log.level=WARN", file=file, BROKER_URL="b, c")
    assert [broker.label for broker in settings.targets()] == ["b:8161", "c:8161"]
    assert (settings.log.level, settings.log.format) == ("warning", "json")
    assert [b.label for b in load("--broker.url=d", BROKER_URL="b").targets()] == ["d:8161"]


def test_a_brokers_own_key_beats_the_default_for_all(load):
    file = "brokers: [a, {url: b, username: own, password: its}]\npassword_file: missing"
    logins = [
        (broker.login_name, broker.password.get_secret_value())
        for broker in load(file=file, USERNAME="all", PASSWORD="ours").targets()
    ]
    assert logins == [("all", "ours"), ("own", "its")]


def test_a_collector_flag_beats_a_brokers_own_key(load):
    file = "brokers: [{url: a, max_destinations: 9, collectors: {age: on, jvm: off}}]"
    (broker,) = load("--no-collector.age", file=file, COLLECTOR_MAX_DESTINATIONS="2").targets()
    assert (broker.max_destinations, broker.collectors) == (2, {"age": False, "jvm": False})


def test_a_flag_does_not_reach_a_broker_through_a_yaml_alias(load):
    file = "tls: &tls {server_name: x}\nbrokers: [a, {url: b, tls: *tls}]"
    brokers = load("--broker.tls.insecure-skip-verify", file=file).targets()
    assert [broker.tls.insecure_skip_verify for broker in brokers] == [True, False]


def test_paths_in_the_file_are_beside_it_and_others_are_where_we_run(load, tmp_path):
    (tmp_path / "etc").mkdir()
    (tmp_path / "etc/exporter.yml").write_text("data_directory: data")
    settings = load("--broker.config-file=broker.xml", CONFIG_FILE="etc/exporter.yml")
    assert settings.data_directory == Path("etc/data")
    assert settings.broker_config_file == tmp_path / "broker.xml"


@pytest.mark.parametrize("variable", ["PASWORD", "ALERTS_CRITCAL", "CRITICAL", "CONFIG", "USER"])
def test_a_misspelt_variable_is_refused(load, variable):
    with pytest.raises(SettingsError, match=f"unknown variable AMQ_EXPORTER_{variable}; did you"):
        load(**{variable: "x"})


@pytest.mark.parametrize(
    "variable", ["SERVICE_PORT", "BROKER_PORT", "PORT_19161_TCP", "VERSION", "LOG_FILE", "NAME"]
)
def test_those_of_kubernetes_and_others_are_not(load, variable):
    assert load(**{variable: "x"}).brokers == load().brokers
