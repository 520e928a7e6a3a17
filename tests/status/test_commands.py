"""`/api/status`, `check --exporter` and `top`, on an exporter that reads a fake broker."""

import signal
import subprocess
import termios
from subprocess import PIPE

import pytest

from amq_exporter.cli.main import main
from tests.diagnosis.commands import Check, Top
from tests.fake.brokers import FakeClassic
from tests.fake.server import FakeServer
from tests.faults.certificates import Authority
from tests.lab.broker import PASSWORD
from tests.lab.exporter import COMMAND, STEPPED, http_get
from tests.lab.processes import free_port
from tests.status.terminal import Terminal
from tests.web.requests import basic, get
from tests.web.test_gate import Guarded, hashed

ODD = "[red]ü\x1b[2J\u202e:smile:"
SHOWN = r"[red]ü\x1b[2J\u202e:smile:"


@pytest.fixture
def fake():
    return FakeClassic()


@pytest.fixture
def server(fake, own):
    return own(FakeServer(fake))


@pytest.fixture
def command(capsys):
    """Runs in this process, and gives the exit status and all the output."""

    def run(*arguments):
        try:
            status = main(arguments)
        except SystemExit as refusal:
            status = refusal.code
        return status, "".join(capsys.readouterr())

    return run


def watch(exporter, minutes):
    for _ in range(2 * minutes):
        exporter.step(30)
        exporter.scrape()


def test_check_follows_the_exporter_and_never_asks_the_broker(fake, server, start, command):
    orders = fake.queue("orders")
    flags = f"--broker.url={server.address}", "--alerts.threshold=max_age_seconds=1m"
    exporter = start(*flags, "--alerts.critical=orders", command=STEPPED)
    flag = f"--exporter={exporter.address}"

    def outcome(*more):
        asked = len(server.reply_sizes)
        result = command("check", flag, *more)
        for path in ("/", "/?name=orders", "/api/status?name=orders"):
            http_get(exporter.url + path)
        assert len(server.reply_sizes) == asked
        return result

    status, text = outcome()
    assert (status, "not been scraped yet" in text) == (2, True)
    assert command("top", flag)[0] == 2
    watch(exporter, 1)
    status, text = outcome()
    assert (status, "watched for only" in text) == (2, True)
    watch(exporter, 2)
    assert outcome()[0] == 0

    orders.update(QueueSize=5, EnqueueCount=5)
    watch(exporter, 3)
    assert Check(flag).findings.about("orders") >= {"critical_queue_failing", "messages_too_old"}
    assert outcome()[0] == outcome("--ignore=critical_queue_failing")[0] == 1
    assert outcome("--ignore=critical_queue_failing,messages_too_old")[0] == 0
    history = exporter.status(name="orders")["backlogs"][0]["detail"]["history"]
    assert (history[0]["depth"], history[-1]["depth"], history[-1]["seconds_ago"]) == (0, 5, 0)

    server.fail(503)
    watch(exporter, 1)
    status, text = outcome()
    assert (status, "critical_queue_failing" in text, "HTTP 503" in text) == (2, True, True)


def test_a_wrong_address_or_parameter_is_named(server, start, command):
    exporter = start(config={"brokers": []})
    for address, said in (
        (f"127.0.0.1:{free_port()}", "connection refused"),
        (f"{exporter.url}/metrics", "HTTP 404; give the address of its status page"),
        (f"https://{exporter.address}", "whether it wants http, https"),
        (exporter.url, "no broker configured"),
        (f"http://me:{PASSWORD}@{exporter.address}", "with no password"),
        ("", "write it like host:19161"),
    ):
        for name in ("check", "top"):
            status, text = command(name, f"--exporter={address}")
            assert (status, said in text, PASSWORD in text) == (2, True, False), text
    server.brokers["/api/status"] = None
    server.fail(200)
    assert "not a status" in command("check", f"--exporter={server.url}")[1]
    for query in ("sort=size", "page=0", "limit=-1", "page=x"):
        assert get(exporter.address, f"/api/status?{query}").status == 400
        assert get(exporter.address, f"/?{query}").status == 400


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["check", "--exporter=127.0.0.1:1", "--browse"], "--browse has no effect"),
        (
            ["top", "--exporter=127.0.0.1:1", "--alerts.critical=a"],
            "--alerts.critical has no effect",
        ),
        (["top", "--exporter.ca-file=a"], "needs --exporter"),
        (["top", "--exporter=me@127.0.0.1:1"], "a login takes both"),
        (["top", "--exporter=me@127.0.0.1:1", "--exporter.password-file=none"], "cannot read none"),
        (["top", "--exporter=https://127.0.0.1:1", "--exporter.ca-file=none"], "cannot read"),
    ],
)
def test_flags_that_cannot_work_are_refused(command, arguments, said):
    status, text = command(*arguments)
    assert status == 2
    assert said in text


def test_a_port_with_a_login_takes_its_own_and_names_every_consumer(
    fake, server, start, own, tmp_path, command
):
    fake.queue("orders", 5, ConsumerCount=1)
    fake.consumer("orders", client="till-7", DispatchedQueueSize=3)
    authority, file = Authority(tmp_path / "ca"), tmp_path / "password"
    config = {"basic_auth_users": {"ann": hashed("pä:ss")}}
    guarded = own(
        Guarded(tmp_path, server, config | {"tls_server_config": authority.issue("127.0.0.1")})
    )
    guarded.process.wait_until(lambda: "listening" in guarded.process.output(), "the port")
    guarded.scrape(basic("ann", "pä:ss"), authority.client_context())
    trusting = f"--exporter.ca-file={authority.file}"
    login = f"--exporter=https://ann@{guarded.address}", f"--exporter.password-file={file}"

    file.write_text("wrong")
    for flags, said in (
        (login, "certificate is not trusted"),
        ((f"--exporter=https://{guarded.address}", trusting), "HTTP 401"),
        ((*login, trusting), "HTTP 401"),
        ((f"--exporter=ann@{guarded.address}", login[1], trusting), "HTTP 401"),
    ):
        status, text = command("top", "orders", *flags)
        assert (status, said in text) == (2, True), text
    file.write_text("pä:ss\n")
    [client] = Top("orders", *login, trusting).clients
    assert (client["CLIENT"], client["HELD"]) == ("till-7", "3")

    unguarded = start(f"--broker.url={server.address}")
    assert "till-7" not in unguarded.scrape().text
    status, text = command("top", "orders", f"--exporter={unguarded.url}")
    assert (status, "till-7" in text, "unless its port has a login" in text) == (0, False, True)


def test_top_in_a_pipe_is_plain_and_whole(fake, server):
    for number in range(200):
        fake.queue(f"q{number}", number)
    fake.queue("odd", 1000, Name=ODD)
    flags = f"--broker.url={server.address}", "--interval=1"

    top = Top(*flags, "--sort=depth")
    assert top.status == 0
    assert all(line.isprintable() for line in top.output.splitlines())
    assert [(row["BACKLOG"], row["DEPTH"]) for row in top.rows[:2]] == [
        (SHOWN, "1,000"),
        ("q199", "199"),
    ]
    assert len(top.rows) == 201
    assert set(top.states.values()) == {"unknown"}

    unread = subprocess.Popen([*COMMAND, "top", *flags], stdout=PIPE, stderr=PIPE)
    unread.stdout.close()
    with unread:
        assert (unread.stderr.read(), unread.wait()) == (b"", 141)

    missing = Top("ordres", *flags)
    assert (missing.status, "is called ordres" in missing.output) == (2, True)


def test_check_asks_a_shard_only_about_the_brokers_that_it_scrapes(server, start, command):
    exporter = start(f"--broker.url={server.address}", "--broker.url=127.0.0.1:1")
    exporter.scrape(f"/probe?target={server.address}")
    flags = "check", f"--exporter={exporter.url}"

    assert "Broker 127.0.0.1:1\n" in command(*flags)[1]
    _, text = command(*flags, f"--exporter.broker={server.address}")
    assert server.address in text
    assert "Broker 127.0.0.1:1\n" not in text


def test_top_tries_a_refused_login_once(server):
    asked = []
    server.fault = lambda text: asked.append(text) or 401
    top = Top(f"--broker.url={server.address}")
    assert (top.status, "down" in top.output, "401" in top.output, len(asked)) == (2, True, True, 1)


def test_top_follows_an_exporter_in_a_terminal_and_leaves_it_as_it_was(fake, server, start, own):
    orders = fake.queue("orders." + "x" * 200, 77)
    fake.queue("odd", 50, Name=ODD)
    for number in range(50):
        fake.queue(f"q{number}")
    exporter = start(f"--broker.url={server.address}")
    exporter.scrape()
    terminal = own(Terminal(f"--exporter={exporter.url}", "--interval=1", columns=80, lines=12))

    screen = terminal.wait_for(" 77 ").plain
    assert max(map(len, screen.split("\n"))) <= 80
    assert len(screen.split("\n")) == 12
    assert all(
        text in screen for text in (SHOWN[:16], "orders.xxx", "52 backlogs", "More is below")
    )
    orders.update(QueueSize=1234, EnqueueCount=1234)
    exporter.scrape()
    terminal.wait_for(" 1,234 ")
    exporter.kill()
    assert "orders" not in terminal.wait_for("no status from the exporter").plain

    assert terminal.quit() == 0
    assert termios.tcgetattr(terminal.device)[3] & termios.ECHO
    assert "\x1b[2J\u202e" not in terminal.read()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_top_on_a_broker_gives_the_terminal_back_at_a_signal(fake, server, own, ending):
    fake.queue("orders", 77)
    terminal = own(Terminal(f"--broker.url={server.address}"))
    terminal.wait_for(" 77 ")
    terminal.child.send_signal(ending)

    assert terminal.wait() == 0
    assert "\x1b[?1049l" in terminal.read()
    assert termios.tcgetattr(terminal.device)[3] & termios.ECHO
