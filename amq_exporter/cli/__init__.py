"""Parses the command line, and runs the server or a subcommand."""

import importlib
import sys

# structlog loads rich if it can, for a format that we do not use. That would cost the server 3 MB.
if "rich" not in sys.modules:
    sys.modules["rich"] = None  # type: ignore[assignment]
    importlib.import_module("structlog")
    del sys.modules["rich"]
