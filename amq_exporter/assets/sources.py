"""Finds the shipped rules, dashboards, pages and examples."""

from pathlib import Path

from amq_exporter.assets import AssetsError

RULES = "alerts/*.rules.yml"
DASHBOARDS = "grafana/dashboards/*.json"
# The runbooks link to the rest of the manual.
_PATTERNS = (
    RULES,
    "alerts/alertmanager/*",
    DASHBOARDS,
    "grafana/provisioning/*/*.yml",
    "docs/**/*.md",
    "examples/*.yml",
)


def sources() -> dict[str, str]:
    """Each file's text by its path. A wheel has them in shipped/, and a checkout at its root."""
    package = Path(__file__).parent
    root = package / "shipped" if (package / "shipped").is_dir() else package.parents[1]
    found: dict[str, str] = {}
    for pattern in _PATTERNS:
        files = sorted(file for file in root.glob(pattern) if file.is_file())
        if not files:
            raise AssetsError(f"this installation lacks {pattern}; build it from a whole checkout")
        found |= {f.relative_to(root).as_posix(): f.read_text(encoding="utf-8") for f in files}
    return found
