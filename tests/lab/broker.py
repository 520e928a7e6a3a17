"""What every lab broker can do: start, stop, take clients and answer Jolokia."""

import base64
import copy
import json
import signal
import urllib.request
from pathlib import Path

from tests.lab.jars import QUICK_START, class_path
from tests.lab.processes import Process, free_port

USER = "admin"
PASSWORD = "lab-secret"
SMALL_AND_QUICK = [*QUICK_START, "-Xmx512m"]
STRICT_POLICY = Path(__file__).parent / "strict-policy.xml"


class Broker:
    flavor: str
    jolokia_path: str

    def __init__(self, release, folder, clients, *, jolokia=None, java_options=None):
        """`jolokia` overrides the agent's options; `java_options` replaces the quick-start ones."""
        self.release = release
        self.folder = folder
        self.port = free_port()
        self.http_port = free_port()
        self.address = f"127.0.0.1:{self.http_port}"
        self.url = f"http://{self.address}{self.jolokia_path}/"
        self.process = None
        self._clients = clients
        self._protocol = None
        self._agent_options = jolokia or {}
        self._java_options = java_options or SMALL_AND_QUICK
        folder.mkdir(parents=True)

    def launch(self):
        """Start the process without waiting for the broker."""
        self.process = Process(self._command(), self.folder / "broker.log", cwd=self.folder)
        return self

    def start(self):
        return self.launch().wait_until_active()

    def wait_until_active(self):
        self.process.wait_until(lambda: self.active() is True, "the broker to become active")
        return self

    def wait_until_standby(self):
        self.process.wait_until(lambda: self.active() is False, "the broker to stand by")
        return self

    def active(self):
        """None while Jolokia does not answer."""
        try:
            return self._active()
        except (OSError, RuntimeError):
            return None

    def kill(self):
        if self.process:
            self.process.kill()

    def restart(self):
        self.kill()
        self.start()

    def pause(self):
        self.process.child.send_signal(signal.SIGSTOP)

    def resume(self):
        self.process.child.send_signal(signal.SIGCONT)

    def _launcher(self, files, early_agent, jars=()):
        agent = {
            "host": "127.0.0.1",
            "port": self.http_port,
            "agentContext": self.jolokia_path,
            "user": USER,
            "password": PASSWORD,
            "policyLocation": STRICT_POLICY.as_uri(),
            "discoveryEnabled": "false",
            "allowDnsReverseLookup": "false",
            "executor": "cached",
            **self._agent_options,
        }
        return [
            "java",
            *self._java_options,
            "-Dfile.encoding=UTF-8",
            # Without it the JDK's HTTP server adds 40 ms to each reply, which Jetty does not.
            "-Dsun.net.httpserver.nodelay=true",
            "-cp",
            ":".join([class_path("Launcher", self.release), *map(str, jars)]),
            "Launcher",
            self.flavor,
            "early" if early_agent else "late",
            ",".join(f"{key}={value}" for key, value in agent.items() if value is not None),
            *files,
        ]

    def post(self, payload):
        """The raw Jolokia reply, fetched without any of the exporter's code."""
        login = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        headers = {
            "Authorization": f"Basic {login}",
            "Content-Type": "application/json",
            "Origin": "http://localhost",
        }
        request = urllib.request.Request(self.url, json.dumps(payload).encode(), headers)
        with urllib.request.urlopen(request, timeout=120) as response:
            return response.read()

    def jolokia(self, **request):
        reply = json.loads(self.post(request))
        if reply["status"] != 200:
            raise RuntimeError(reply["error"])
        return reply["value"]

    def read(self, mbean, attribute=None):
        return self.jolokia(type="read", mbean=mbean, attribute=attribute)

    def execute(self, mbean, operation, *arguments):
        return self.jolokia(type="exec", mbean=mbean, operation=operation, arguments=arguments)

    def reached_from(self, clients):
        """The same broker, whose clients run in another ClientHost."""
        view = copy.copy(self)
        view._clients = clients
        return view

    def speaking(self, protocol):
        """The same broker, whose clients use core, amqp or openwire with their default settings."""
        view = copy.copy(self)
        view._protocol = protocol
        return view

    def _default_url(self):
        return f"{'amqp' if self._protocol == 'amqp' else 'tcp'}://127.0.0.1:{self.port}"

    def _connect(self, *, transacted=False, client_id=None, url=None, dups_ok=False, **tuning):
        return self._clients.connect(
            url=url or (self._default_url() if self._protocol else self._client_url(**tuning)),
            core=self.flavor == "artemis" and self._protocol != "openwire",
            user=USER,
            password=PASSWORD,
            transacted=transacted,
            client_id=client_id,
            dups_ok=dups_ok,
        )

    def producer(self, name=None, kind="queue", sync=True, **options):
        """`kind` is queue, topic or temporary. Without a name the producer is anonymous."""
        client = self._connect(sync=sync, **options)
        client.command("produce", name=name, kind=kind)
        return client

    def consumer(
        self, name, kind="queue", *, durable=None, selector=None, transacted=True, **options
    ):
        """Options: prefetch, retries (Classic; -1 is for ever), client_id."""
        client = self._connect(transacted=transacted, **options)
        client.command("subscribe", name=name, kind=kind, durable=durable, selector=selector)
        return client

    def listener(self, name, consumers=3, client_options="", **options):
        """Spring's listener container, on a client with its default settings.

        Options: act, work_ms, cache, selector, client_id.
        """
        return self.client("listen", name, client_options, consumers=consumers, **options)

    def client(self, action, name, client_options="", **options):
        """A client with its default settings, which does one of Clients.java's actions."""
        client = self._connect(url=self._default_url() + client_options)
        client.command(action, name=name, **options)
        return client

    def prepare(self, name, count, receiving=True, leave=False):
        """An XA transaction that is prepared and left so. The client's "settle" rolls it back."""
        client = self._connect()
        client.command("prepare", name=name, count=count, receiving=receiving, leave=leave)
        return client

    def send(self, name, count=1, kind="queue", **options):
        with self.producer(name, kind) as producer:
            return producer.send(count, **options)

    def consume(self, name, count=1, **options):
        with self.consumer(name, prefetch=1) as consumer:
            return consumer.receive(count, **options)

    def dead_letter(self, name, count=1, **options):
        """Send poison messages and fail them until the broker gives up."""
        self.send(name, count, poison=True, **options)
        with self.consumer(name, prefetch=1) as consumer:
            return consumer.receive(count * self.delivery_attempts)
