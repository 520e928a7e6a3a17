"""Fetches the lab's jars from Maven Central and compiles its two classes, once."""

import functools
import hashlib
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from tests.lab.processes import CACHE

SOURCES = Path(__file__).parent / "java"
COPY_DEPENDENCIES = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"
QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xshare:auto"]


def _cached(name, source, build):
    """The folder that `build` fills, made anew when `source` changes."""
    digest = hashlib.sha256(source.read_bytes()).hexdigest()[:12]
    folder = CACHE / "lab" / f"{name}-{digest}"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        partial = Path(tempfile.mkdtemp(dir=folder.parent))
        try:
            build(partial)
            if not folder.exists():
                partial.rename(folder)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
    return folder


def _run(*command):
    done = subprocess.run([str(part) for part in command], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{done.stdout}{done.stderr}")


@functools.cache
def jars(profile):
    """The folder with a pom.xml profile's jars and unpacked archives."""
    pom = SOURCES / "pom.xml"

    def fetch(folder):
        _run(
            "mvn",
            "-B",
            "-q",
            "-f",
            pom,
            "-P",
            profile,
            COPY_DEPENDENCIES,
            f"-DoutputDirectory={folder}",
        )
        for archive in folder.glob("*.tar.gz"):
            with tarfile.open(archive) as contents:
                contents.extractall(folder)
            archive.unlink()

    return _cached(profile, pom, fetch)


@functools.cache
def class_path(main_class, profile):
    source = SOURCES / f"{main_class}.java"
    libraries = f"{jars(profile)}/*"
    classes = _cached(
        main_class, source, lambda folder: _run("javac", "-cp", libraries, "-d", folder, source)
    )
    return f"{classes}:{libraries}"
