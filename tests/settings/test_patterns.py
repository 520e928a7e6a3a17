"""Patterns mean what they mean to `re`, and none can hold the process up."""

import re

import pytest
from structlog.testing import capture_logs

from amq_exporter.settings import bounded_pattern
from amq_exporter.settings.bounded_pattern import BoundedPattern
from amq_exporter.settings.values import Patterns, parse_patterns

pytestmark = pytest.mark.timeout(60)

HOPELESS = r"(a|aa)+\d*"
NAMES = [
    *("orders", "ORDERS", "orders.dead", "test.a", "a.a", "a.A", "ab", "aab", "a\nb", "a\n", "a b"),
    *("é", "注文", "٣", "ß", "ss", "&"),
    *("I", "i", "k", "ababa", "aaab", "a]", ":", "[", "[:", "d]"),
]


@pytest.mark.parametrize(
    "text",
    [
        *(r"(\w+\.?)+\.dead", r"(?!test\.).*", r".*(?<!\.dead)", r"(?=a).*(?<=b)", "a.b|ab"),
        *(r"(\w)\.\1", r"(?i)(?P<x>\w)\.(?P=x)", r"(a)?(?(1)b|orders)", "a{1,2}?b", "(?!)|ab"),
        *("(?i)orders", "(?i)i", "(?i)[^a-z]", "(?ai)k", "(?i)ß", "(?i)a(?-i:.a)", "(?-s:a.b)"),
        *(r"\w+", r"\W", r"[^\W\d]+", r"(?a)\w+", r"\d", r"\s", r"\S+"),
        *(r"m\B.", r"e\b.", "^a$\n", "(?m)a$\n^b", r"\Aab\Z", "(?x) a b  # c", "a*+ab|(?>a+)b"),
        *(r"(a*)?b\1", "[a&&b]", "a{e}", r"a\.{id}|a{,2}b", r"(\d{4}-){3}\d{12}|ab"),
        *("[[:alpha:]]+", "[^[:digit:]]", "[a[:^upper:]]", "[[:nothing:]]", "[:a]", r"\[:"),
    ],
)
@pytest.mark.filterwarnings("ignore:Possible:FutureWarning")
def test_results_are_pythons(text):
    expected = [name for name in NAMES if re.fullmatch(text, name, re.DOTALL)]
    assert list(filter(parse_patterns(text).match, NAMES)) == expected


def test_patterns_are_values():
    assert {parse_patterns("a+")} == {Patterns((re.compile("a+", re.DOTALL),))}
    assert parse_patterns("a+") != parse_patterns("b+")


def test_nested_repeats_get_the_right_answer():
    patterns = parse_patterns(r"(\w+\.?)+\.dead")
    with capture_logs() as logs:
        assert not patterns.match("a" * 43)
        assert patterns.match("a" * 43 + ".dead")
    assert not logs


@pytest.mark.parametrize("text", [HOPELESS, r"(.*)(.*)(.*)(.*)(.*)\1\2\3\4\5\d"])
def test_giving_up_is_logged_and_spares_other_names(text):
    pattern = BoundedPattern(re.compile(text))
    name = "a" * 200 + "!"
    with capture_logs() as logs:
        assert not pattern.match(name)
        assert pattern.match("aa1")
    [entry] = logs
    assert (entry["log_level"], entry["pattern"], entry["example"]) == ("critical", text, "a" * 200)


@pytest.mark.parametrize("text", ["a{4000000000}", "(a{999}){999}", "(" * 30 + "a" + ")+" * 30])
def test_what_would_exhaust_the_compiler_is_refused(refusal, text):
    assert "the regular expression is too large" in refusal(f"--collector.include={text}")


def test_a_long_list_of_names_is_not_too_large():
    assert parse_patterns("|".join(f"{n}-orders" for n in range(2500))).match("2499-orders")


class Watched(BoundedPattern):
    """On a clock that the test moves, and noting the timeout of each try."""

    def __init__(self, text):
        self.now, self.timeouts = 0, []
        super().__init__(re.compile(text), lambda: self.now)

    def _within(self, seconds, name):
        self.timeouts.append(seconds)
        return super()._within(seconds, name)


@pytest.fixture
def small_reserve(monkeypatch):
    monkeypatch.setattr(bounded_pattern, "_RESERVE_SECONDS", 0.001)


@pytest.mark.usefixtures("small_reserve")
def test_many_hopeless_names_are_paid_for_once_and_logged_each_minute():
    pattern = Watched(HOPELESS)
    names = [f"{'a' * 43}.{number}" for number in range(10_000)]
    with capture_logs() as logs:
        assert not any(map(pattern.match, names))
        assert sum(pattern.timeouts) < 2
        pattern.timeouts.clear()
        pattern.now += 60
        assert not any(map(pattern.match, names))
        assert sum(pattern.timeouts) < 0.5
        assert pattern.match("aaa7")
    assert len(logs) == 2


@pytest.mark.usefixtures("small_reserve")
def test_a_slow_name_is_decided_once_the_reserve_refills():
    pattern = Watched(HOPELESS + "|a+!")
    slow = "a" * 19 + "!"
    with capture_logs() as logs:
        assert not pattern.match("a" * 99 + "?")
        pattern.now += 1
        assert not pattern.match(slow)
        pattern.now += 3600
        assert pattern.match(slow)
    assert len(logs) == 1


def test_a_costly_answer_is_remembered(monkeypatch):
    monkeypatch.setattr(bounded_pattern, "_WORTH_REMEMBERING_SECONDS", -1)
    pattern = Watched("a+")
    assert pattern.match("aa")
    pattern.timeouts.clear()
    assert pattern.match("aa")
    assert not pattern.timeouts


def test_what_is_remembered_is_bounded(monkeypatch, small_reserve):
    monkeypatch.setattr(bounded_pattern, "_MOST_NAMES", 10)
    pattern = Watched(HOPELESS)
    with capture_logs():
        for number in range(100):
            pattern.match(f"{'a' * 43}.{number}")
    assert len(pattern._waiting) + len(pattern._tried) <= 11
