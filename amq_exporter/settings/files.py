"""Files that are replaced while the exporter runs: passwords and certificates."""

from collections.abc import Iterable
from pathlib import Path

Stamp = tuple[tuple[int, int, int] | None, ...]


def stamp(files: Iterable[Path | None]) -> Stamp:
    """Changes when a file is rewritten, replaced, removed or made readable."""
    return tuple(_stamp_of(file) for file in files if file)


def stamp_after_reading(file: Path) -> Stamp:
    """Hangs or fails where loading the file would, which its status alone need not."""
    with file.open("rb") as stream:
        stream.read(1)
    return stamp([file])


def _stamp_of(file: Path) -> tuple[int, int, int] | None:
    try:
        status = file.stat()
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_size, status.st_ctime_ns


def read_password(file: Path) -> str:
    """Without the white space around it, as Prometheus reads its own. Raises ValueError."""
    try:
        password = file.read_text(encoding="utf-8-sig").strip()
    except OSError as error:
        raise ValueError(f"cannot read {file}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise ValueError(f"{file} is not UTF-8 text at line {line}; save it as UTF-8") from None
    if not password:
        raise ValueError(f"{file} is empty")
    if "\n" in password or "\0" in password:
        raise ValueError(f"{file} must hold the password alone, on one line of UTF-8")
    return password
