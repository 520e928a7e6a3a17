"""The model, from made-up snapshots."""

import re

import msgspec
import pytest

from amq_exporter.findings.catalogue import KINDS
from amq_exporter.findings.live.verdicts import FINDINGS
from amq_exporter.settings.destinations import DestinationThresholds
from amq_exporter.settings.model import Thresholds
from amq_exporter.snapshot import (
    Broker,
    Cause,
    Consumer,
    DurableSubscription,
    Fact,
    Failure,
    HaMember,
    Queue,
    StuckConsumer,
    Topic,
)
from amq_exporter.status import model
from amq_exporter.symptoms.catalogue import ONLY_FOR_THE_PAGE, PAGE, SYMPTOMS
from amq_exporter.symptoms.losses import address_full, discarded
from amq_exporter.symptoms.waiting import abandoned, stalled, waiting
from tests.settings.pages import page
from tests.status.snapshots import queue, snapshot, surveyed, verdict

REFUSED = Failure("connection_refused", "nothing listens", "Start it.")


def names(status):
    return [backlog.name for backlog in status.backlogs]


def states(status):
    return {(backlog.kind, backlog.name): backlog.state for backlog in status.backlogs}


@pytest.mark.parametrize("symptom", SYMPTOMS, ids=lambda each: each.name)
def test_a_broken_verdict_gives_its_row_the_alert_and_its_severity(symptom):
    status = surveyed(snapshot(queues=[queue("q")], verdicts=[verdict(symptom, "q")]), name="q")

    [row] = status.backlogs
    assert [measure.broken for measure in row.detail.measures] == [True]
    if symptom.name in ONLY_FOR_THE_PAGE:
        assert row.alerts == ()
    else:
        assert (row.alerts, row.state) == (
            (symptom.alert,),
            KINDS[FINDINGS[symptom.alert]].severity,
        )


def test_the_worst_comes_first_and_what_cannot_be_told_is_not_ok():
    verdicts = [
        verdict(waiting, "paging"),
        verdict(PAGE, "paging"),
        verdict(waiting, "late"),
        verdict(waiting, "suspect", 0, unresolved=True, suspected=True),
        verdict(waiting, "unsure", 0, unresolved=True),
        verdict(waiting, "near its limit", 50, 60),
        verdict(waiting, "deep", 50, 900),
    ]
    depths = {"muted": 9999, "empty": 0, "deep": 500, "near its limit": 1, "unsure": 1}
    queues = [queue(name, depths.get(name, 1)) for name in (*depths, "suspect", "late", "paging")]
    now = snapshot(queues=[*queues, Queue("only its depth", messages=0)], verdicts=verdicts)

    status = surveyed(now, settings={"exempt": {"all": "muted"}})
    assert [(row.name, row.state) for row in status.backlogs] == [
        ("paging", "critical"),
        ("late", "warning"),
        ("suspect", "suspect"),
        ("unsure", "unknown"),
        ("only its depth", "unknown"),
        ("near its limit", "ok"),
        ("deep", "ok"),
        ("empty", "ok"),
        ("muted", "exempt"),
    ]


def test_a_verdict_goes_to_the_kind_of_backlog_that_it_is_about():
    now = snapshot(
        queues=[queue("prices"), queue("orders")],
        topics=[Topic("prices", enqueued=1), Topic("orders", enqueued=1)],
        durable_subscriptions=[DurableSubscription("orders", c, "s", 20) for c in ("a", "b")],
        verdicts=[
            verdict(PAGE, "prices"),
            verdict(discarded, "prices"),
            verdict(abandoned, "orders", client_id="b", subscription="s"),
            verdict(address_full, "full"),
        ],
    )
    troubled = {(r.kind, r.name, r.client_id) for r in surveyed(now).backlogs if r.state != "ok"}
    assert troubled == {
        ("topic", "prices", None),
        ("subscription", "orders", "b"),
        ("address", "full", None),
    }
    assert surveyed(now, name="orders").matching == 4
    assert states(surveyed(now, name="orders", client_id="b")) == {
        ("subscription", "orders"): "warning"
    }


def test_a_wait_that_its_limit_does_not_cover_is_shown_without_one():
    queues = [queue(name, 5, oldest_message_age_seconds=2000) for name in ("draining", "late")]
    verdicts = [verdict(waiting, "draining", 0, 900), verdict(waiting, "late", 2000, 900)]
    rows = surveyed(snapshot(queues=queues, verdicts=verdicts)).backlogs
    assert [(row.wait_seconds, row.wait_limit_seconds) for row in rows] == [
        (2000, 900),
        (2000, None),
    ]


def test_only_a_queue_in_trouble_is_given_a_cause():
    queues = [queue(name, 5, cause=Cause.TOO_SLOW) for name in ("late", "well")]
    verdicts = [verdict(waiting, "late"), verdict(waiting, "well", 0)]
    rows = surveyed(snapshot(queues=queues, verdicts=verdicts)).backlogs
    assert [row.cause for row in rows] == ["too slow", None]


def test_an_alert_that_is_held_while_its_broker_is_down_keeps_its_row_and_its_link():
    held = [
        verdict(each, "q", None, None, broken=True, unresolved=True) for each in (waiting, PAGE)
    ]
    status = surveyed(snapshot(failure=REFUSED, verdicts=held), name="q", kind="queue")

    [row], [broker] = status.backlogs, status.brokers
    assert (row.state, row.depth, row.wait_seconds, status.status) == ("critical", None, None, 2)
    assert {"connection_refused", "critical_queue_failing"} <= {f.id for f in broker.findings}


UNSURE = verdict(waiting, "q", 0, unresolved=True)


@pytest.mark.parametrize(
    ("fields", "state", "status", "doubt"),
    [
        ({}, "up", 0, None),
        ({"verdicts": [verdict(waiting, "q")]}, "up", 1, None),
        ({"verdicts": [verdict(waiting, "q")], "judged": False}, "up", 1, "Not every fault"),
        ({"judged": False, "watched_seconds": 30}, "up", 2, "watched for only 30 s"),
        ({"verdicts": [UNSURE]}, "up", 2, "no verdict yet on q"),
        ({"age": 301}, "stale", 2, "Nothing has scraped it for 5 min"),
        ({"age": 301, "verdicts": [verdict(waiting, "q")]}, "stale", 2, "Nothing has scraped"),
        ({"failure": REFUSED}, "down", 2, "nothing listens"),
        ({"broker": Broker("classic", "mq", active=False)}, "standby", 2, "No other member"),
    ],
)
def test_only_a_fresh_and_full_verdict_is_clean(fields, state, status, doubt):
    result = surveyed(snapshot(queues=[queue("q")], **fields))

    [broker] = result.brokers
    assert (broker.state, broker.status, result.status) == (state, status, status)
    assert doubt in broker.doubt if doubt else broker.doubt is None
    assert (result.backlogs[0].state == "ok") == (status == 0)


@pytest.mark.parametrize(("age", "state", "status"), [(0, "standby", 0), (301, "down", 2)])
def test_only_a_peer_that_is_active_now_excuses_a_closed_port(age, state, status):
    cold = snapshot("a", failure=REFUSED, ha=HaMember("pair", "a"))
    [broker] = surveyed(cold, snapshot("b", age, ha=HaMember("pair", "b")), broker="a").brokers
    assert (broker.state, broker.status) == (state, status)


def test_search_sort_and_pages():
    queues = [queue(f"Q{depth}", depth) for depth in (3, 1, 20, 2)] + [Queue("Qx")]
    now, owned = snapshot(queues=queues), {"destinations": [{"match": "Q2.*", "owner": "Shop"}]}

    assert names(surveyed(now, sort="depth")) == ["Q20", "Q3", "Q2", "Q1", "Qx"]
    assert names(surveyed(now, sort="depth", reverse=True)) == ["Q1", "Q2", "Q3", "Q20", "Qx"]
    second = surveyed(now, sort="name", limit=2, page=2)
    assert (names(second), second.states) == (["Q20", "Q3"], {"unknown": 1, "ok": 4})
    assert names(surveyed(now, settings=owned, search="shop")) == ["Q20", "Q2"]
    assert names(surveyed(now, settings=owned, search=" 0  shop ")) == ["Q20"]
    assert names(surveyed(now, search=".*")) == []


def sources(name, **settings):
    [row] = surveyed(snapshot(queues=[queue(name)]), settings=settings, name=name).backlogs
    return [(each.key, each.value, each.source, each.match) for each in row.detail.settings]


@pytest.mark.parametrize("key", DestinationThresholds.model_fields)
def test_each_limit_names_the_entry_that_won(key):
    entries = [
        {"match": "o.*", "owner": "shop"},
        {"match": ["other", "ord.*"], "thresholds": {key: 1}},
        {"match": "orders", "thresholds": {key: 1}},
    ]
    for_broker = {key: 1} if key in Thresholds.model_fields else {}
    settings = {"destinations": entries, "thresholds": for_broker}
    assert (key, 1, "destinations", "ord.*") in sources("orders", **settings)
    assert ((key, 1, "thresholds", None) in sources("bills", **settings)) == bool(for_broker)
    assert {source for _, _, source, _ in sources("bills")} == {"default"}


def test_options_name_their_entries_and_the_short_keys():
    found = sources(
        "orders",
        destinations=[{"match": "o.*", "owner": "shop"}, {"match": "orders", "owner": "loses"}],
        critical="ord.*",
        exempt={"ActiveMQSpillOnset": ".*", "ActiveMQDLQGrowing": "orders"},
    )
    assert [each for each in found if each[2] != "default"] == [
        ("owner", "shop", "destinations", "o.*"),
        ("critical", True, "critical", "ord.*"),
        ("exempt", ["ActiveMQSpillOnset"], "exempt", ".*"),
        ("exempt", ["ActiveMQDLQGrowing"], "exempt", "orders"),
    ]


@pytest.mark.parametrize("query", [{}, {"name": "q"}])
@pytest.mark.parametrize("has_login", [False, True])
def test_a_client_that_metrics_do_not_name_yet_takes_a_login(has_login, query):
    facts = [Fact("cause: retrying"), Fact("client: suspected", names_client=True)]
    now = snapshot(
        queues=[queue("q", 5, consumers=3, cause=Cause.ALL_HUNG)],
        known_consumers={
            "q": [Consumer(c, c, 1, 0, False, True) for c in ("suspected", "briefly")]
        },
        stuck_consumers=[
            StuckConsumer("q", "1", "lasting", 60),
            StuckConsumer("q", "2", "briefly", 5),
        ],
        verdicts=[
            verdict(stalled, "q", 60, 600, unresolved=True),
            verdict(PAGE, "q", 0, 0, unresolved=True, suspected=True, facts=facts),
        ],
    )
    text = msgspec.json.encode(surveyed(now, names_clients=has_login, **query)).decode()
    assert "lasting" in text
    assert "cause: retrying" in text
    assert ("briefly" in text, "suspected" in text) == (has_login, has_login)


def test_the_manual_names_every_key_parameter_and_state():
    named = set(re.findall(r"`(\w+)[`=]", page("api.md")))
    structs = [each for each in vars(model).values() if isinstance(each, msgspec.StructMeta)]
    assert {key for each in structs for key in each.__struct_fields__} - named == set()
    assert {*model.STATES, *model.SORTS} - named == set()
