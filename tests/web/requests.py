"""Requests whose status, headers or timing matter."""

import base64
import contextlib
import http.client
import socket

from amq_exporter.web.routes import TIMEOUT_HEADER
from tests.lab.exporter import Metrics, answers


def basic(user, password):
    return {"Authorization": "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()}


def connect(address, tls=None):
    if tls:
        return http.client.HTTPSConnection(address, context=tls, timeout=60)
    return http.client.HTTPConnection(address, timeout=60)


def ask(connection, path, headers=None):
    connection.request("GET", path, headers=headers or {})
    response = connection.getresponse()
    response.text = response.read().decode()
    return response


def get(address, path, headers=None, tls=None):
    with contextlib.closing(connect(address, tls)) as connection:
        return ask(connection, path, headers)


def send_scrape(exporter, timeout=30):
    """Sends the request, and leaves the reply unread."""
    host, port = exporter.address.split(":")
    connection = socket.create_connection((host, int(port)))
    request = f"GET /metrics HTTP/1.0\r\n{TIMEOUT_HEADER}: {timeout}\r\n\r\n"
    connection.sendall(request.encode())
    # The server takes connections in order, so this one's answer means that it has the other.
    assert answers(f"{exporter.url}/-/ready")
    return connection


def reply_to(connection):
    with connection, connection.makefile("rb") as reply:
        return Metrics(reply.read().partition(b"\r\n\r\n")[2].decode())
