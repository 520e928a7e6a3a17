"""`top` in a real pseudo-terminal."""

import fcntl
import os
import pty
import select
import signal
import struct
import subprocess
import termios

from rich.text import Text

from tests.lab.exporter import COMMAND, LOGIN
from tests.lab.processes import wait_until

HOME = "\x1b[H"


class Terminal:
    def __init__(self, *arguments, columns=120, lines=20):
        self._keys, self.device = pty.openpty()
        fcntl.ioctl(self.device, termios.TIOCSWINSZ, struct.pack("HHHH", lines, columns, 0, 0))
        unset = "COLUMNS", "LINES", "NO_COLOR"
        env = {key: value for key, value in os.environ.items() if key not in unset}
        self.child = subprocess.Popen(
            [*COMMAND, "top", *arguments],
            env=env | LOGIN | {"TERM": "xterm-256color"},
            # A test run in the background would pass on that it ignores Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            **dict.fromkeys(("stdin", "stdout", "stderr"), self.device),
        )
        self.output = b""

    def read(self):
        while select.select([self._keys], [], [], 0)[0]:
            self.output += os.read(self._keys, 1 << 16)
        return self.output.decode(errors="replace")

    def screen(self):
        """The last one that has been drawn in full."""
        frames = ["", *self.read().split(HOME)[:-1]]
        return Text.from_ansi(frames[-1].replace("\r\n", "\n"))

    def wait_for(self, text):
        wait_until(lambda: text in self.screen().plain, repr(text))
        return self.screen()

    def quit(self):
        os.write(self._keys, b"q")
        return self.wait()

    def wait(self):
        wait_until(lambda: self.read() and self.child.poll() is not None, "top to end")
        return self.child.returncode

    def kill(self):
        self.child.kill()
        self.child.wait()
        os.close(self._keys)
        os.close(self.device)
