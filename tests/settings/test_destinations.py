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


def test_labels_add_up_over_entries_and_are_text(load):
    entries = [
        "{match: a, labels: {tier: 01, pager: no}, runbook_url: 'https://wiki/a'}",
        "{match: '.*', labels: {tier: none, site: east}}",
    ]
    [broker] = load(file=f"destinations: [{', '.join(entries)}]").targets()

    assert broker.matcher["b"].labels == {"tier": "none", "site": "east"}
    assert broker.matcher["a"].labels == {
        "tier": "01",
        "pager": "no",
        "site": "east",
        "runbook_url": "https://wiki/a",
    }


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("{match: a, exempt: [ActiveMQMessageTooOld]}", "did you mean 'ActiveMQMessagesTooOld'"),
        ("{match: 'orders.#'}", "is a broker's wildcard"),
        ("{match: a, thresholds: {heap_ratio: 0.5}}", "unknown key 'heap_ratio'"),
        ("{match: a, min_consumers: 2}", "put it under the entry's `thresholds`"),
        ("{match: a, thresholds: {min_consumers: 1.5}}", "thresholds.min_consumers: Input should"),
        ("{match: a, thresholds: {max_silence_seconds: 0}}", "max_silence_seconds: Input should"),
        ("{match: a, thresholds: {min_enqueued_per_second: 2/s}}", "per_second: Input should be"),
        ("{match: a, labels: {my-tier: a}}", "'my-tier' is not a label's name"),
        ("{match: a, labels: {severity: page}}", "is taken; use the key critical"),
        ("{match: a, labels: {broker: b}}", "the label broker is taken"),
        ("{match: a, labels: {tier: [a]}}", "destinations[0].labels.tier: Input should be"),
        ("{match: a, runbook_url: 'javascript:alert(1)'}", "runbook_url: not a link"),
        ("{match: a, runbook_url: 'https://me:secret@wiki/a'}", "runbook_url: not a link"),
        ("{match: a, dead_letters_to: 'a\\.error'}", "dead_letters_to: must be one queue's"),
        ("{owner: a}", "destinations[0].match: is required"),
    ],
)
def test_a_wrong_entry_is_refused(refusal, entry, cause):
    assert cause in refusal(file=f"destinations: [{entry}]")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("exempt: {ActiveMQConsumerStalled: [a]}", "did you mean 'ActiveMQConsumersStalled'"),
        ("thresholds: {min_consumers: 1}", "set it in an entry of `destinations`"),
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
