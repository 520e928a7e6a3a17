"""Just enough STOMP to send and to consume."""

import socket
from itertools import islice


def send(port, destination, count, size):
    """Non-persistent, as STOMP's messages are by default. Returns once the broker has them all."""
    frame = f"SEND\ndestination:{destination}\n\n{'B' * size}\0".encode()
    with socket.create_connection(("127.0.0.1", port), timeout=60) as connection:
        connection.sendall(b"CONNECT\naccept-version:1.2\nhost:lab\n\n\0")
        connection.sendall(frame * count + b"DISCONNECT\nreceipt:done\n\n\0")
        assert any(b"receipt-id:done" in line for line in connection.makefile("rb"))


def work(port, destination, count=1, acknowledge=True, politely=True):
    """A worker that connects, takes `count` of the messages that it is sent, and leaves."""
    with socket.create_connection(("127.0.0.1", port), timeout=60) as connection:
        connection.sendall(b"CONNECT\naccept-version:1.2\nhost:lab\n\n\0")
        subscribe = f"SUBSCRIBE\nid:1\ndestination:{destination}\nack:client-individual\n\n\0"
        connection.sendall(subscribe.encode())
        lines = connection.makefile("rb")
        for line in islice((line for line in lines if line.startswith(b"ack:")), count):
            if acknowledge:
                connection.sendall(b"ACK\nreceipt:ack\nid:" + line[4:] + b"\n\0")
        if politely:
            connection.sendall(b"DISCONNECT\nreceipt:done\n\n\0")
        last = b"receipt-id:done" if politely else b"receipt-id:ack"
        assert any(last in line for line in lines)
