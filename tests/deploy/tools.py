"""Large tools, installed into .cache/ on first use."""

import hashlib
import shutil
import subprocess

from tests.lab.processes import CACHE, ROOT

CONDA_PACKAGES = (
    "kubernetes-server=1.34.3",
    "kubernetes-client=1.34.3",
    "etcd=3.4.16",
    "kubernetes-helm=4.2.0",
    "docker-compose=5.5.1",
)
NPM_PACKAGES = (
    "typescript@5.9.3",
    "@grafana/schema@13.2.3",
    "@kubernetes-models/prometheus-operator@6.0.0",
)


class CommandError(Exception):
    pass


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    if done.returncode:
        raise CommandError(f"{command[0]} failed:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return done.stdout


def apt_install(*packages):
    run(ROOT / "scripts/apt-install", *packages)


def installed(name, packages, install):
    """The folder that `install` fills. In place, since these tools record their own path."""
    folder = CACHE / f"{name}-{hashlib.sha256(repr(packages).encode()).hexdigest()[:12]}"
    if not (folder / ".ready").exists():
        shutil.rmtree(folder, ignore_errors=True)
        CACHE.mkdir(exist_ok=True)
        install(folder)
        (folder / ".ready").touch()
    return folder


def conda_tool(name, packages=CONDA_PACKAGES):
    def install(folder):
        if not shutil.which("micromamba"):
            raise CommandError(f"Put micromamba on PATH: it installs {name} from conda-forge.")
        channel = ("--override-channels", "-c", "conda-forge")
        run("micromamba", "create", "-qy", "-p", folder, *channel, *packages)

    return installed("kubernetes", packages, install) / "bin" / name


def type_check(folder, source):
    """Compile TypeScript against NPM_PACKAGES, whose types are the schemas."""

    def install(target):
        apt_install("npm=npm")
        run("npm", "install", "--ignore-scripts", "--no-audit", "--prefix", target, *NPM_PACKAGES)

    modules = installed("typescript", NPM_PACKAGES, install) / "node_modules"
    if not (folder / "node_modules").exists():
        (folder / "node_modules").symlink_to(modules)
    (folder / "check.ts").write_text(source)
    options = "--strict --noEmit --skipLibCheck --module preserve --target es2022"
    run(modules / ".bin/tsc", *options.split(), "check.ts", cwd=folder)
