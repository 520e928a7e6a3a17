"""Seeded properties of the parsers."""

import json
import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from amq_exporter.jolokia import objectname
from amq_exporter.jolokia.errors import JolokiaError
from amq_exporter.jolokia.replies import decode

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)

awkward = st.text(st.sampled_from('\\"*?\n,=:nu0;\x0b\x1f') | st.characters(codec="utf-8"))
keys = st.text("abcXYZ-_.", min_size=1)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**63 - 1) | awkward,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(awkward, inner, max_size=3),
    max_leaves=8,
)


def java_quote(value):
    """javax.management.ObjectName.quote."""
    return '"' + re.sub(r'[\\"*?]', r"\\\g<0>", value).replace("\n", r"\n") + '"'


@seeded
@given(st.dictionaries(keys, awkward, min_size=1))
def test_quoted_values_come_back_whole(values):
    name = "domain:" + ",".join(f"{key}={java_quote(value)}" for key, value in values.items())
    assert {key: objectname.key(name, key) for key in objectname.properties(name)} == values


@seeded
@given(st.dictionaries(keys, st.text(st.characters(exclude_characters=',=:"')), min_size=1))
def test_plain_values_come_back_whole(values):
    name = "domain:" + ",".join(f"{key}={value}" for key, value in values.items())
    assert objectname.properties(name) == values


@seeded
@given(awkward)
def test_any_text_gives_only_properties_that_it_holds(text):
    found = objectname.properties(f"domain:{text}")
    assert all(f"{key}={value}" in text for key, value in found.items())


def as_jolokia_2(text):
    """It writes the hex digits a to f of control characters as `:` to `?`."""

    def spoil(escape):
        return f"\\u00{escape[1]}{chr(ord('0') + int(escape[2], 16))}" if escape[1] else escape[0]

    return re.sub(r"\\(?:u00([01])([a-f])|.)", spoil, text)


@seeded
@given(st.lists(json_values, max_size=4), st.booleans(), st.sampled_from([str, as_jolokia_2]))
@example(["\\u001;", "\x1b"], True, as_jolokia_2)
def test_replies_decode_to_what_was_sent(values, ascii_only, writer):
    items = [{"status": 200, "value": value, "timestamp": 1} for value in values]
    body = writer(json.dumps(items, ensure_ascii=ascii_only)).encode()
    assert [item.value for item in decode(body, len(values))] == values


@seeded
@given(json_values, st.data())
def test_a_cut_reply_is_always_refused(value, data):
    body = json.dumps([{"status": 200, "value": value}]).encode()
    with pytest.raises(JolokiaError):
        decode(body[: data.draw(st.integers(0, len(body) - 1))], 1)


@seeded
@given(st.binary(max_size=6), st.integers(0, 44))
def test_damage_gives_items_or_our_own_error(damage, position):
    body = b'[{"status":200,"value":{"Name":"a","N":12}}]'
    try:
        (item,) = decode(body[:position] + damage + body[position:], 1)
    except JolokiaError as error:
        reason = error.reason
    else:
        reason = None
        assert type(item.status) is int
    assert reason in (None, "invalid_reply", "not_jolokia")
