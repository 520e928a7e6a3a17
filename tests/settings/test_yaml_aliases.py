"""Aliases may repeat settings, but not without bound."""

import pytest

from amq_exporter.settings import SettingsError
from amq_exporter.settings.web_file import load_web_config


def tower(bottom, storey):
    """A million of `bottom`: past the limit, yet survivable should the limit break."""
    text = f"&a0 {bottom}"
    for level in range(1, 7):
        text = f"&a{level} " + storey % ", ".join([text, *[f"*a{level - 1}"] * 9])
    return text


LISTS = tower("hunter2", "[%s]")
MERGES = tower("{name: hunter2}", "{<<: [%s]}")
CHAIN = ", ".join(f"&a{n + 1} {'[' * 50}*a{n}{']' * 50}" for n in range(40))
HOSTILE = {
    "key": (f"? {LISTS}\n: 1", "line 1: aliases expand the file to more than"),
    "value": (f"name: a\nbrokers: [{{url: {LISTS}}}]", "line 2: aliases expand"),
    "merge": (f"<<: {MERGES}", "line 1: aliases expand"),
    "long-text": (f"include: [&a {'x' * 20_000}{', *a' * 2000}]", "line 1: aliases expand"),
    "deep": (f"brokers: [{{name: [&a0 x, {CHAIN}], url: *a40}}]", "line 1: nested more than 100"),
    "recursive-list": (
        "brokers: &a [*a]",
        "line 1: nested more than 100 deep, or an alias holds itself",
    ),
    "recursive-merge": ("tls: &a {<<: *a}", "line 1: nested more than 100"),
    "recursive-key": ("tls: &a {*a : 1}", "line 1: nested more than 100"),
    "list-as-key": ("[hunter2]: 1", "line 1: a key must be text"),
    "list-as-mapping": ("tls: !!map [hunter2]", "line 1: expected a mapping node"),
}
hostile = pytest.mark.parametrize(("text", "message"), HOSTILE.values(), ids=HOSTILE)


@hostile
def test_the_config_file(refusal, text, message):
    printed = refusal(file=text)
    assert f"exporter.yml: {message}" in printed
    assert "hunter2" not in printed


@hostile
def test_the_web_config_file(tmp_path, text, message):
    (tmp_path / "web.yml").write_text(text)
    with pytest.raises(SettingsError, match=f"web.yml: {message}"):
        load_web_config(tmp_path / "web.yml")


def test_a_repeated_mistake_is_not_listed_without_end(refusal):
    lines = refusal(file=f"brokers: [&a {{name: a}}{', *a' * 1999}]").splitlines()
    assert len(lines) == 51
    assert lines[-1].endswith("and 1,950 more")


def test_a_large_fleet_merges_its_defaults(load):
    patterns = ", ".join(f"team{number}" for number in range(100))
    first = f"brokers:\n- &usual {{url: mq, max_requests: 3, exclude: [{patterns}]}}\n"
    others = "".join(f"- {{<<: *usual, url: mq{number}}}\n" for number in range(1000))
    last = load(file=first + others).targets()[-1]
    assert (last.label, last.max_requests) == ("mq999:8161", 3)
    assert not last.matcher["team99"].wanted
