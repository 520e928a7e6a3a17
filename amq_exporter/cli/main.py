"""The entry point."""

import importlib
import os
import sys
from collections.abc import Sequence

from amq_exporter.cli.arguments import SUBCOMMANDS
from amq_exporter.logs import printable
from amq_exporter.settings import SettingsError
from amq_exporter.status import NoStatusError


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    command = arguments.pop(0) if arguments and arguments[0] in SUBCOMMANDS else "serve"
    try:
        status: int = importlib.import_module(f"amq_exporter.cli.{command}").run(arguments)
        sys.stdout.flush()
    except (SettingsError, NoStatusError) as error:
        for line in str(error).split("\n"):
            print(f"amq-exporter: {printable(line)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader has left, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return status
