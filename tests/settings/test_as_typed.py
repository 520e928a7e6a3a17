"""What people type gives the same result as the clean form."""

import pytest

from amq_exporter.settings.files import read_password

CLEAN = "username: admin\npassword: pä\nbrokers:\n  - url: mq:8161\n    include: [a, b]\n"


@pytest.mark.parametrize(
    "file",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "  \n\n"),
        CLEAN.encode("utf-16"),
        f"---\n{CLEAN}...\n",
        f"---\n{CLEAN}---\n# The end.\n",
        CLEAN + "ha_group:\norigin: null\ntls: ~\n",
        CLEAN.replace("pä", "|\n  pä"),
    ],
    ids=["BOM", "CRLF", "spaces", "UTF-16", "markers", "closing marker", "nulls", "block"],
)
def test_the_file(load, file):
    assert load(file=file).targets() == load(file=CLEAN).targets()


@pytest.mark.parametrize(
    "password", ["0123", "1e3", "1.10", "no", "2024-01-01", "12:30", "pa$$w${ord}", "a#b", "пароль"]
)
def test_a_password_stays_as_typed(load, password):
    for settings in (
        load(file=f"username: admin\npassword: {password}"),
        load(USERNAME="admin", PASSWORD=password),
        load(USERNAME="admin\r", PASSWORD=f"{password}\r\n"),
    ):
        assert (settings.username, settings.password.get_secret_value()) == ("admin", password)
        assert password not in repr(settings.password)


@pytest.mark.parametrize("form", ["{}", "{}\n", "{} \r\n", "\ufeff{}\r\n", "\n{}\n\n"])
def test_a_password_file(tmp_path, form):
    (tmp_path / "password").write_bytes(form.format("#pä $s").encode())
    assert read_password(tmp_path / "password") == "#pä $s"


@pytest.mark.parametrize("typed", ["90", "90s", "90.0", "1m30s", "1.5m", "90 S", "90000ms"])
def test_a_duration(load, typed):
    assert load(file=f"scrape: {{timeout: {typed}}}").scrape.timeout == 90


@pytest.mark.parametrize("typed", ["1048576", "1MiB", "1 mib", "1024KiB"])
def test_a_size(load, typed):
    assert load(f"--broker.max-reply-bytes={typed}").max_reply_bytes == 1 << 20


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("mq", "http://mq:8161"),
        (" MQ:8161/ ", "http://mq:8161"),
        ("HTTP://mq:8161", "http://mq:8161"),
        ("http://mq", "http://mq:80"),
        ("https://mq/api/jolokia/", "https://mq:443/api/jolokia"),
        ("mq:8161/admin/queues.jsp?x=1#y", "http://mq:8161/admin/queues.jsp"),
        ("my_broker:80", "http://my_broker:80"),
        ("[::1]", "http://[::1]:8161"),
        ("https://[2001:DB8::1]:8443/", "https://[2001:db8::1]:8443"),
    ],
)
def test_a_url(load, typed, url):
    assert str(load(f"--broker.url={typed}").brokers[0].url) == url


def test_a_user_name_in_the_url(load):
    (broker,) = load("--broker.url=http://me%40corp@mq:8161", PASSWORD="x").targets()
    assert (broker.login_name, broker.label, str(broker.url)) == (
        "me@corp",
        "mq:8161",
        "http://mq:8161",
    )


@pytest.mark.parametrize(
    ("typed", "address"), [(":1", ":1"), ("1", ":1"), ("[::1]:1", "[::1]:1"), ("host:1", "host:1")]
)
def test_a_listen_address(load, typed, address):
    assert str(load(f"--web.listen-address={typed}").web.listen_address) == address
