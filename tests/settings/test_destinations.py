"""Settings for single destinations, and what --config.check catches."""

import re

import pytest

from amq_exporter.brokers.alert_settings import alert_settings
from amq_exporter.settings import SettingsError
from amq_exporter.snapshot import Queue, Snapshot

FILE = r"""
critical: ['payments\..*', legacy]
exempt: {ActiveMQSpillOnset: ['.*']}
thresholds: {stall_seconds: 5m}
destinations:
  - {match: 'payments\..*', owner: payments, thresholds: {max_age_seconds: 2m, stall_seconds: 1m}}
  - {match: '.*', owner: platform}
brokers:
  - url: mq
    destinations:
      - match: payments.archive
        critical: false
        exempt: ActiveMQMessagesTooOld
        thresholds: {max_age_seconds: 24h}
"""


def test_for_each_key_the_first_entry_that_sets_it_wins(load):
    [broker] = load(file=FILE).targets()
    names = ["legacy", "payments.archive", "payments.cards"]

    said = alert_settings(broker, Snapshot("mq", 0, queues=list(map(Queue, names))))

    assert said.owners == dict(zip(names, ["platform", "payments", "payments"], strict=True))
    assert said.critical == list(filter(broker.is_critical, names)) == ["legacy", "payments.cards"]
    assert [alert[8:] for _, alert in said.exempt] == ["SpillOnset", "MessagesTooOld", "SpillOnset"]
    assert said.thresholds == {"stall_seconds": 300}
    assert said.destination_thresholds == {
        "payments.archive": {"max_age_seconds": 86400, "stall_seconds": 60},
        "payments.cards": {"max_age_seconds": 120, "stall_seconds": 60},
    }


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("{match: a, exempt: [ActiveMQMessageTooOld]}", "did you mean 'ActiveMQMessagesTooOld'"),
        ("{match: 'orders.#'}", "is a broker's wildcard"),
        ("{match: a, thresholds: {heap_ratio: 0.5}}", "unknown key 'heap_ratio'"),
        ("{owner: a}", "destinations[0].match: is required"),
    ],
)
def test_a_wrong_entry_is_refused(refusal, entry, cause):
    assert cause in refusal(file=f"destinations: [{entry}]")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("exempt: {ActiveMQConsumerStalled: [a]}", "did you mean 'ActiveMQConsumersStalled'"),
        ("critical: ['orders.#']", "critical: 'orders.#' is a broker's wildcard"),
        ("brokers: [{url: mq, exclude: '#'}]", "brokers[0].exclude: '#' is a broker's wildcard"),
        (
            "lean: true\ncritical: orders, invoices",
            "critical: 'orders, invoices' holds a comma",
        ),
        ("destinations:\n- owner: a\n  match: a,b", "if the name has one (line 3)"),
        ("lean: true\ncritical: \u201corders\u201d", "line 2: this is in curly quotes"),
        ("destinations: [{match: a, owner: \u2018shop\u2019}]", "line 1: this is in curly quotes"),
        ("critical: a\n---\ncritical: b", "line 3: a second document"),
        (b"lean: true\n# caf\xe9\n", "line 2 is not UTF-8 text"),
        ("# \u00e9\u00e9\u00e9\u00e9\n\x07", "line 2 holds a control character"),
        ("probe: {allow: ['10.0.0.0/24']}", "is a CIDR range"),
        ("probe: {allow: ['10.0.0.0/24:8161']}", "is a CIDR range"),
    ],
)
def test_a_setting_that_could_have_no_effect_is_refused(load, text, cause):
    with pytest.raises(SettingsError, match=re.escape(cause)):
        load(file=text)


@pytest.mark.parametrize("pattern", [r"a{1,3}", "a[,;]?", r"a\,?"])
def test_a_comma_may_be_part_of_an_expression(load, pattern):
    assert load(f"--alerts.critical={pattern}").targets()[0].is_critical("a")
