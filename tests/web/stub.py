"""As little of a Classic broker as the exporter needs to call it up. No JVM."""

import asyncio
import json
import threading

from aiohttp import web

from tests.lab.processes import free_port

BROKER = "org.apache.activemq:brokerName=stub,type=Broker"


class StubBroker:
    def __init__(self, queues=1, tls=None):
        self.port = free_port()
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        self.names = [f"app.orders.region.{number:07}" for number in range(queues)]
        self.connections = set()
        self.logins = set()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._run(self._listen(tls))

    def kill(self):
        self._run(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _run(self, coroutine):
        asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    async def _listen(self, tls):
        self._runner = web.ServerRunner(web.Server(self.answer), shutdown_timeout=0.1)
        await self._runner.setup()
        site = web.TCPSite(self._runner, "127.0.0.1", self.port, ssl_context=tls, backlog=1024)
        await site.start()

    async def answer(self, request):
        self.connections.add(request.protocol)
        self.logins.add(request.headers.get("Authorization"))
        values = map(self.value, await request.json())
        items = [{"status": 404} if v is None else {"status": 200, "value": v} for v in values]
        return web.Response(text=json.dumps(items, separators=(",", ":")))

    def value(self, asked):
        mbean = asked["mbean"]
        if asked["type"] == "search":
            return [BROKER] if mbean == "org.apache.activemq:type=Broker,brokerName=*" else []
        if mbean == BROKER:
            return {"Slave": False, "BrokerVersion": "6.3.0"}
        if "destinationType=Queue" not in mbean or "endpoint" in mbean or "*" not in mbean:
            return None
        bean = dict.fromkeys(asked["attribute"], 1000)
        return {
            f"{BROKER},destinationName={name},destinationType=Queue": bean | {"Name": name}
            for name in self.names
        }
