"""A wrong setting stops start-up, and the message names the place, the key and the cause."""

import socket
import subprocess

import pytest
import yaml

from amq_exporter.cli.main import main
from tests.faults.certificates import Authority
from tests.lab.exporter import COMMAND
from tests.lab.processes import free_port
from tests.web.test_gate import hashed

SECRET = "hunter2"


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("max_destination: 1", "unknown key 'max_destination'; did you mean 'max_destinations'?"),
        ("brokers: [{url: a, tls: {cafile: x}}]", "brokers[0].tls: unknown key 'cafile'; did you"),
        ("collectors: {queue: no}", "collectors: unknown collector 'queue'; did you mean 'queues'"),
        ("\n", "is empty"),
        ("brokers: [{name: a}]", "brokers[0].url: is required"),
        ("brokers: [a, 'tcp://b:61616']", "brokers[1].url: must be the http or https address"),
        ("brokers: [a, 'http://a:8161/']", "brokers: two brokers are called a:8161"),
        ("scrape: {timeout: soon}", "scrape.timeout: not a duration"),
        ("scrape: {timeout: nan}", "scrape.timeout: Input should be"),
        ("max_reply_bytes: 1,000", "max_reply_bytes: not a size"),
        ("thresholds: {heap_ratio: 90}", "thresholds.heap_ratio: Input should be less than"),
        ("include: '*.orders'", "include: '*.orders' is a broker's wildcard"),
        ("include: orders.>", "include: 'orders.>' is a broker's wildcard"),
        ("include: a{9999999999}", "include: the regular expression is too large"),
        ("password_file: missing", "password_file: cannot read missing: No such file"),
        ("password_file: ~nobody-at-all/x", "password_file: cannot read ~nobody-at-all/x"),
        ("tls: {ca_file: exporter.yml}", "tls: not PEM certificates"),
        ("username: a\npassword: #1", "brokers: localhost:8161 has a username but no password"),
        ("username: a\nusername: b", "line 2: username is given twice"),
        ("log:\n\tlevel: info", "line 2: YAML does not allow tabs"),
        ("name: !!timestamp 2t", "line 1: could not determine a constructor for the tag"),
        ("name: !!bool maybe", "line 1: could not determine a constructor for the tag"),
        ("brokers: [http//mq:8161]", "brokers[0].url: not a URL"),
        ("name:\xa0a\nurl: b", "line 2: mapping values are not allowed here; the file holds a no-"),
        ("- a", "must be a mapping"),
        ("password: pä".encode("latin-1"), "line 1 is not UTF-8 text"),
    ],
)
def test_the_file(refusal, file, message):
    assert f"amq-exporter: exporter.yml: {message}" in refusal(file=file)


def test_flags_and_variables_are_named_as_given(refusal):
    printed = refusal("--scrape.timeout=0", "--broker.url=::1", COLLECTOR_MAX_DESTINATIONS="-1")
    assert {line.split(": ")[1] for line in printed.splitlines()} == {
        "--scrape.timeout",
        "--broker.url",
        "AMQ_EXPORTER_COLLECTOR_MAX_DESTINATIONS",
    }
    assert "did you mean '--log.level'?" in refusal("--loglevel=info")
    assert "missing.yml: cannot read it" in refusal("--config.file=missing.yml")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\n", "is empty"),
        (b"# the broker\nhunter2\n", "must hold the password alone"),
        (SECRET.encode("utf-16"), "is not UTF-8"),
    ],
)
def test_the_password_file(refusal, tmp_path, content, cause):
    (tmp_path / "secret").write_bytes(content)
    printed = refusal(USERNAME="admin", PASSWORD_FILE="secret")
    assert f"AMQ_EXPORTER_PASSWORD_FILE: {tmp_path / 'secret'} {cause}" in printed
    assert SECRET not in printed


@pytest.mark.parametrize(
    "file",
    [
        *(f"password: {mark}{SECRET}" for mark in ("*", "!", "!!", "@", "[", "{", '"', "!!int ")),
        f"password: [{SECRET}]",
        f"password: a: {SECRET}",
        f"password:{SECRET}",
        f"pasword: {SECRET}",
        f"brokers: [{{url: a, password:{SECRET}}}]",
        f"brokers: [{{url: a, password: a,{SECRET}}}]",
        f"brokers: ['http://admin:{SECRET}@mq']",
        f"brokers: ['admin:{SECRET}/@mq']",
    ],
)
def test_no_message_repeats_a_password_from_the_file(refusal, file):
    assert SECRET not in refusal(file=file)


@pytest.mark.parametrize(
    "flags", [[f"--password={SECRET}"], ["--password", SECRET], [f"-p{SECRET}"], [SECRET]]
)
def test_no_flag_takes_a_password(refusal, flags):
    assert SECRET not in refusal(*flags)


REQUIRED = {"client_auth_type": "RequireAndVerifyClientCert"}


@pytest.mark.parametrize(
    ("tls", "others", "message"),
    [
        ({"cipher_suites": ["x"]}, {}, "tls_server_config: cipher_suites is not supported"),
        ({"key": SECRET}, {}, "tls_server_config: key is not supported here; use key_file"),
        ({"certfile": "x"}, {}, "tls_server_config: unknown key 'certfile'; did you mean"),
        ({"key_file": None}, {}, "tls_server_config.key_file: is required"),
        ({"key_file": "ca.pem"}, {}, "tls_server_config: cert_file and key_file are not"),
        ({"min_version": "TLS10"}, {}, "tls_server_config.min_version: Input should be 'TLS12'"),
        ({"min_version": "TLS13", "max_version": "TLS12"}, {}, "tls_server_config: min_version"),
        ({"client_auth_type": "RequireAnyClientCert"}, {}, "tls_server_config.client_auth_type"),
        ({"client_ca_file": "ca.pem"}, {}, "tls_server_config: client_ca_file needs"),
        ({"client_allowed_sans": ["a"]}, {}, "tls_server_config: client_allowed_sans needs"),
        (REQUIRED, {}, "tls_server_config: client_auth_type needs client_ca_file"),
        (REQUIRED | {"client_ca_file": "web.yml"}, {}, "tls_server_config: client_ca_file holds"),
        ({}, {"rate_limit": {"burst": 1}}, "rate_limit is not supported"),
        ({}, {"http_server_config": {"http2": True}}, "http_server_config.http2: HTTP/2 is not"),
        ({}, {"http_server_config": {"headers": {"Server": "x"}}}, "http_server_config.headers"),
        ({}, {"basic_auth_users": {"p": SECRET}}, "basic_auth_users.p: not a bcrypt hash"),
        ({}, {"basic_auth_users": {"p": None}}, "basic_auth_users.p: Input should be"),
    ],
)
def test_the_web_file(refusal, tmp_path, tls, others, message):
    file = tmp_path / "web.yml"
    files = Authority(tmp_path).issue("127.0.0.1")
    file.write_text(yaml.safe_dump({"tls_server_config": files | tls, **others}))
    printed = refusal("--web.config.file=web.yml")
    assert f"{file}: {message}" in printed
    assert SECRET not in printed


def start(*flags):
    command = [*COMMAND, f"--broker.url=127.0.0.1:{free_port()}", *flags]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2
    (line,) = done.stderr.splitlines()
    return line


def test_a_bad_web_file_stops_the_real_command(tmp_path):
    (tmp_path / "web.yml").write_text("basic_auth_user: {}")
    listen = f"--web.listen-address=127.0.0.1:{free_port()}"
    assert "did you mean 'basic_auth_users'" in start(
        listen, f"--web.config.file={tmp_path}/web.yml"
    )


def test_a_port_in_use_stops_the_real_command():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        line = start(f"--web.listen-address=127.0.0.1:{taken.getsockname()[1]}")
    assert "--web.listen-address: cannot listen on" in line


def test_browsing_by_the_server_is_refused_with_what_to_do(refusal, load):
    assert "use check --browse" in refusal("--collector.browse")
    assert "use check --browse" in refusal(COLLECTOR_BROWSE="true")
    assert "use check --browse" in refusal(file="collectors: {browse: true}")
    assert load("--no-collector.browse").collectors == {}


@pytest.mark.parametrize("text", ["# To do.\n", "basic_auth_users:\n"])
def test_a_web_configuration_that_sets_nothing(refusal, tmp_path, text):
    (tmp_path / "web.yml").write_text(text)
    assert "web.yml: sets nothing" in refusal("--web.config.file=web.yml")


@pytest.mark.parametrize(
    "text",
    [
        "{username: a, password: b, probe: {allow: '192.0.2.*'}}",
        "probe: {logins: {pods: {username: a, password: b, allow: '192.0.2.*'}}}",
    ],
)
def test_only_a_known_caller_can_have_a_password_sent_to_a_range(
    refusal, command_line, tmp_path, text
):
    assert "any address in 192.0.2.*:8161" in refusal(file=text)
    (tmp_path / "web.yml").write_text(f"basic_auth_users: {{p: {hashed('secret')}}}")
    for flag in ("--web.config.file=web.yml", "--web.listen-address=127.0.0.1:19161"):
        assert main(command_line(flag, "--config.check", file=text)) == 0
