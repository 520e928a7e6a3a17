"""Just enough STOMP to send."""

import socket


def send(port, destination, count, size):
    """Non-persistent, as STOMP's messages are by default. Returns once the broker has them all."""
    frame = f"SEND\ndestination:{destination}\n\n{'B' * size}\0".encode()
    with socket.create_connection(("127.0.0.1", port), timeout=60) as connection:
        connection.sendall(b"CONNECT\naccept-version:1.2\nhost:lab\n\n\0")
        connection.sendall(frame * count + b"DISCONNECT\nreceipt:done\n\n\0")
        assert any(b"receipt-id:done" in line for line in connection.makefile("rb"))
