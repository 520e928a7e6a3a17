"""The README's commands, from a wheel in an empty folder to a notification."""

import json
import os
import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.deploy.tools import apt_install, run
from tests.lab.alertmanager import _Handler
from tests.lab.broker import PASSWORD
from tests.lab.exporter import answers, http_get
from tests.lab.processes import ROOT, Process, free_port, wait_until
from tests.lab.prometheus import UNPACKED, tool

QUICK_START = (ROOT / "README.md").read_text().partition("## Quick start")[2]
INSTALL, START = re.findall(r"```sh\n(.*?)```", QUICK_START, re.DOTALL)
QUEUE = "orders"


class Slack(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.received = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def first(self, alert):
        def sent():
            return [note for note in self.received if f"ActiveMQ{alert}: " in note.text]

        return wait_until(sent, alert, timeout=420, interval=0.5)[0]

    def kill(self):
        self.shutdown()
        self.server_close()


def replaced(text, changes):
    return re.sub("|".join(map(re.escape, changes)), lambda found: changes[found[0]], text)


def files(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def machine(folder):
    """The environment of a user who has pipx, Prometheus and Alertmanager."""
    apt_install("pipx=pipx")
    programs = folder / "bin"
    programs.mkdir(parents=True)
    for name in ("prometheus", "alertmanager"):
        (programs / name).symlink_to(tool(name))
    return os.environ | {
        "PATH": f"{programs}:{os.environ['PATH']}",
        "PIPX_HOME": str(folder / "pipx"),
        "PIPX_BIN_DIR": str(programs),
        "PIP_COMPILE": "0",
    }


@pytest.mark.heavy
@pytest.mark.timeout(900)
@pytest.mark.brokers("classic")
def test_the_readme_leads_from_a_wheel_to_a_page_and_a_warning(lab, tmp_path):
    """Only the package, the addresses and the password differ from the README's."""
    build = ("wheel", "--quiet", "--no-deps", "--no-build-isolation", "-w", tmp_path, ROOT)
    run(sys.executable, "-m", "pip", *build)
    [wheel] = tmp_path.glob("*.whl")
    broker, slack = lab.new_broker().configure().launch(), lab.own(Slack())
    ports = {f"localhost:{port}": f"127.0.0.1:{free_port()}" for port in (19161, 9090, 9093)}
    changes = ports | {
        "pipx install .": f"pipx install {wheel}",
        "https://hooks.slack.com": f"http://127.0.0.1:{slack.server_port}",
        "localhost:8161": broker.address,
        "PASSWORD=secret": f"PASSWORD={PASSWORD}",
    }
    home = tmp_path / "empty"
    home.mkdir()
    shell = {"cwd": home, "env": machine(tmp_path / "machine")}

    run("bash", "-ec", replaced(INSTALL, changes), **shell)

    monitoring = home / "monitoring"
    from_wheel = files(monitoring)
    if UNPACKED.exists():  # Debian's Alertmanager looks for its own templates in usr/.
        (home / "usr").symlink_to(UNPACKED / "usr")
    broker.wait_until_active()
    broker.send(QUEUE, 1)
    for number, line in enumerate(replaced(START, changes).splitlines()):
        lab.own(Process(["bash", "-c", f"exec env {line}"], tmp_path / f"{number}.log", **shell))
    exporter, prometheus, _ = ports.values()
    query = f"http://{prometheus}/api/v1/query?query=activemq_up"
    wait_until(lambda: answers(query) and '"1"]' in http_get(query), "a first scrape", 120)
    broker.dead_letter("invoices")
    assert broker.address in http_get(f"http://{exporter}")

    with ThreadPoolExecutor() as pool:
        installing = pool.submit(install_from_git, tmp_path / "other")
        page, text = slack.first("CriticalQueueFailing"), slack.first("DLQGrowing").text
    assert page.title.startswith(f"[FIRING] {QUEUE} on {broker.address}: ")
    links = dict(re.findall(r"^(Runbook|Dashboard): (\S+)$", text, re.MULTILINE)[::-1])
    runbook = links["Runbook"].removeprefix("https://git.example.com/ops/monitoring/blob/main/")
    assert (monitoring / runbook).read_text().startswith("# ActiveMQDLQGrowing")
    link = urlsplit(links["Dashboard"])
    uid = links["Dashboard"].removeprefix("https://grafana.example.com/d/").partition("?")[0]
    board = json.loads((monitoring / f"grafana/dashboards/{uid}.json").read_text())
    assert board["uid"] == uid == "activemq-destination"
    chosen = {name[4:]: value for name, [value] in parse_qs(link.query).items() if "var-" in name}
    assert chosen == {"instance": exporter, "broker": broker.address, "destination": broker.dlq}
    assert chosen.keys() <= {variable["name"] for variable in board["templating"]["list"]}

    # What is committed may differ from the working tree, so only the files' names are compared.
    assert installing.result() >= {name for name in from_wheel if name.parts[0] == "grafana"}
    assert {name.parts[0] for name in installing.result()} >= {"alerts", "docs", "prometheus.yml"}
    from_git = lab.exporter(broker, command=[tmp_path / "other/bin/amq-exporter"])
    assert from_git.scrape().get("activemq_queue_messages", broker.dlq) == 1


def install_from_git(folder):
    """The names of the files that the same commands write on another machine."""
    environment = machine(folder)
    # pipx takes no URL without a host.
    commands = replaced(INSTALL, {"pipx install .": f"pipx install git+file://localhost{ROOT}"})
    run("bash", "-ec", commands, cwd=folder, env=environment)
    return set(files(folder / "monitoring"))
