"""Files on a dead mount. A FIFO without a writer hangs in the same way."""

import asyncio
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest
import yaml

from amq_exporter import file_threads
from amq_exporter.brokers import filesystem
from amq_exporter.jolokia.reads import Bulk
from amq_exporter.snapshot import Snapshot
from tests.fake.server import serve_classic
from tests.faults.certificates import Authority
from tests.faults.fixtures import reason
from tests.lab.exporter import Metrics, answers, http_get
from tests.lab.processes import wait_until
from tests.web.requests import basic, get
from tests.web.test_gate import RELOAD_OK, hashed

IMPATIENT = """
import sys
from amq_exporter import file_threads
from amq_exporter.cli.main import main
from amq_exporter.web import server
file_threads.HUNG_SECONDS = server._RELOAD_HUNG_SECONDS = 0.5
"""
COMMAND = (sys.executable, "-c", IMPATIENT + "sys.exit(main())")
# More than asyncio's pool has threads on any machine.
MANY = 40


def hang(file):
    fifo = Path(f"{file}.fifo")
    os.mkfifo(fifo)
    fifo.replace(file)


def revive(file, text):
    """The read that hangs gets the text, and so do later ones."""
    with file.open("w") as fifo:
        mended = Path(f"{file}.mended")
        mended.write_text(text)
        mended.replace(file)
        fifo.write(text)


def scrape(exporter):
    return Metrics(http_get(f"{exporter.url}/metrics", timeout=20))


@pytest.fixture
def stub(own):
    return own(serve_classic())


def test_hung_broker_config_files_cost_only_their_findings(stub, start, tmp_path):
    files = [tmp_path / f"{number}.xml" for number in range(MANY)]
    for file in files:
        hang(file)
    brokers = [{"name": f.stem, "url": stub.url, "broker_config_file": str(f)} for f in files]
    exporter = start(config={"brokers": brokers}, command=COMMAND)
    assert list(scrape(exporter).by("broker", "activemq_up").values()) == [1] * MANY

    def unreadable():
        return http_get(exporter.url).count("config_unreadable")

    wait_until(lambda: scrape(exporter) and unreadable() == MANY, "the findings")
    revive(files[0], "<broker/>")
    wait_until(lambda: scrape(exporter) and unreadable() == MANY - 1, "the mended file")
    assert exporter.process.terminate() == 0


def test_a_hung_password_or_ca_holds_one_thread_and_spares_other_brokers(
    stub, own, start, tmp_path
):
    password, authority = tmp_path / "password", Authority(tmp_path / "ca")
    password.write_text("secret")
    secure = own(serve_classic(tls=authority.server_context()))
    brokers = [{"name": "healthy", "url": stub.url}]
    for number in range(MANY):
        tls = {"ca_file": str(authority.file), "server_name": f"host{number}"}
        brokers.append({"name": f"p{number}", "url": stub.url, "password_file": str(password)})
        brokers.append({"name": f"t{number}", "url": secure.url, "tls": tls})
    brokers.append({"name": "known", "url": secure.url, "tls": {"ca_file": str(authority.file)}})
    exporter = start(config={"brokers": brokers}, command=COMMAND)
    assert reason(exporter.scrape("/probe?target=known")) is None
    process = psutil.Process(exporter.process.pid)
    threads = process.num_threads()

    hang(password)
    hang(authority.file)
    for _ in range(3):
        metrics = scrape(exporter)
        reasons = [reason(metrics, broker=name) for name in ("healthy", "known", "p7", "t7")]
        assert reasons == [None, None, "password_file", "tls"]
    # The two files, and a little growth of asyncio's pool.
    assert process.num_threads() <= threads + 2 + 3
    assert exporter.process.output().count("cannot read a file") == 2

    revive(password, "secret")
    wait_until(lambda: reason(scrape(exporter), broker="p7") is None, "the mended file")
    assert exporter.process.terminate() == 0


def test_a_hung_web_configuration_leaves_the_old_one_in_force(stub, start, tmp_path):
    file, login = tmp_path / "web.yml", basic("p", "old")
    file.write_text(yaml.safe_dump({"basic_auth_users": {"p": hashed("old")}}))
    exporter = start(f"--broker.url={stub.url}", f"--web.config.file={file}", command=COMMAND)

    def reload_ok():
        return Metrics(get(exporter.address, "/metrics", login).text).get(RELOAD_OK)

    hang(file)
    assert http_get(f"{exporter.url}/-/healthy", timeout=20) == "OK\n"
    assert get(exporter.address, "/metrics").status == 401
    wait_until(lambda: reload_ok() == 0, "the refusal")
    revive(file, yaml.safe_dump({"basic_auth_users": {"p": hashed("old")}}))
    wait_until(lambda: reload_ok() == 1, "the mended file")
    hang(file)
    assert answers(f"{exporter.url}/-/healthy")
    assert exporter.process.terminate() == 0


def test_a_reload_that_hangs_is_refused_until_the_file_answers(stub, start):
    exporter = start(config={"brokers": [{"name": "old", "url": stub.url}]}, command=COMMAND)
    hang(exporter.config_file)
    exporter.process.child.send_signal(signal.SIGHUP)
    wait_until(lambda: scrape(exporter).get(RELOAD_OK) == 0, "the refusal")
    assert scrape(exporter).by("broker", "activemq_up") == {"old": 1}

    revive(exporter.config_file, yaml.safe_dump({"brokers": [{"name": "new", "url": stub.url}]}))
    wait_until(lambda: scrape(exporter).get(RELOAD_OK) == 1, "the late reload")
    assert scrape(exporter).by("broker", "activemq_up") == {"new": 1}


async def test_a_hung_data_directory_holds_one_thread(monkeypatch, tmp_path):
    calls, mended = [], threading.Event()

    class DeadMount(type(tmp_path)):
        def stat(self, **_options):
            calls.append(self)
            mended.wait()

    monkeypatch.setattr(file_threads, "HUNG_SECONDS", 0.01)
    all_reads = [Bulk(None) for _ in range(MANY)]
    try:
        async with asyncio.timeout(20):
            for reads in all_reads:
                await filesystem.collect(DeadMount(tmp_path), "", reads, Snapshot("a", 0))
    finally:
        mended.set()
    assert len(calls) == 1
    expected = f"cannot read {tmp_path}: the read hangs; check its mount"
    assert {reads.problem for reads in all_reads} == {expected}


@pytest.mark.heavy
def test_check_exits_with_a_hung_data_directory(stub, tmp_path):
    dead_mount = "import shutil, threading; shutil.disk_usage = lambda _: threading.Event().wait()"
    (tmp_path / "kahadb").mkdir()
    flags = (f"--broker.url={stub.url}", f"--broker.data-directory={tmp_path}")
    program = (sys.executable, "-c", f"{IMPATIENT}{dead_mount}\nsys.exit(main())")
    command = (*program, "check", "--interval=1s", "--scrape.timeout=1s", *flags)
    assert (
        "filesystem" in subprocess.run(command, capture_output=True, text=True, timeout=30).stdout
    )


@pytest.mark.heavy
def test_check_exits_with_a_hung_broker_config_file(stub, tmp_path):
    hang(tmp_path / "activemq.xml")
    flags = (f"--broker.url={stub.url}", f"--broker.config-file={tmp_path}/activemq.xml")
    command = (*COMMAND, "check", "--interval=1s", *flags)
    assert "hangs" in subprocess.run(command, capture_output=True, text=True, timeout=30).stdout
