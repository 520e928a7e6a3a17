"""Judgements at their edges, on snapshots that a broker gives only rarely."""

import re

import pytest

from amq_exporter.brokers.failures import FIXES, INTERNAL_ERROR, failure
from amq_exporter.findings.audit.limits import Limit, Limits, judge_limits
from amq_exporter.findings.live.availability import active_peers, judge_availability
from amq_exporter.findings.live.broker_limits import DEFAULTS
from amq_exporter.findings.live.incidents import judge_incidents
from amq_exporter.findings.steps import connection_steps
from amq_exporter.settings import BrokerSettings
from amq_exporter.snapshot import (
    AlertSettings,
    Broker,
    Directory,
    HaMember,
    Snapshot,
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
    steps = connection_steps(down, BrokerSettings(url="a:1"), "http://localhost")
    assert [step.detail for step in steps if step.result == "failed"] == ["why"]
    assert steps[-1].result == "unknown"


def test_two_active_members_but_not_one_that_is_listed_twice():
    one, again, other = (snapshot(ha=HaMember("pair", member)) for member in "aab")
    assert judge_availability(one, active_peers(one, [one, again])) is None
    assert judge_availability(one, active_peers(one, [one, other])).id == "several_active"


def test_thresholds_are_the_rules_own_and_can_be_overridden():
    rules = (ROOT / "alerts/thresholds.rules.yml").read_text()
    for name, default in DEFAULTS.items():
        assert float(re.search(rf'"{name}".*?\+ ([\d.]+)', rules, re.S)[1]) == default
    assert ids(judge_incidents(snapshot(temp=0.6))) == ["temp_high"]
    relaxed = AlertSettings(thresholds={"temp_high_ratio": 0.7})
    assert judge_incidents(snapshot(temp=0.6, alerts=relaxed)) == []


def test_limits_that_each_fit_can_exceed_the_disk_together():
    limits = Limits(store=Limit(6 * GIB), temp=Limit(percent=30))

    def judged(free):
        disk = [Directory("kahadb", GIB, free, 20 * GIB)]
        return [found.subject for found in judge_limits(limits, None, disk, "5.17.2")]

    assert judged(11 * GIB) == []
    assert judged(10 * GIB) == ["storeUsage + tempUsage"]
