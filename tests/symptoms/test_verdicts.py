"""Every incident raises its alerts in time and once, and they end soon after its cure."""

import random
from dataclasses import replace

import pytest

from amq_exporter.brokers.selection import Selection
from amq_exporter.settings import BrokerSettings
from amq_exporter.snapshot import Queue, Snapshot
from tests.symptoms.incidents import FAULT, INCIDENTS, MINUTE, PAGE, Incident, flow
from tests.symptoms.simulation import STEP, Alert, Pager

# From a scrape to the notification: the rules' intervals, and Alertmanager's wait.
TO_PAGE, TO_TICKET = 25, 60
NAMED = {each.name: each for each in INCIDENTS}
CASES = [
    pytest.param(each, kind, id=f"{each.name}-{kind}") for each in INCIDENTS for kind in each.kinds
]


def play(incident, kind, pauses, upsets=None, **options):
    """`upsets` has, by the second, a function of the exporter to call."""
    exporter, pager, upsets = incident.exporter(kind, **options), Pager(), upsets or {}
    due = 0
    while (now := exporter.queue.now) < incident.cure + 20 * MINUTE:
        if now in upsets:
            upsets[now](exporter)
        if now >= due:
            pager.note(exporter.read(), now)
            due = now + pauses()
        exporter.step(STEP)
    return pager


def raised(pager):
    """By the alert's short name. A DLQ that holds messages is noted, and nothing more."""
    return {alert.name.removeprefix("ActiveMQ"): spans for alert, spans in pager.spans.items()}


def check(incident, pager, late=0):
    spans = raised(pager)
    print(spans)
    assert (
        incident.alerts.keys() <= spans.keys() <= {*incident.alerts, *incident.also, "DLQNotEmpty"}
    )
    for name, ((start, end), *again) in spans.items():
        if name == "DLQNotEmpty" and name not in incident.alerts:
            continue
        assert not again, (name, spans[name])
        assert FAULT < start <= incident.cure + 30, name
        assert end is not None, name
        assert end <= incident.cure + incident.ends * MINUTE + late, name
        if name in incident.alerts:
            notified = start + (TO_PAGE if name == PAGE else TO_TICKET)
            assert notified <= FAULT + incident.alerts[name] * MINUTE + late, name
            assert end >= incident.cure, name


@pytest.mark.parametrize(("incident", "kind"), CASES)
def test_at_the_usual_interval(incident, kind):
    pager = play(incident, kind, lambda: 30)

    check(incident, pager)
    for alert, text in pager.texts.items():
        if alert.name == f"ActiveMQ{next(iter(incident.alerts), '')}":
            assert incident.says in text


def failing(part):
    return lambda exporter: setattr(exporter, "failing", part)


@pytest.mark.heavy
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("incident", "kind"), CASES)
def test_at_any_interval_and_through_gaps_resets_and_restarts(incident, kind, seed):
    chance = random.Random(f"{incident.name} {kind} {seed}")
    two_servers = iter([5, 25] * 10_000)
    pauses = chance.choice(
        [lambda: 5, lambda: 60, two_servers.__next__, lambda: chance.randrange(5, 65, 5)]
    )
    # Upsets come while the trouble lasts, after the time by which it must have been told.
    first = FAULT + MINUTE * (max(incident.alerts.values(), default=0) + 2)
    upsets = {}
    if first < incident.cure - 5 * MINUTE:
        moment = chance.randrange(first, incident.cure - 5 * MINUTE, STEP)
        part = chance.choice(["broker", "consumers", "dead-letters", "queues", "details"])
        choices = {
            "the exporter restarts": {moment: lambda exporter: exporter.restart()},
            "the broker restarts": {moment: lambda exporter: exporter.queue.restart()},
            "statistics are reset": {moment: lambda exporter: exporter.queue.reset()},
            f"{part} cannot be read": {
                moment: failing(part),
                moment + chance.randrange(30, 240, STEP): failing(None),
            },
        }
        if incident.needs_habits:
            del choices["the exporter restarts"], choices["the broker restarts"]
        what, upsets = chance.choice(list(choices.items()))
        print(f"At {moment}, {what}. The cure is at {incident.cure}. Pauses: {pauses(), pauses()}")

    pager = play(incident, kind, pauses, upsets)

    check(incident, pager, late=90)


@pytest.mark.parametrize(
    ("exempt", "left"),
    [
        ("ActiveMQConsumersStalled", {PAGE, "MessagesTooOld"}),
        (["ActiveMQConsumersStalled", "ActiveMQMessagesTooOld"], set()),
        ("ActiveMQCriticalQueueFailing", {"ConsumersStalled", "MessagesTooOld"}),
        ("all", set()),
    ],
)
def test_an_exemption_takes_away_its_alert_and_any_page_that_rests_on_it(exempt, left):
    assert raised(play(NAMED["it_hangs"], "classic", lambda: 30, exempt=exempt)).keys() == left


def test_dead_letters_alert_their_sources_owner_and_not_an_exempt_source():
    incident = NAMED["a_small_share_is_dead_lettered"]

    owned = play(incident, "classic", lambda: 30, owner="shop")
    exempt = play(incident, "classic", lambda: 30, exempt="ActiveMQDLQGrowing")

    assert {a.owner for a in owned.spans if a.name == "ActiveMQDLQGrowing"} == {"shop"}
    assert raised(exempt).keys() == {"DLQNotEmpty"}


@pytest.mark.parametrize("name", ["every_message_is_dead_lettered", "the_plugin_counts_losses"])
def test_a_new_exporter_does_not_take_old_failures_for_new(name):
    incident = NAMED[name]
    exporter, pager = incident.exporter("plugin"), Pager()
    exporter.step(incident.cure + MINUTE)

    for _ in range(40):
        pager.note(exporter.read(), exporter.queue.now)
        exporter.step(30)

    assert raised(pager).keys() <= {"DLQNotEmpty"}


def test_a_new_exporter_does_not_page_for_a_backlog_that_is_draining():
    exporter, pager = NAMED["a_burst_drains_for_most_of_an_hour"].exporter("artemis"), Pager()
    exporter.step(FAULT + 20 * MINUTE)

    for _ in range(60):
        pager.note(exporter.read(), exporter.queue.now)
        exporter.step(30)

    assert not pager.spans


def test_a_page_names_the_client_even_if_the_consumers_cannot_be_read_just_then():
    upsets = {FAULT + 3 * MINUTE: failing("consumers"), FAULT + 7 * MINUTE: failing(None)}

    pager = play(NAMED["it_hangs"], "classic", lambda: 30, upsets)

    assert len(pager.texts) == 3
    assert all("client: app at 192" in text for text in pager.texts.values())


def test_a_page_outlasts_an_hour_in_which_the_broker_cannot_be_read():
    incident = replace(NAMED["it_hangs"], minutes=90)
    upsets = {FAULT + 10 * MINUTE: failing("broker"), FAULT + 70 * MINUTE: failing(None)}

    check(incident, play(incident, "classic", lambda: 30, upsets))


@pytest.mark.parametrize("part", ["dead-letters", "queues", "details"])
def test_a_page_outlasts_an_outage_that_begins_and_ends_with_a_partial_read(part):
    incident = replace(NAMED["every_message_is_dead_lettered"], minutes=60)
    parts = {5: part, 6: "broker", 25: part, 26: None}
    upsets = {FAULT + minute * MINUTE: failing(each) for minute, each in parts.items()}

    check(incident, play(incident, "classic", lambda: 30, upsets))


def test_dead_letters_of_no_known_source_alert_even_if_they_come_during_a_partial_read():
    def strays(q, fault):
        q.dead_letters = q.count("received", 50 * (fault == 20))

    upsets = {FAULT + 30: failing("dead-letters"), FAULT + 35: failing(None)}

    assert "DLQGrowing" in raised(play(Incident(strays), "classic", lambda: 30, upsets))


def test_allowed_expiry_is_not_blamed_if_a_read_meets_its_dead_letters_first():
    def replies(q, fault):
        q.send(2 * bool(fault))
        q.work(1)
        q.expire(q.messages * (fault > 30 and q.now % 30 == 5))
        q.hang()
        q.dead_letters = q.count("received", 10)
        q.shown.update(dead_lettered=q.counts["dead_lettered"] + q.messages * (fault == 30))

    incident = Incident(replies, thresholds={"expired_per_second": 100})
    pager = play(incident, "classic", lambda: 30, owner="shop")

    assert {a.owner for a in pager.spans if a.name == "ActiveMQDLQGrowing"} == {None}


def test_a_page_for_left_behind_messages_ends_on_a_queue_that_is_never_empty():
    def level_at_first(q, _):
        q.send(10)
        q.work(50, leaving=2 if q.now < 15 * MINUTE else random.Random(q.now).randint(1, 8))
        q.hang()
        q.redeliver(q.every(20))

    [(_, end)] = raised(play(Incident(level_at_first), "artemis", lambda: 30))[PAGE]

    assert end is not None


def test_and_after_a_restart_of_the_exporter_although_ordinary_retries_go_on():
    def poison(q, fault):
        flow(q, leaving=2 + bool(fault))
        q.hang()
        q.redeliver(q.every(20) * (q.now > FAULT))

    incident = Incident(poison, minutes=60)
    upsets = {FAULT + 20 * MINUTE: lambda exporter: exporter.restart()}
    longer = replace(incident, script=lambda q, f: poison(q, f * (f < 60 * MINUTE)), minutes=200)

    [(_, end)] = raised(play(longer, "artemis", lambda: 30, upsets))[PAGE]

    assert incident.cure <= end <= incident.cure + 3 * MINUTE


def test_a_slow_queue_with_some_expiry_is_not_said_to_have_stopped():
    def slow(q, fault):
        (q.send(100), q.work(5), q.expire(q.every(20))) if fault else (q.send(10), q.work(9000))

    texts = play(Incident(slow), "classic", lambda: 30).texts

    assert "a message has waited at least" in texts[Alert("ActiveMQMessagesTooOld", "q")]


@pytest.mark.parametrize("kind", ["plugin", "artemis"])
def test_a_queue_that_is_made_while_we_watch_has_its_habits_learned_too(kind):
    upsets = {
        0: lambda e: setattr(e.queue, "name", "earlier"),
        5: lambda e: setattr(e.queue, "name", "q"),
    }

    assert not play(
        NAMED["a_fifth_of_the_messages_succeed_on_the_third_try"], kind, lambda: 30, upsets
    ).spans


@pytest.mark.parametrize("part", ["queues", "details"])
@pytest.mark.parametrize("name", ["a_lone_message_waits", "a_small_share_is_dead_lettered"])
def test_an_alert_outlasts_a_new_exporter_that_runs_out_of_time(name, part):
    def restart_short_of_time(exporter):
        exporter.restart()
        exporter.failing = part

    upsets = {FAULT + 20 * MINUTE: restart_short_of_time, FAULT + 23 * MINUTE: failing(None)}

    check(NAMED[name], play(NAMED[name], "classic", lambda: 30, upsets, owner="shop"))


def test_a_job_that_stays_for_a_while_pages_at_most_while_its_habits_are_unknown():
    def job(q, _):
        q.send(10)
        if q.now % (8 * MINUTE) < 3 * MINUTE:
            q.work(400)

    for seconds in (5, 30, 60):
        spans = raised(play(Incident(job), "classic", lambda seconds=seconds: seconds))
        assert all(end < 10 * MINUTE for each in spans.values() for _, end in each)


def test_a_moving_queue_is_not_stuck_after_a_failed_read():
    exporter = Incident(lambda q, _: (q.send(2), q.work(1))).exporter("classic")
    for part in (None, "queues", None):
        exporter.step(30)
        exporter.failing = part
        moving = exporter.read().queues[0]

    assert not moving.stuck
    assert exporter.read().queues[0].stuck


def test_the_cap_keeps_a_queue_that_is_alerting():
    old_failure = Queue("other", messages=0, dead_lettered=1)
    snapshot = Snapshot("b", 0, queues=[Queue("q", messages=5), old_failure])

    Selection(BrokerSettings(url="mq:8161", max_destinations=1), alerting={"q"}).choose(snapshot)

    assert [queue.name for queue in snapshot.queues] == ["q"]
