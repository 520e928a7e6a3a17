"""Who is connected to one destination. Only `top NAME` asks a broker for this."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct


class Client(Struct):
    role: Literal["consumer", "producer"]
    client_id: str | None
    host: str | None
    user: str | None = None
    protocol: str | None = None
    # The messages that a consumer has been given and has not completed.
    held: int | None = None
    # Completed by a consumer, or sent by a producer.
    messages: int | None = None
    per_second: float | None = None


class Clients(Struct):
    # The keys identify a consumer or producer from one read to the next.
    listed: dict[str, Client] = {}
    # What the list lacks, and why.
    notes: list[str] = []

    def set_rates(self, earlier: "Clients", seconds: float) -> None:
        for key, client in self.listed.items():
            before = earlier.listed[key].messages if key in earlier.listed else None
            if before is not None and client.messages is not None and client.messages >= before:
                client.per_second = (client.messages - before) / seconds


def busiest_first(clients: Sequence[Client]) -> list[Client]:
    return sorted(
        clients, key=lambda c: (c.role, -(c.held or 0), -(c.per_second or 0), c.client_id or "")
    )
