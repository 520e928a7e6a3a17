import os

import pytest

from amq_exporter.cli.arguments import new_parser, parse
from amq_exporter.cli.load import load_settings
from amq_exporter.cli.main import main
from amq_exporter.cli.options import PREFIX, add_flags


@pytest.fixture
def command_line(tmp_path, monkeypatch):
    """Writes the file and sets the variables, and gives the flags that go with them."""
    monkeypatch.chdir(tmp_path)

    def prepare(*flags, file=None, **variables):
        for name in [name for name in os.environ if name.startswith(PREFIX)]:
            monkeypatch.delenv(name)
        for name, value in variables.items():
            monkeypatch.setenv(PREFIX + name, value)
        if file is None:
            return list(flags)
        (tmp_path / "exporter.yml").write_bytes(file.encode() if isinstance(file, str) else file)
        return [*flags, "--config.file=exporter.yml"]

    return prepare


@pytest.fixture
def load(command_line):
    parser = new_parser("amq-exporter", "")
    add_flags(parser)
    return lambda *flags, **given: load_settings(parse(parser, command_line(*flags, **given)))


@pytest.fixture
def refusal(command_line, capsys):
    """What the command prints when it refuses its settings."""

    def run(*flags, **given):
        try:
            status = main([*command_line(*flags, **given), "--config.check"])
        except SystemExit as stop:
            status = stop.code
        printed = capsys.readouterr()
        assert (status, printed.out) == (2, "")
        return printed.err

    return run
