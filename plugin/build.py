"""Writes both plugins' jars into dist/. It needs a JDK and Maven Central, and no Python package."""

import hashlib
import os
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
REPOSITORY = os.environ.get("MAVEN_REPOSITORY", "https://repo.maven.apache.org/maven2")
_ACTIVEMQ = "org/apache/activemq"
_OPENWIRE = {
    f"{_ACTIVEMQ}/activemq-client/5.17.2/activemq-client-5.17.2.jar": (
        "a971771f822f7e5d90e42cf07f8f9e235c248b49ceca93bb67f8ab962cddaccb"
    ),
    "org/apache/geronimo/specs/geronimo-jms_1.1_spec/1.1.1/geronimo-jms_1.1_spec-1.1.1.jar": (
        "18d9ff7b9066aa99cf89843f5055d2fe58b1abe4346ee9df0daf4ac18ca232d7"
    ),
}
# By flavour, to compile against the oldest supported broker. None of them goes into a jar.
LIBRARIES = {
    "classic": {
        f"{_ACTIVEMQ}/activemq-broker/5.17.2/activemq-broker-5.17.2.jar": (
            "298da7548d6ba8282e66e051e17f2020b72812a13ef5456cc7aa61114dfade09"
        ),
        **_OPENWIRE,
    },
    "artemis": {
        f"{_ACTIVEMQ}/artemis-server/2.18.0/artemis-server-2.18.0.jar": (
            "dc60375c1817ed7c37faf0d9fece1a7a897d8c89f752dba8fb2ecfbb0c4fe5d1"
        ),
        f"{_ACTIVEMQ}/artemis-core-client/2.18.0/artemis-core-client-2.18.0.jar": (
            "3e509d023613ac792c16e0086aa86cdad0303663b55c087dd19c6dd19bb7889b"
        ),
        f"{_ACTIVEMQ}/artemis-commons/2.18.0/artemis-commons-2.18.0.jar": (
            "c3e3e2a7ab27459934eb20b0adc587c3ebf21d50372e221b1834a632e46303f6"
        ),
        f"{_ACTIVEMQ}/artemis-journal/2.18.0/artemis-journal-2.18.0.jar": (
            "811446cc71f94b21927febdfe45c2ef21798868bb80ac68fffd97a97294dfc1b"
        ),
        f"{_ACTIVEMQ}/artemis-openwire-protocol/2.18.0/artemis-openwire-protocol-2.18.0.jar": (
            "81f2bb238ace595bfdc8d69fe3337233ec6b0a7a0c5cc7e8b2500f153d978b0f"
        ),
        **_OPENWIRE,
    },
}
JARS = {"classic": "amq-exporter-plugin.jar", "artemis": "amq-exporter-artemis-plugin.jar"}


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


def build(flavor: str, jar: Path) -> None:
    class_path = os.pathsep.join(_library(*each) for each in LIBRARIES[flavor].items())
    folders = ROOT / "plugin/common", ROOT / "plugin" / flavor
    sources = sorted(str(file) for folder in folders for file in folder.glob("*.java"))
    jar.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as classes:
        options = "--release", "11", "-Xlint:all", "-Werror", "-cp", class_path, "-d", classes
        subprocess.run(["javac", *options, *sources], check=True)
        subprocess.run(["jar", "--create", "--file", jar, "-C", classes, "."], check=True)


if __name__ == "__main__":
    for flavor, name in JARS.items():
        build(flavor, (Path(sys.argv[1]) if sys.argv[1:] else ROOT / "dist") / name)
