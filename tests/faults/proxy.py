"""A loopback server in front of a real broker, which can misbehave on request."""

import contextlib
import copy
import http.client
import json
import socket
import struct
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Gauge:
    """Requests that have yet to be answered, whether or not anyone still waits."""

    def __init__(self):
        self.now = self.peak = 0
        self._lock = threading.Lock()

    def add(self, change):
        with self._lock:
            self.now += change
            self.peak = max(self.peak, self.now)


class Exchange(BaseHTTPRequestHandler):
    """One request. Its methods are the things that a fault can do."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(copy.copy(self))  # One handler serves a whole connection.
        self.server.in_flight.add(1)
        self._counted = True
        try:
            self.server.fault(self)
        finally:
            self._answered()

    do_GET = do_POST  # noqa: N815 - http.server's name

    def _answered(self):
        if self._counted:
            self._counted = False
            self.server.in_flight.add(-1)

    def asks_for(self, text):
        return text.encode() in self.body

    def upstream(self):
        connection = http.client.HTTPConnection(self.server.broker.address, timeout=60)
        with contextlib.closing(connection):
            connection.request("POST", self.path, self.body, dict(self.headers))
            response = connection.getresponse()
            return response.status, response.read()

    def forward(self):
        self.reply(*self.upstream())

    def rewrite(self, change):
        """Forward, and let `change(request, item)` alter each item of the real reply."""
        items = json.loads(self.upstream()[1])
        for request, item in zip(json.loads(self.body), items, strict=True):
            change(request, item)
        self.reply(200, json.dumps(items).encode())

    def reply(self, status, body=b"", headers=None):
        self._answered()
        self.start(status, {"Content-Length": len(body), **(headers or {})})
        self.wfile.write(body)

    def start(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def hang(self):
        """Until the proxy heals; then the request is answered after all."""
        self.server.healed.wait()
        self.forward()

    def reset(self):
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.close_connection = True
        self.rfile.close()
        self.connection.close()

    def log_message(self, *_):
        pass


class Proxy(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, broker, tls=None, in_flight=None, host="127.0.0.1"):
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        super().__init__((host, 0), Exchange)
        self.broker = broker
        self.tls = tls
        self.port = self.server_address[1]
        self.address = f"[{host}]:{self.port}" if ":" in host else f"{host}:{self.port}"
        self.fault = Exchange.forward
        self.requests = []
        self.connections = 0
        self.in_flight = in_flight or Gauge()
        self.healed = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def finish_request(self, request, client_address):
        self.connections += 1
        with contextlib.suppress(OSError):  # The exporter hangs up on many faults.
            if self.tls:
                request = self.tls.wrap_socket(request, server_side=True)
            with request:
                super().finish_request(request, client_address)

    def fail(self, fault, only=""):
        """Apply `fault` to the requests that hold the text `only`."""
        self.healed.clear()
        self.fault = lambda exchange: (fault if exchange.asks_for(only) else Exchange.forward)(
            exchange
        )

    def heal(self):
        self.fault = Exchange.forward
        self.healed.set()

    def reads(self):
        """How many reads of the broker have begun: each starts by searching for it."""
        return sum(request.asks_for("brokerName=*") for request in self.requests)

    def kill(self):
        self.heal()
        self.shutdown()
        self.server_close()


def answer(status, body=b"", headers=None):
    return lambda exchange: exchange.reply(status, body, headers)
