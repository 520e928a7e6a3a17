"""Nothing that goes wrong with the exporter may take the broker's pod out of service."""

import os
import signal
import sys
from pathlib import Path

import psutil
import pytest
import yaml

from tests.lab.exporter import answers
from tests.lab.processes import ROOT, Process, free_port

SIDECAR = ROOT / "deploy/kustomize/sidecar"
CONTAINER = yaml.safe_load((SIDECAR / "container.yaml").read_text())[0]["value"]


def test_the_pod_waits_for_no_probe_secret_or_config_map():
    [volume] = yaml.safe_load((SIDECAR / "pod.yaml").read_text())["spec"]["template"]["spec"][
        "volumes"
    ]
    references = [
        volume["secret"],
        CONTAINER["envFrom"][0]["configMapRef"],
        CONTAINER["env"][0]["valueFrom"]["secretKeyRef"],
    ]
    assert [each.get("optional") for each in references] == [True] * 3
    assert [key for key in CONTAINER if key.endswith("Probe")] == []


def test_the_container_outlives_a_bad_setting_and_a_crash_and_ends_on_sigterm(tmp_path, own):
    config, address = tmp_path / "config.yml", f"127.0.0.1:{free_port()}"
    config.write_text("brokres: []")
    # A shell cannot trap a signal that it inherits as ignored, as it does under nohup.
    command = ["env", "--default-signal=HUP"]
    command += [part.replace("sleep 10", "sleep 0.1") for part in CONTAINER["command"]]
    command += [f"--config.file={config}", f"--web.listen-address={address}"]
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    container = own(Process(command, tmp_path / "log", env=os.environ | {"PATH": path}))

    def exporter():
        container.wait_until(lambda: answers(f"http://{address}/-/ready"), "the exporter")
        return psutil.Process(container.pid).children()[0]

    try:
        container.wait_until(lambda: "brokres" in container.output(), "the refusal")
        config.write_text("brokers: []")
        first = exporter()
        first.kill()
        container.wait_until(lambda: not first.is_running(), "the crash")
        second = exporter()
        container.child.send_signal(signal.SIGHUP)
        container.wait_until(lambda: "configuration reloaded" in container.output(), "the reload")
        assert psutil.Process(container.pid).children() == [second]
    finally:
        status = container.terminate()
    assert status == 0
    with pytest.raises(psutil.NoSuchProcess):
        second.status()
