"""Ports, waiting, and child processes that end with their owner."""

import socket
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]
CACHE = ROOT / ".cache"

_handed_out = set()


def free_port():
    while True:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        if port not in _handed_out:
            _handed_out.add(port)
            return port


def wait_until(condition, what, timeout=60, interval=0.05):
    """Return the condition's first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout} s for {what}")
        time.sleep(interval)
    return value


class Process:
    """A child whose output goes to a file."""

    def __init__(self, command, log, **options):
        self.log = log
        with log.open("ab") as output:
            self.child = subprocess.Popen(
                [str(part) for part in command],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=subprocess.STDOUT,
                **options,
            )
        self.pid = self.child.pid

    def output(self):
        return self.log.read_text(errors="replace")

    def wait_until(self, condition, what, timeout=120):
        """Like wait_until, but gives up at once, with the output, if the child has died."""

        def alive_and_met():
            if self.child.poll() is not None:
                raise RuntimeError(f"exited while waiting for {what}:\n{self.output()[-3000:]}")
            return condition()

        return wait_until(alive_and_met, what, timeout)

    def terminate(self):
        self.child.terminate()
        try:
            return self.child.wait(30)
        finally:
            self.kill()

    def kill(self):
        self.child.kill()
        self.child.wait()
        self.child.stdin.close()
