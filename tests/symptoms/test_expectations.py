"""Limits on traffic, and error queues that several sources share."""

import pytest

from amq_exporter.snapshot import Queue, Topic
from tests.symptoms.incidents import FAULT, MINUTE, PAGE, SILENCE, Incident, error_queue, flow
from tests.symptoms.simulation import STEP, Alert, Exporter, Pager, Simulated
from tests.symptoms.test_verdicts import failing, play, raised

SHARED = [
    {"match": "q", "critical": True, "owner": "shop", "labels": {"tier": "gold"}},
    {"match": "q|other", "dead_letters_to": "errors"},
]


def watched(script, minutes=60, **settings):
    """With the labels that each alert had at last."""
    exporter = Exporter(Simulated("classic"), script, destinations=SHARED, **settings)
    pager, labels = Pager(), {}
    for _ in range(2 * minutes):
        snapshot = exporter.read()
        pager.note(snapshot, exporter.queue.now)
        labels |= {(v.alert, v.owner): v.labels for v in snapshot.verdicts if v.broken}
        exporter.step(30)
    pager.spans.pop(Alert("ActiveMQDLQNotEmpty", "errors"))
    return pager, labels


def other_queue(q, completed, held=0):
    done = q.count("other", completed)
    counts = {"messages": held, "inflight": held, "enqueued": done + held, "dequeued": done}
    q.others.append((Queue, {"name": "other", "consumers": 1, **counts}))


def a_topic(q):
    q.others.append((Topic, {"name": "other", "enqueued": q.count("other", 10), "consumers": 1}))


def one_that_is_deleted(q):
    q.now > 10 * MINUTE or other_queue(q, 10)


def one_that_acknowledges_in_batches(q):
    other_queue(q, 500 * q.every(250), held=2 * (q.now % 250))


@pytest.mark.parametrize(
    ("other", "settings"),
    [
        (a_topic, {}),
        (one_that_is_deleted, {}),
        (one_that_acknowledges_in_batches, {}),
        (lambda q: other_queue(q, 10), {"exclude": "other"}),
    ],
)
def test_a_healthy_source_is_not_blamed_for_anothers_messages(other, settings):
    def script(q):
        flow(q)
        other(q)
        error_queue(q, 10 * (q.now <= 10 * MINUTE))

    pager, _ = watched(script, **settings)

    assert not any("source: q" in text for text in pager.texts.values())
    assert {a.name for a in pager.spans if a.destination != "other"} == {"ActiveMQDLQGrowing"}


def test_a_source_that_is_to_blame_has_one_page_and_ticket_while_another_comes_and_goes():
    def script(q):
        flow(q)
        other_queue(q, 20 * (q.now % (40 * MINUTE) > 25 * MINUTE))
        error_queue(q, 10)

    pager, labels = watched(script, minutes=150)

    assert Alert(f"ActiveMQ{PAGE}", "q", "shop") in pager.spans
    assert all(len(spans) == 1 and not spans[0][1] for spans in pager.spans.values())
    assert labels["ActiveMQDLQGrowing", "shop"] == {"tier": "gold"}


def test_batches_that_meet_the_rate_page_only_until_they_have_shown_their_interval():
    def batches(q, fault):
        q.send(1200 * q.every(5 * MINUTE) * (fault < 120 * MINUTE))
        q.work(2000)

    incident = Incident(batches, thresholds={"min_enqueued_per_second": 1}, minutes=150)

    *early, (start, _) = raised(play(incident, "classic", lambda: 30))[PAGE]

    assert all(end <= 25 * MINUTE for _, end in early)
    assert 120 * MINUTE < start - FAULT <= 130 * MINUTE


def test_a_queue_that_has_vanished_is_kept_until_a_limit_of_over_a_day_is_passed():
    def vanishes(q, fault):
        q.is_deleted = bool(fault)
        q.reset() if fault else flow(q)

    incident = Incident(vanishes, thresholds={"max_silence_seconds": "26h"}, minutes=27 * 60)

    assert PAGE in raised(play(incident, "classic", lambda: 600))


def test_an_alert_that_is_only_held_keeps_its_text():
    exporter = Incident(lambda q, fault: fault or flow(q), thresholds=SILENCE).exporter("classic")
    texts = []
    for upset in [None] * 70 + [failing("queues"), failing(None), lambda e: e.queue.restart()]:
        upset and upset(exporter)
        exporter.step(30)
        texts += [str(v.facts[0]) for v in exporter.read().verdicts if v.broken]

    assert set(texts[-6:]) == {"nothing for 10 min", "nothing for 11 min"}


def test_an_outage_that_is_made_up_for_is_not_taken_for_a_batch():
    def script(q, fault):
        is_down = 0 < fault <= 30 * MINUTE or fault > 60 * MINUTE
        q.send(0 if is_down else 10 + 3600 * (30 * MINUTE < fault <= 30 * MINUTE + STEP))
        q.work(5000)

    incident = Incident(script, thresholds={"min_enqueued_per_second": 1}, minutes=100)

    (_, end), (again, _) = raised(play(incident, "classic", lambda: 30))[PAGE]

    assert end - FAULT <= 33 * MINUTE
    assert 60 * MINUTE < again - FAULT <= 62 * MINUTE


def test_a_source_is_blamed_once_an_excluded_one_has_been_deleted():
    def script(q):
        flow(q)
        q.now > 2 * MINUTE or other_queue(q, 0)
        error_queue(q, 10 * (q.now > 40 * MINUTE))

    pager, _ = watched(script, exclude="other")

    assert Alert(f"ActiveMQ{PAGE}", "q", "shop") in pager.spans
