"""The status as JSON, in pieces, because all of it is megabytes for a large broker."""

from collections.abc import Iterator

import msgspec

from amq_exporter.status.model import BrokerStatus, Status


def json_pieces(value: object) -> Iterator[bytes]:
    if isinstance(value, Status | BrokerStatus):
        for place, key in enumerate(value.__struct_fields__):
            yield f'{"," if place else "{"}"{key}":'.encode()
            yield from json_pieces(getattr(value, key))
        yield b"}"
    elif isinstance(value, list) and value:
        for place, item in enumerate(value):
            yield b"," if place else b"["
            yield from json_pieces(item)
        yield b"]"
    else:
        yield msgspec.json.encode(value)
