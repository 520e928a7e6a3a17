from tests.faults.fixtures import own, start  # noqa: F401
from tests.settings.conftest import command_line, load  # noqa: F401
