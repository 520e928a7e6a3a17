"""Queues and consumers that come and go while the exporter reads."""

import contextlib
import itertools
import random
import threading
from collections import deque

LIVE_QUEUES = 8
# Enough for Classic's reader to rely on what it remembers of idle queues.
IDLE_QUEUES = {"classic": 250, "artemis": 20}
_STEP_SECONDS = 0.1


class Churn:
    def __init__(self, broker):
        self.steps = 0
        # Held to keep the broker still.
        self.still = threading.Lock()
        self._broker = broker
        self._numbers = itertools.count()
        self._random = random.Random(7)
        self._live = deque()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._error = None
        # All made now: a broker that grows during the soak would look like a leak.
        self._idle = [f"idle.{number}" for number in range(IDLE_QUEUES[broker.flavor])]
        if broker.flavor == "classic":
            broker.create_queues(self._idle)
        else:
            for name in self._idle:
                self._pass_a_message(name)

    def _pass_a_message(self, name):
        self._broker.send(name)
        self._broker.consume(name)

    def step(self):
        """A new queue with a consumer, traffic on an old one, and the oldest queue removed."""
        name = f"churn.{next(self._numbers)}"
        sent = self._random.randint(2, 9)
        self._broker.send(name, sent)
        consumer = self._broker.consumer(name, prefetch=1)
        consumer.receive(self._random.randint(1, sent))
        self._live.append((name, consumer))
        self._pass_a_message(self._random.choice(self._idle))
        if len(self._live) > LIVE_QUEUES:
            self._remove(*self._live.popleft())
        self.steps += 1

    def _remove(self, name, consumer):
        with contextlib.suppress(RuntimeError):  # Its broker may have been killed since.
            consumer.close()
        if self._broker.flavor == "classic":
            self._broker.execute(self._broker.mbean, "removeQueue", name)
        else:
            with_its_queue = "deleteAddress(java.lang.String,boolean)"
            self._broker.execute(self._broker.mbean, with_its_queue, name, True)

    def _run(self):
        try:
            while not self._stop.wait(_STEP_SECONDS):
                with self.still:
                    self.step()
        except Exception as error:
            self._error = error

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._thread.join()
        if self._error:
            raise self._error
