"""check, audit and top as users run them."""

import contextlib
import io
import json
import os
import re
import subprocess

from amq_exporter.cli.main import main
from tests.lab.exporter import COMMAND, LOGIN


def run(*arguments, env=LOGIN):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        env={**os.environ, "COLUMNS": "100", **env},
        capture_output=True,
        text=True,
        check=False,
    )


class Findings(list):
    def about(self, subject):
        return {found["id"] for found in self if found["subject"] == subject}

    def subjects(self, name):
        return {found["subject"] for found in self if found["id"] == name}

    def one(self, name, subject=...):
        (found,) = (f for f in self if f["id"] == name and subject in (..., f["subject"]))
        return found

    @property
    def ids(self):
        return {found["id"] for found in self}

    @property
    def above_info(self):
        return {found["id"] for found in self if found["severity"] != "info"}


class Check:
    def __init__(self, *flags, env=LOGIN):
        interval = [] if any("--exporter" in flag for flag in map(str, flags)) else ["--interval=2"]
        done = run("check", "--format=json", *interval, *flags, env=env)
        assert "Traceback" not in done.stderr, done.stderr
        self.status, self.output = done.returncode, done.stdout + done.stderr
        document = json.loads(done.stdout)
        assert document["status"] == self.status
        self.brokers = document["brokers"]
        self.findings = Findings(f for broker in self.brokers for f in broker["findings"])
        self.steps = {step["name"]: step for step in self.brokers[0]["steps"]}
        self.failed = [name for name, step in self.steps.items() if step["result"] == "failed"]


class Audit:
    """In this process, because there are many."""

    def __init__(self, file, *flags):
        with contextlib.redirect_stdout(io.StringIO()) as output:
            self.status = main(["audit", str(file), "--format=json", *flags])
        document = json.loads(output.getvalue())
        self.errors, self.findings = document["errors"], Findings(document["findings"])


class Top:
    """What it prints into a pipe."""

    def __init__(self, *arguments, env=LOGIN):
        done = run("top", *arguments, env=env)
        assert "Traceback" not in done.stderr, done.stderr
        self.status, self.output = done.returncode, done.stdout + done.stderr
        self.rows, self.clients = self._table("STATE"), self._table("ROLE")
        self.states = {row["BACKLOG"]: row["STATE"] for row in self.rows}

    def _table(self, first_heading):
        text = re.search(rf"^{first_heading} .*?(?=\n\n|\Z)", self.output, re.MULTILINE | re.DOTALL)
        headings, *lines = (re.split("  +", line) for line in (text[0] if text else "").split("\n"))
        return [dict(zip(headings, cells, strict=False)) for cells in lines if len(cells) > 1]
