"""The rules of a version, and the exposition that its own renderer makes of a snapshot."""

import subprocess
import sys

import msgspec

from amq_exporter.metrics.lean import thinned
from amq_exporter.metrics.render import render
from tests.lab.processes import ROOT
from tests.lab.prometheus import rule_files

RELEASED = "fd9062a"
# Decoding drops the fields that the version does not have.
_RENDER = """
import sys, msgspec
from amq_exporter.metrics.render import render
from amq_exporter.snapshot import Snapshot
assert render.__code__.co_filename.startswith(sys.argv[1])
snapshot = msgspec.json.decode(sys.stdin.buffer.read(), type=Snapshot)
sys.stdout.buffer.writelines(render([snapshot]))
"""


class Today:
    def __init__(self):
        self.rule_files = rule_files()

    def exposition(self, snapshot):
        return b"".join(render([thinned(snapshot)]))


class Past:
    """A commit from the repository's history."""

    def __init__(self, folder, commit=RELEASED):
        self._folder = folder.resolve()
        folder.mkdir(parents=True)
        archive = _run("git", "archive", commit, "alerts", "amq_exporter", cwd=ROOT)
        _run("tar", "-x", cwd=folder, input=archive)
        self.rule_files = sorted(folder.glob("alerts/*.rules.yml"))

    def exposition(self, snapshot):
        command = sys.executable, "-c", _RENDER, self._folder
        return _run(*command, cwd=self._folder, input=msgspec.json.encode(snapshot))


def _run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, **options).stdout
