"""Writes dist/amq-exporter-plugin.jar. It needs a JDK and Maven Central, and no Python package."""

import hashlib
import os
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
REPOSITORY = os.environ.get("MAVEN_REPOSITORY", "https://repo.maven.apache.org/maven2")
# To compile against the oldest supported broker. None of them goes into the jar.
LIBRARIES = {
    "org/apache/activemq/activemq-broker/5.17.2/activemq-broker-5.17.2.jar": (
        "298da7548d6ba8282e66e051e17f2020b72812a13ef5456cc7aa61114dfade09"
    ),
    "org/apache/activemq/activemq-client/5.17.2/activemq-client-5.17.2.jar": (
        "a971771f822f7e5d90e42cf07f8f9e235c248b49ceca93bb67f8ab962cddaccb"
    ),
    "org/apache/geronimo/specs/geronimo-jms_1.1_spec/1.1.1/geronimo-jms_1.1_spec-1.1.1.jar": (
        "18d9ff7b9066aa99cf89843f5055d2fe58b1abe4346ee9df0daf4ac18ca232d7"
    ),
}


def _library(path: str, digest: str) -> str:
    file = ROOT / ".cache/plugin" / Path(path).name
    if not file.exists() or hashlib.sha256(file.read_bytes()).hexdigest() != digest:
        with urllib.request.urlopen(f"{REPOSITORY}/{path}", timeout=120) as reply:
            contents = reply.read()
        if hashlib.sha256(contents).hexdigest() != digest:
            sys.exit(f"{path} does not have the expected SHA-256")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(contents)
    return str(file)


def build(jar: Path) -> None:
    class_path = os.pathsep.join(_library(*each) for each in LIBRARIES.items())
    sources = sorted(map(str, (ROOT / "plugin/src").rglob("*.java")))
    jar.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as classes:
        options = "--release", "11", "-Xlint:all", "-Werror", "-cp", class_path, "-d", classes
        subprocess.run(["javac", *options, *sources], check=True)
        subprocess.run(["jar", "--create", "--file", jar, "-C", classes, "."], check=True)


if __name__ == "__main__":
    build(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "dist/amq-exporter-plugin.jar")
