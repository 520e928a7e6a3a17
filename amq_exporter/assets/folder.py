"""Writes files into a folder without losing what its owner has changed."""

import hashlib
import shutil
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

# The digest of each file as it was written, which tells an older version from an edit.
RECORD = ".amq-exporter-assets.json"


@dataclass
class Outcome:
    written: list[str] = field(default_factory=list)
    current: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    # The kept files that are no longer part of the set, which nothing overwrites.
    obsolete: list[str] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)


def write(folder: Path, files: dict[str, str], force: bool) -> Outcome:
    """Raises OSError only if the folder itself cannot be used."""
    folder.mkdir(parents=True, exist_ok=True)
    record, outcome = _read_record(folder), Outcome()
    # A rule file that is no longer shipped would still match Prometheus's pattern.
    for name in sorted(files.keys() | record.keys()):
        content = files[name].encode() if name in files else None
        path = folder / name
        try:
            present = _digest(path.read_bytes() if path.exists() else None)
            if present == _digest(content):
                if content is not None:
                    outcome.current.append(name)
            elif present not in (None, record.get(name)) and not (force and content is not None):
                outcome.kept.append(name)
                continue
            elif content is None:
                path.unlink()
                outcome.removed.append(name)
            else:
                _replace(path, content)
                outcome.written.append(name)
        except OSError as error:
            outcome.failed[name] = error.strerror or "cannot be written"
        else:
            record[name] = _digest(content)
    outcome.obsolete = [name for name in outcome.kept if name not in files]
    known = {name: digest for name, digest in record.items() if digest}
    _replace(folder / RECORD, msgspec.json.format(msgspec.json.encode(known)) + b"\n")
    return outcome


def _read_record(folder: Path) -> dict[str, str | None]:
    """Without a record, every file that differs counts as edited."""
    try:
        record = msgspec.json.decode((folder / RECORD).read_bytes(), type=dict[str, str])
    except (OSError, ValueError, msgspec.DecodeError):
        return {}
    return {name: digest for name, digest in record.items() if _is_inside(name)}


def _is_inside(name: str) -> bool:
    """Checks only the name, since the user may have symlinked a subfolder to elsewhere."""
    return name.isprintable() and not Path(name).anchor and ".." not in Path(name).parts


def _digest(content: bytes | None) -> str | None:
    """Git on Windows changes line ends, which is no edit."""
    return None if content is None else hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def _replace(path: Path, content: bytes) -> None:
    """Writes atomically, so that a reload never meets half a file. Links and the mode stay."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.write_bytes(content)
        if path.exists():
            shutil.copymode(path, partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
