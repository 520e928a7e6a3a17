"""The Python side of java/Clients.java."""

import itertools
import json
import subprocess
from collections import Counter

from tests.lab.jars import QUICK_START, class_path


class ClientHost:
    """The JVM in which all of one lab's JMS clients run."""

    def __init__(self, *java_options, profile="clients", jars=()):
        """`jars` come before the profile's."""
        self._ids = itertools.count()
        options = *QUICK_START, *java_options, "-Xmx1g"
        path = ":".join([*map(str, jars), class_path("Clients", profile)])
        self._child = subprocess.Popen(
            ["java", *options, "-cp", path, "Clients"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )

    def connect(self, **options):
        client = Client(self, next(self._ids))
        client.command("open", **options)
        return client

    def call(self, command):
        self._child.stdin.write(json.dumps(command) + "\n")
        self._child.stdin.flush()
        try:
            reply = json.loads(self._child.stdout.readline())
        except BaseException:
            # After a test's timeout, closing its clients would wait for the same stuck JVM.
            self._child.kill()
            raise
        if "failure" in reply:
            raise RuntimeError(f"{command['do']}: {reply['failure']}")
        return Counter(reply)

    def stop(self):
        self._child.kill()
        self._child.communicate()

    kill = stop


class Client:
    """One connection. Each call returns its running counts: sent, received, completed and so on."""

    def __init__(self, host, number):
        self._host = host
        self.number = number

    def command(self, action, **options):
        given = {key: value for key, value in options.items() if value is not None}
        return self._host.call({"do": action, "id": self.number, **given})

    def send(self, count=1, size=100, persistent=True, **options):
        """Options: text, priority, poison, ttl_ms, untimed, background, tolerate_refusal, each (a
        name format), and paced_by (a consumer's number) with backlog, pause_ms, act (for a
        listener: hang, fail, fail_once or fail_twice) on each `every`th message, and on Classic
        delay_ms and expired.
        """
        return self.command("send", count=count, size=size, persistent=persistent, **options)

    def receive(self, count=1, then="ack", timeout_ms=10_000, **options):
        """`then` is ack, rollback, recover, hold or close_and_ack.

        With AMQP it may also be release, modify or reject. Options: background, pause_ms.
        """
        return self.command("receive", count=count, then=then, timeout_ms=timeout_ms, **options)

    def permit(self, count=1):
        """Lets a listener whose act is wait_for_permit complete so many messages."""
        return self.command("permit", count=count)

    def buffered(self):
        """How many messages wait in an OpenWire consumer's prefetch buffer."""
        return self.command("buffered")["buffered"]

    def counts(self):
        return self.command("counts")

    def close(self):
        return self.command("close")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
