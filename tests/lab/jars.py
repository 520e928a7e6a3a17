"""Fetches the lab's jars from Maven Central, and compiles and archives its classes, once."""

import functools
import hashlib
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from tests.lab.processes import CACHE, ROOT

SOURCES = Path(__file__).parent / "java"
COPY_DEPENDENCIES = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"
# An archive that no longer fits the JDK is ignored, and must not be mentioned on standard output.
QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xshare:auto", "-Xlog:disable"]


def _cached(name, source, build):
    """The folder that `build` fills, made anew when `source` changes."""
    digest = hashlib.sha256(source).hexdigest()[:12]
    folder = CACHE / "lab" / f"{name}-{digest}"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        partial = Path(tempfile.mkdtemp(dir=folder.parent))
        try:
            build(partial)
            try:
                partial.rename(folder)
            except OSError:
                # Another worker may have built the same meanwhile.
                if not folder.exists():
                    raise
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

    return _cached(profile, pom.read_bytes(), fetch)


@functools.cache
def class_path(main_class, profile):
    source = (SOURCES / f"{main_class}.java").read_bytes()
    if profile.startswith("jakarta"):
        source = source.replace(b"javax.jms", b"jakarta.jms")
    libraries = f"{jars(profile)}/*"

    def build(folder):
        file = folder / f"{main_class}.java"
        file.write_bytes(source)
        _run("javac", "-cp", libraries, "-d", folder / "classes", file)
        # A class archive cannot be made from a folder.
        _run("jar", "--create", "--file", folder / "main.jar", "-C", folder / "classes", ".")

    return f"{_cached(f'{main_class}-jar', source, build)}/main.jar:{libraries}"


@functools.cache
def plugin_jar(flavor):
    sources = b"".join(file.read_bytes() for file in sorted((ROOT / "plugin").rglob("*.java")))

    def build(folder):
        _run(sys.executable, ROOT / "plugin/build.py", folder)

    name = "amq-exporter-artemis-plugin.jar" if flavor == "artemis" else "amq-exporter-plugin.jar"
    return _cached("plugins", sources, build) / name


@functools.cache
def class_archives(release, rehearse):
    """For each main class, an option that gives the JVM its classes ready parsed.

    `rehearse` runs both once with the options that it is given, which record what they load.
    """
    paths = {
        "Launcher": class_path("Launcher", release),
        "Clients": class_path("Clients", "clients"),
    }

    def build(folder):
        rehearse(release, {main: f"-XX:DumpLoadedClassList={folder / main}" for main in paths})
        for main, path in paths.items():
            listed = folder / main
            # The JVM was killed, perhaps in the middle of a line.
            listed.write_text(listed.read_text().rpartition("\n")[0] + "\n")
            files = f"-XX:SharedClassListFile={listed}", f"-XX:SharedArchiveFile={listed}.jsa"
            _run("java", "-Xshare:dump", "-XX:+UseSerialGC", *files, "-cp", path)

    folder = _cached(f"archives-{release}", repr(paths).encode(), build)
    return {main: f"-XX:SharedArchiveFile={folder / main}.jsa" for main in paths}
