import subprocess
import sys

import pytest

from tests.lab.exporter import http_get
from tests.lab.processes import ROOT


def run(*command):
    subprocess.run([str(part) for part in command], check=True, cwd="/")


def installed(folder, requirement):
    run(sys.executable, "-m", "venv", folder)
    run(folder / "bin/pip", "install", "--quiet", requirement)
    return [folder / "bin/amq-exporter"]


@pytest.mark.heavy
@pytest.mark.brokers("classic-6.3")
def test_a_wheel_and_a_git_url_serve_what_the_checkout_does(lab, tmp_path):
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", tmp_path, ROOT)
    [wheel] = tmp_path.glob("*.whl")
    commands = [
        installed(tmp_path / "wheel", wheel),
        installed(tmp_path / "git", f"git+{ROOT.as_uri()}"),
    ]
    broker = lab.broker()
    broker.send("orders", 3)

    def served(exporter):
        metrics = exporter.scrape()
        assert metrics.get("activemq_queue_messages", "orders") == 3
        assert broker.address in http_get(exporter.url)
        return {(sample.name, *sample.labels.items()) for sample in metrics.samples}

    expected = served(lab.exporter(broker))
    for command in commands:
        assert served(lab.exporter(broker, command=command)) == expected
