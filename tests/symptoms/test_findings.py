"""`check` and the status page give the judge's verdict, and say when it is too soon for one."""

import pytest

from amq_exporter.findings.live.incidents import judge_incidents
from amq_exporter.findings.live.verdicts import FINDINGS
from tests.symptoms.incidents import FAULT, INCIDENTS, MINUTE
from tests.symptoms.simulation import Pager

NAMED = {each.name: each for each in INCIDENTS}
# A stall's finding is named after its cause.
SAME = {"consumers_hung": "consumers_stalled", "consumers_retrying": "consumers_stalled"}


def graver(snapshot):
    return [found for found in judge_incidents(snapshot) if found.severity != "info"]


@pytest.mark.parametrize("incident", INCIDENTS, ids=lambda each: each.name)
def test_after_a_long_watch_the_findings_are_the_alerts(incident):
    exporter, pager = incident.exporter(incident.kinds[-1]), Pager()
    while exporter.queue.now < incident.cure + 10 * MINUTE:
        snapshot = exporter.read()
        pager.note(snapshot, exporter.queue.now)
        firing = {
            (FINDINGS[a.name], a.destination)
            for a, spans in pager.spans.items()
            if not spans[-1][1]
        }
        found = {
            (SAME.get(f.id, f.id), f.subject)
            for f in judge_incidents(snapshot)
            if f.id in {*FINDINGS.values(), *SAME}
        }
        if exporter.queue.now >= FAULT:
            assert found == firing
            assert not {f.id for f in graver(snapshot) if f.subject} - {*FINDINGS.values(), *SAME}
        exporter.step(30)


def glance(name, kind, **options):
    """Two samples 10 s apart, well into the trouble."""
    exporter = NAMED[name].exporter(kind, **options)
    exporter.step(FAULT + 9 * MINUTE)
    exporter.read()
    exporter.step(10)
    return graver(exporter.read())


@pytest.mark.parametrize(
    ("name", "kind", "ids"),
    [
        ("the_consumer_of_a_flowing_queue_dies", "classic", set()),
        ("the_backlog_only_ever_grows", "artemis", set()),
        ("retries_stop_all_progress", "plugin", {"consumers_retrying", "redeliveries_high"}),
        ("every_message_is_dead_lettered", "artemis", {"dead_letter_ratio_high"}),
    ],
)
def test_a_glance_at_a_critical_queue_in_trouble_is_a_warning_that_says_so(name, kind, ids):
    findings = [found for found in glance(name, kind) if found.subject == "q"]

    assert {found.id for found in findings} == {"critical_queue_at_risk", *ids}
    assert all(found.evidence.endswith("watched for only 10 s") for found in findings)


@pytest.mark.parametrize(
    "name",
    [
        "a_burst_drains_for_most_of_an_hour",
        "a_job_takes_twenty_minutes",
        "a_nightly_batch_builds_up",
        "replies_expire_by_design",
        "a_fifth_of_the_messages_succeed_on_the_third_try",
        "a_refused_send_leaves_one_message_counted",
    ],
)
def test_a_glance_at_a_healthy_queue_finds_nothing(name):
    assert glance(name, "plugin") == []
