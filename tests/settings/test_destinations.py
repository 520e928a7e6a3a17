"""Settings for single destinations, and what --config.check catches."""

import pytest

from amq_exporter.brokers.alert_settings import alert_settings
from amq_exporter.cli.main import main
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
        ("probe: {allow: ['10.0.0.0/24']}", "is a CIDR range"),
        ("probe: {allow: ['10.0.0.0/24:8161']}", "is a CIDR range"),
    ],
)
def test_the_check_fails_on_what_loads_but_can_have_no_effect(load, tmp_path, capsys, text, cause):
    assert load(file=text).targets()
    (tmp_path / "check.yml").write_text(text)
    assert main(["--config.check", f"--config.file={tmp_path}/check.yml"]) == 2
    assert cause in capsys.readouterr().err
