"""Replies with one flaw in them."""

import math
import tracemalloc

import pytest

from amq_exporter.jolokia.replies import decode


def reply(*names, number=b"1"):
    return b'[{"status":200,"value":["' + b'","'.join(names) + b'",' + number + b"]}]"


@pytest.mark.parametrize("number", [b"1", b"NaN"])
def test_each_flaw_is_repaired_and_sound_text_is_left(number):
    names = {
        rb"\u001;": "\x1b",
        rb"\ud83d!\ude00": "\ufffd!\ufffd",
        rb"\ud83d\ud83d\ude00": "\ufffd😀",
        rb"\\ud83d\\u001;": r"\ud83d\u001;",
        b"a\xffb": "a\ufffdb",
        "€".encode() * 50_000: "€" * 50_000,
    }
    (item,) = decode(reply(*names, number=number), 1)
    assert item.value[:-1] == list(names.values())
    assert math.isnan(item.value[-1]) == (number == b"NaN")


@pytest.mark.parametrize("flaw", [rb"\u001;", rb"\ud83d", b"\xff"])
def test_a_repair_costs_about_one_more_copy(flaw):
    body = reply(*[b"q" * 1000] * 1000, "😀".encode(), flaw)
    tracemalloc.start()
    try:
        decode(body, 1)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 3 * len(body)
