import pytest

from tests.diagnosis.commands import Audit
from tests.lab.exporter import LOGIN


@pytest.fixture
def audit_text(tmp_path):
    def audit(content, *flags):
        file = tmp_path / "broker.xml"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return Audit(file, *flags)

    return audit


@pytest.fixture
def login(monkeypatch):
    for variable, value in LOGIN.items():
        monkeypatch.setenv(variable, value)
