"""Gives a running Prometheus a past, by remote write.

That puts it in the head block, which is all that the rules of a long-running server read. Blocks on
disk, as promtool writes them, cost a query far more.
"""

import functools
import itertools
import re
import struct
import urllib.request

from tests.lab.watch import INTERVAL

_LABEL = re.compile(r'(\w+)="([^"]*)"')
_SERIES_IN_A_REQUEST = 5000


class Backfill:
    """Every series moves in a straight line through `steps` scrapes, the last of them at `end`."""

    def __init__(self, prometheus, steps, end):
        self._prometheus, self._steps = prometheus, steps
        self._times = [end - back * INTERVAL for back in range(steps, -1, -1)]
        self._samples = functools.cache(self._samples)

    def scraped(self, first, last, target):
        """From the expositions at the first and the last step."""
        starts, ends = _parsed(first), _parsed(last)
        self._write(
            (
                {"__name__": series.partition("{")[0], **dict(_LABEL.findall(series)), **target},
                starts.get(series, end),
                end,
            )
            for series, end in ends.items()
        )

    def _samples(self, start, end):
        values = (start + (end - start) * step / self._steps for step in itertools.count())
        return b"".join(
            _sample(struct.pack("<d", value), seconds)
            for seconds, value in zip(self._times, values, strict=False)
        )

    def _write(self, lines):
        self._post(_series(labels.items(), self._samples(*ends)) for labels, *ends in lines)

    def _post(self, messages):
        while body := b"".join(itertools.islice(messages, _SERIES_IN_A_REQUEST)):
            # Snappy's framing of one literal.
            packed = _varint(len(body)) + b"\xfc" + struct.pack("<I", len(body) - 1) + body
            urllib.request.urlopen(f"{self._prometheus.url}/api/v1/write", packed, 120).close()


def _parsed(exposition):
    lines = (line.rpartition(" ") for line in exposition.decode().splitlines() if line[0] != "#")
    return {series: float(value) for series, _, value in lines}


def _series(labels, samples):
    return _field(1, b"".join(map(_label, sorted(labels))) + samples)


def _sample(double, seconds):
    return _field(2, b"\x09" + double + b"\x10" + _varint(seconds * 1000))


@functools.cache
def _label(pair):
    return _field(1, _field(1, pair[0].encode()) + _field(2, pair[1].encode()))


def _field(number, content):
    """Protocol Buffers' length-delimited one."""
    return bytes([number << 3 | 2]) + _varint(len(content)) + content


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
