import asyncio
from unittest.mock import Mock

import aiohttp
import aioresponses.core
import pytest


class _Response(aiohttp.ClientResponse):
    """aiohttp 3.14 wants a stream_writer, which aioresponses 0.7.9 does not give."""

    def __init__(self, *arguments, **options):
        options.setdefault("stream_writer", Mock(output_size=0))
        super().__init__(*arguments, **options)


def _large_reader(loop=None):
    """The stock one fails on bodies of 200 kB."""
    return aiohttp.StreamReader(Mock(), limit=1 << 30, loop=loop or asyncio.get_running_loop())


@pytest.fixture
def mocked(monkeypatch):
    monkeypatch.setattr(aioresponses.core, "ClientResponse", _Response)
    monkeypatch.setattr(aioresponses.core, "stream_reader_factory", _large_reader)
    with aioresponses.aioresponses() as responses:
        yield responses
