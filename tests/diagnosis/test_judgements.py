"""Judgements at their edges, on snapshots that a broker gives only rarely."""

import re

import pytest
from amq_exporter.findings.live.baseline import Baseline
from amq_exporter.findings.live.thresholds import DEFAULT_THRESHOLDS

from amq_exporter.brokers.failures import FIXES, INTERNAL_ERROR, failure
from amq_exporter.findings.audit.limits import Limit, Limits, judge_limits
from amq_exporter.findings.live.availability import active_peers, judge_availability
from amq_exporter.findings.live.incidents import judge_incidents
from amq_exporter.findings.steps import walk
from amq_exporter.settings import BrokerSettings
from amq_exporter.snapshot import (
    AlertSettings,
    Broker,
    Cause,
    Directory,
    HaMember,
    Plugin,
    Progress,
    Queue,
    Snapshot,
    Topic,
    Usage,
)
from tests.lab.processes import ROOT

GIB = 1 << 30


def snapshot(taken_at=0, temp=None, **parts):
    broker = Broker("classic", "a", active=True, temp=Usage(temp))
    return Snapshot("a", taken_at, broker=broker, **parts)


def ids(findings):
    return [found.id for found in findings]


@pytest.mark.parametrize("reason", sorted(FIXES.keys() - {INTERNAL_ERROR}))
def test_every_failure_stops_at_one_step_and_never_passes_the_last(reason):
    down = Snapshot("a", 0, failure=failure(reason, "why"))
    steps = walk(down, BrokerSettings(url="a:1"), "http://localhost")
    assert [step.detail for step in steps if step.result == "failed"] == ["why"]
    assert steps[-1].result == "unknown"


def test_two_active_members_but_not_one_that_is_listed_twice():
    one, again, other = (snapshot(ha=HaMember("pair", member)) for member in "aab")
    assert judge_availability(one, active_peers(one, [one, again])) is None
    assert judge_availability(one, active_peers(one, [one, other])).id == "several_active"


def test_thresholds_are_the_rules_own_and_can_be_overridden():
    rules = (ROOT / "alerts/thresholds.rules.yml").read_text()
    for name, default in DEFAULT_THRESHOLDS.items():
        assert float(re.search(rf'"{name}".*?\+ ([\d.]+)', rules, re.S)[1]) == default
    assert ids(judge_incidents(snapshot(temp=0.6), None)) == ["temp_high"]
    relaxed = AlertSettings(thresholds={"temp_high_ratio": 0.7})
    assert judge_incidents(snapshot(temp=0.6, alerts=relaxed), None) == []


def test_unknown_values_and_exempt_destinations_give_no_finding():
    queues = [Queue("unread"), Queue("archive", spilling=True)]
    quiet = snapshot(queues=queues, alerts=AlertSettings(exempt=[("archive", "all")]))
    assert judge_incidents(quiet, Baseline(quiet)) == []


@pytest.mark.parametrize(
    ("exempt", "found"),
    [
        ("ActiveMQSpillOnset", ["critical_queue_failing", "messages_lost"]),
        ("ActiveMQSpilledMessagesLost", ["spilling"]),
        ("ActiveMQCriticalQueueFailing", ["spilling", "messages_lost"]),
    ],
)
def test_an_exemption_from_one_alert_takes_away_its_finding_alone(exempt, found):
    said = AlertSettings(critical=["q"], exempt=[("q", exempt)])
    now = snapshot(queues=[Queue("q", spilling=True, missing_messages=9)], alerts=said)
    assert ids(judge_incidents(now, None)) == found


@pytest.mark.parametrize(("problem", "growing"), [(None, True), ("no time", False)])
def test_a_dlq_that_the_first_sample_may_have_missed_is_not_new(problem, growing):
    before = Baseline(snapshot(collectors={"queues": problem}))
    now = snapshot(10, queues=[Queue("DLQ", dlq=True, messages=500, enqueued=500)])
    assert ("dead_letters_growing" in ids(judge_incidents(now, before))) == growing


@pytest.mark.parametrize(
    ("before", "name"),
    [
        (0, "messages_discarded"),
        (5, "messages_discarded_earlier"),
        (None, "messages_discarded_earlier"),
    ],
)
def test_discards_are_a_warning_only_while_they_rise(before, name):
    baseline = Baseline(snapshot(topics=[Topic("t", discarded=before)]))
    assert ids(judge_incidents(snapshot(10, topics=[Topic("t", discarded=5)]), baseline)) == [name]


def test_limits_that_each_fit_can_exceed_the_disk_together():
    limits = Limits(store=Limit(6 * GIB), temp=Limit(percent=30))

    def judged(free):
        disk = [Directory("kahadb", GIB, free, 20 * GIB)]
        return [found.subject for found in judge_limits(limits, None, disk, "5.17.2")]

    assert judged(11 * GIB) == []
    assert judged(10 * GIB) == ["storeUsage + tempUsage"]


@pytest.mark.parametrize(("dequeued", "failing"), [(50, False), (80, True)])
def test_a_sweep_between_two_reads_is_no_failure_where_expiry_is_allowed(dequeued, failing):
    alerts = AlertSettings(exempt=[("replies", "ActiveMQMessagesExpiring")])
    replies = Queue("replies", messages=0, dequeued=dequeued, expired=50, dead_lettered=80)
    dlq = Queue("DLQ", messages=80, enqueued=80, dlq=True)
    now = snapshot(10, queues=[replies, dlq], alerts=alerts)

    found = ids(judge_incidents(now, Baseline(snapshot())))

    assert ("dead_letter_ratio_high" in found) == failing


def judged(before, now, **parts):
    """The ids for a critical queue, a minute after it was `before`."""
    parts.setdefault("alerts", AlertSettings(critical=["q"]))
    earlier = Baseline(snapshot(queues=[Queue("q", **before)], **parts))
    return ids(judge_incidents(snapshot(60, queues=[Queue("q", **now)], **parts), earlier))


@pytest.mark.parametrize(
    ("now", "found"),
    [
        ({"redelivered": 12, "acknowledged": 30}, []),
        ({"redelivered": 90, "acknowledged": 30}, ["redeliveries_high"]),
        ({"redelivered": 90}, ["critical_queue_failing", "redeliveries_high"]),
        ({"retry_age_seconds": 901}, ["critical_queue_failing", "messages_too_old"]),
        ({"lost": {"failed": 3}}, ["messages_vanished_earlier"]),
        ({"lost": {"failed": 4}}, ["critical_queue_failing", "messages_vanishing"]),
    ],
)
def test_what_the_plugin_counts(now, found):
    assert judged({"lost": {"failed": 3}}, now, plugin=Plugin(0)) == found


@pytest.mark.parametrize(("dequeued", "pages"), [(1, True), (100, False)])
def test_a_quiet_critical_queue_that_loses_all_to_expiry(dequeued, pages):
    assert ("critical_queue_failing" in judged({}, {"expired": 1, "dequeued": dequeued})) == pages


@pytest.mark.parametrize(("due", "late"), [(5, False), (901, True)])
def test_a_delayed_message_waits_from_when_it_is_due(due, late):
    now = {"messages": 1, "oldest_message_age_seconds": 3600, "cause": Cause.UNKNOWN}
    found = judged({"messages": 1}, now | {"progress": Progress(3600, due_seconds=due)})
    assert ("messages_too_old" in found) == late


@pytest.mark.parametrize(
    ("exempt", "found"),
    [("ActiveMQRedeliveryDivergence", True), ("ActiveMQConsumersStalled", False)],
)
def test_retries_inside_a_client_are_exempt_as_the_alert_that_they_raise(exempt, found):
    now = {"messages": 1, "cause": Cause.RETRYING, "progress": Progress(60, stalled_seconds=60)}
    said = AlertSettings(exempt=[("q", exempt)])
    assert ("consumers_retrying" in judged({}, now, alerts=said)) == found


@pytest.mark.parametrize("counts", [{"redelivered": 9}, {"expired": 1, "dequeued": 5}])
def test_ten_seconds_of_a_few_retries_or_one_expiry_are_not_critical(counts):
    parts = {"alerts": AlertSettings(critical=["q"]), "plugin": Plugin(0)}
    earlier = Baseline(snapshot(queues=[Queue("q")], **parts))
    found = judge_incidents(snapshot(10, queues=[Queue("q", **counts)], **parts), earlier)

    assert "critical_queue_failing" in judged({}, counts, **parts)
    assert "critical_queue_failing" not in ids(found)
