"""A real DNS server on loopback, and a way to make a program use it. Needs root."""

import secrets

from tests.deploy.tools import apt_install
from tests.lab.processes import Process


class Resolver:
    def __init__(self, folder, hosts, services=()):
        """Every host is 127.0.0.1. A service is its name, a host and a port."""
        apt_install("dnsmasq=dnsmasq-base")
        # resolv.conf cannot name a port, so it takes an address of its own.
        address = f"127.53.{secrets.randbelow(250)}.{1 + secrets.randbelow(250)}"
        options = "--no-daemon --conf-file=/dev/null --no-resolv --no-hosts --bind-interfaces"
        command = ["dnsmasq", *options.split(), f"--listen-address={address}", "--local=/#/"]
        command += [f"--host-record={host},127.0.0.1" for host in hosts]
        command += [f"--srv-host={name},{host},{port}" for name, host, port in services]
        self._process = Process(command, folder / "dnsmasq.log")
        self._process.wait_until(lambda: "started" in self._process.output(), "dnsmasq")
        file = folder / "resolv.conf"
        file.write_text(f"nameserver {address}\n")
        # The mount is seen by that program alone.
        script = 'mount --bind "$0" /etc/resolv.conf && exec "$@"'
        self.wrapper = ("unshare", "--mount", "sh", "-c", script, file)

    def kill(self):
        self._process.kill()
