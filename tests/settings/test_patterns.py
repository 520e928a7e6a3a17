"""Patterns mean what they mean to `re`, and none can hold the process up."""

import itertools
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from structlog.testing import capture_logs

from amq_exporter.settings import BrokerSettings, pattern
from amq_exporter.settings.pattern import Pattern

pytestmark = pytest.mark.timeout(60)

HOPELESS = r"(a|aa)+\d*"
NAMES = [
    *("orders", "ORDERS", "orders.dead", "test.a", "a.a", "a.A", "ab", "aab", "a\nb", "a\n", "a b"),
    *("\u212a", "\u017fs", "é", "注文", "٣", "ß", "ss", "&"),
    *("I", "i", "k", "ababa", "aaab", "a]", ":", "[", "[:", "d]"),
]


def included(text, names):
    matcher = BrokerSettings(url="mq", include=text).matcher
    return [name for name in names if matcher[name].wanted]


@pytest.mark.parametrize(
    "text",
    [
        *(r"(\w+\.?)+\.dead", r"(?!test\.).*", r".*(?<!\.dead)", r"(?=a).*(?<=b)", "a.b|ab"),
        *(r"(\w)\.\1", r"(?i)(?P<x>\w)\.(?P=x)", r"(a)?(?(1)b|orders)", "a{1,2}?b", "(?!)|ab"),
        *(
            "(?i)orders",
            "(?i)i",
            "(?i)[^a-z]",
            "(?ai)k",
            "(?i)k|ss",
            "(?i)ß",
            "(?i)a(?-i:.a)",
            "(?-s:a.b)",
        ),
        *(r"\w+", r"\W", r"[^\W\d]+", r"(?a)\w+", r"\d", r"\s", r"\S+"),
        *(r"m\B.", r"e\b.", "^a$\n", "(?m)a$\n^b", r"\Aab\Z", "(?x) a b  # c", "a*+ab|(?>a+)b"),
        *(r"(a*)?b\1", "[a&&b]", "a{e}", r"a\.{id}|a{,2}b", r"(\d{4}-){3}\d{12}|ab"),
        *("[[:alpha:]]+", "[^[:digit:]]", "[a[:^upper:]]", "[[:nothing:]]", "[:a]", r"\[:"),
    ],
)
@pytest.mark.filterwarnings("ignore:Possible:FutureWarning")
def test_results_are_pythons(text):
    expected = [name for name in NAMES if re.fullmatch(text, name, re.DOTALL)]
    assert included(text, NAMES) == expected


PIECES = [*"aAb.|", "ab", "a?", "b*", r"\.", r"\x41", "[ab]", "(ab|B)", "(a|)", "(?i:ab)", "(?!a)"]


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map("".join))
def test_no_pattern_that_matches_is_skipped(text):
    names = ["".join(each) for n in range(5) for each in itertools.product("aAbB.", repeat=n)]
    assert included(text, names) == [name for name in names if re.fullmatch(text, name)]


def test_nested_repeats_get_the_right_answer():
    patterns = Pattern(r"(\w+\.?)+\.dead")
    with capture_logs() as logs:
        assert not patterns.match("a" * 43)
        assert patterns.match("a" * 43 + ".dead")
    assert not logs


@pytest.mark.parametrize("text", [HOPELESS, r"(.*)(.*)(.*)(.*)(.*)\1\2\3\4\5\d"])
def test_giving_up_is_logged_and_spares_other_names(text):
    slow = Pattern(text)
    name = "a" * 200 + "!"
    with capture_logs() as logs:
        assert not slow.match(name)
        assert slow.match("aa1")
    [entry] = logs
    assert (entry["log_level"], entry["pattern"], entry["example"]) == ("critical", text, "a" * 200)


@pytest.mark.parametrize("text", ["a{4000000000}", "(a{999}){999}", "(" * 30 + "a" + ")+" * 30])
def test_what_would_exhaust_the_compiler_is_refused(refusal, text):
    assert "the regular expression is too large" in refusal(f"--collector.include={text}")


def test_a_long_list_of_names_is_not_too_large():
    assert Pattern("|".join(f"{n}-orders" for n in range(2500))).match("2499-orders")


def test_many_hopeless_names_get_long_tries_only_while_the_reserve_lasts(monkeypatch):
    monkeypatch.setattr(pattern, "_RESERVE_SECONDS", 0.001)
    slow, timeouts = Pattern(HOPELESS), []
    within = slow._within
    slow._within = lambda seconds, name: timeouts.append(seconds) or within(seconds, name)
    with capture_logs() as logs:
        assert not any(slow.match(f"{'a' * 43}.{number}") for number in range(100))
        assert slow.match("aaa7")
    assert sum(seconds > 0.01 for seconds in timeouts) == len(logs) == 1
