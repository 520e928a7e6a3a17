"""Serves fake brokers on loopback, from a thread of its own."""

import asyncio
import json
import threading

from aiohttp import web

from tests.fake.brokers import FakeClassic
from tests.lab.processes import free_port


class FakeServer:
    def __init__(self, broker, tls=None):
        # By path.
        self.brokers = {"/api/jolokia/": broker}
        # Called with each request's text; an HTTP status or "hang" takes the answer's place.
        self.fault = lambda _: None
        self.bytes_per_second = None
        self.latency = 0
        self.reply_sizes = []
        self.connections = set()
        self.logins = set()
        self.port = free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.url = f"{'https' if tls else 'http'}://{self.address}"
        self._loop = asyncio.new_event_loop()
        self._link = asyncio.Lock()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._run(self._listen(tls))

    def fail(self, fault, only=""):
        self.fault = lambda text: fault if only in text else None

    def heal(self):
        self.fail(None)

    def kill(self):
        self._run(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _run(self, coroutine):
        asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    async def _listen(self, tls):
        self._runner = web.ServerRunner(web.Server(self._answer), shutdown_timeout=0.01)
        await self._runner.setup()
        site = web.TCPSite(self._runner, "127.0.0.1", self.port, ssl_context=tls, backlog=1024)
        await site.start()

    async def _answer(self, request):
        self.connections.add(request.protocol)
        self.logins.add(request.headers.get("Authorization"))
        text = (await request.content.read()).decode()
        while (fault := self.fault(text)) == "hang":  # noqa: ASYNC110 - another thread heals it
            await asyncio.sleep(0.01)
        if request.path not in self.brokers:
            return web.Response(status=404)
        if fault:
            return web.Response(status=fault)
        items = self.brokers[request.path].answer(json.loads(text))
        reply = json.dumps(items, separators=(",", ":"))
        self.reply_sizes.append(len(reply))
        await asyncio.sleep(self.latency)
        if self.bytes_per_second:
            async with self._link:
                await asyncio.sleep(len(reply) / self.bytes_per_second)
        return web.Response(text=reply)


def serve_classic(queues=1, tls=None):
    broker = FakeClassic()
    for number in range(queues):
        broker.queue(f"app.orders.region.{number:07}", 1000)
    return FakeServer(broker, tls)
