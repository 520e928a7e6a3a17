"""The Dockerfile, built with buildah on a local Debian base. Needs root."""

import json
import os
import signal
import ssl
import zipfile

import psutil
import pytest
import yaml

from amq_exporter import __version__
from amq_exporter.assets.folder import RECORD
from amq_exporter.cli.main import main
from tests.deploy.tools import apt_install, installed, run
from tests.lab.broker import PASSWORD, USER
from tests.lab.processes import ROOT

pytestmark = [pytest.mark.heavy, pytest.mark.timeout(1200)]

BASE = ("--variant=minbase", "--include=python3,python3-venv", "bookworm")
# As a runtime does it: the image's user, PID 1 and a read-only root. The network is the host's.
ENTER = """
root=$1 user=$2; shift 2
mount --bind "$root" "$root" && mount -t proc proc "$root/proc" &&
mount -o remount,bind,ro "$root" && exec chroot --userspec="$user" "$root" "$@"
"""


class Image:
    def __init__(self, folder):
        apt_install("buildah=buildah", "debootstrap=debootstrap")
        self._storage = ("--root", folder / "root", "--runroot", folder / "run")
        debian = installed("debian", BASE, lambda target: run("debootstrap", *BASE, target))
        base = self.buildah("from", "scratch")
        self.buildah("add", base, debian, "/")
        # The build trusts what the host trusts, and uses the host's index.
        self.buildah("add", base, ssl.get_default_verify_paths().cafile, "/etc/host-ca.pem")
        self.buildah("config", "--env", "PIP_CERT=/etc/host-ca.pem", base)
        self.buildah("config", "--env", "SSL_CERT_FILE=/etc/host-ca.pem", base)
        if index := os.environ.get("PIP_INDEX_URL"):
            self.buildah("config", "--env", f"PIP_INDEX_URL={index}", base)
        self.buildah("commit", "--rm", base, "localhost/base")
        arguments = ("--isolation=chroot", "--pull-never", "--build-arg", "BASE=localhost/base")
        self.buildah("build", *arguments, "-t", "localhost/exporter", ROOT)
        inspected = self.buildah("inspect", "--type=image", "localhost/exporter")
        self.config = json.loads(inspected)["OCIv1"]["config"]
        self.root = folder / self.buildah("mount", self.buildah("from", "localhost/exporter"))

    def buildah(self, *arguments):
        return run("buildah", "--storage-driver=vfs", *self._storage, *arguments).strip()

    def command(self, read_only=True):
        namespaces = ("unshare", "--mount", "--pid", "--fork")
        script = ENTER if read_only else ENTER.replace("bind,ro", "bind,rw")
        enter = ("sh", "-c", script, "sh", self.root, self.config["User"])
        return (
            *namespaces,
            *enter,
            "/usr/bin/env",
            *self.config["Env"],
            *self.config["Entrypoint"],
        )


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    assert os.geteuid() == 0, "debootstrap and chroot need root"
    return Image(tmp_path_factory.mktemp("image"))


def test_the_image_holds_the_command_and_no_build_tools(image):
    assert run(*image.command(), "--version").strip() == f"amq-exporter {__version__}"
    assert not (image.root / "source").exists()
    assert not (image.root / "opt/amq-exporter/bin/pip").exists()


@pytest.mark.parametrize(
    ("name", "main_class"), [("plugin", "Counters"), ("artemis-plugin", "ArtemisCounters")]
)
def test_a_plugin_component_s_command_copies_its_jar(image, name, main_class):
    patch = yaml.safe_load((ROOT / "deploy/kustomize" / name / "pod.yaml").read_text())
    [container] = patch["spec"]["template"]["spec"]["initContainers"]
    volume = image.root / container["volumeMounts"][0]["mountPath"].lstrip("/")
    volume.mkdir(exist_ok=True)
    volume.chmod(0o777)

    run(*image.command(read_only=False)[:-1], *container["command"])

    with zipfile.ZipFile(volume / f"amq-exporter-{name}.jar") as jar:
        assert f"amqexporter/{main_class}Plugin.class" in jar.namelist()


def test_it_writes_the_assets(image, tmp_path):
    volume = image.root / "out"
    volume.mkdir()
    volume.chmod(0o777)
    link = "--runbook-base-url=https://git.example.com/ops"
    run(*image.command(read_only=False), "assets", "/out", link)
    assert main(["assets", str(tmp_path), link]) == 0
    assert (volume / RECORD).read_text() == (tmp_path / RECORD).read_text()


@pytest.mark.brokers("classic-6.3", "artemis-2.57")
def test_it_scrapes_a_broker_as_non_root_on_a_read_only_root_and_obeys_sigterm(lab, image):
    broker = lab.broker()
    broker.send("orders", 7)
    (image.root / "etc/password").write_text(PASSWORD)
    login = {"AMQ_EXPORTER_USERNAME": USER, "AMQ_EXPORTER_PASSWORD_FILE": "/etc/password"}
    exporter = lab.exporter(broker, command=image.command(), env=login)
    (process,) = psutil.Process(exporter.process.pid).children()
    try:
        exporter.wait_for("activemq_queue_messages", "orders", value=7)
        assert process.uids().real == 65532
        assert os.statvfs(f"/proc/{process.pid}/root").f_flag & os.ST_RDONLY
        # As PID 1 it would ignore the signal without a handler of its own.
        process.send_signal(signal.SIGTERM)
        assert exporter.process.child.wait(60) == 0
    finally:
        if process.is_running():
            process.kill()
