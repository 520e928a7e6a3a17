"""The dashboards' queries, on a real Prometheus that holds a real broker's incidents."""

import re
from collections import defaultdict

import pytest

from tests.dashboards.boards import BOARDS, QUERIES, panels
from tests.dashboards.history import History
from tests.dashboards.incidents import (
    AWKWARD,
    EXPIRING,
    GOOD,
    HELD,
    LOOKALIKE,
    POISON,
    ROUNDS,
    SIDECAR_BROKER,
)
from tests.lab.watch import INTERVAL

pytestmark = [pytest.mark.heavy]
# Empty on the other flavour, as is every panel that names a flavour in its title.
CLASSIC_ONLY = {
    "fleet/Brokers/temp",
    "broker/Memory, temp and store/temp",
    "spill/Who is blocking or losing/blocked_producers",
    "spill/Who is blocking or losing/discarded",
    "spill/Memory, temp and store/temp",
    "redelivery/In flight against prefetch/prefetch",
    "destination/Traffic/dispatched",
    "destination/Repeated and discarded/discarded",
    "destination/Clients/slow_consumers",
    "destination/Clients/producers",
    "destination/Clients/blocked_producers",
    "destination/In flight against prefetch/prefetch",
}
# These need a full temp store, and so have an incident of their own.
LOSSES = {
    "spill/Lost while spilling (Classic, lower bound)/lost",
    "spill/Losses (plugin)/lost",
    "spill/Who is blocking or losing/lost",
    "spill/Who is blocking or losing/missing",
    "destination/Repeated and discarded/lost",
}
# The journal is read only if the broker's own expiry sweep falls inside the incident.
BY_CHANCE = {"broker/Journal latency (Classic)/read"}
ARTEMIS_ONLY = {"spill/Who is blocking or losing/full"}


def test_every_query_returns_data_where_it_applies(incident, history):
    other = "(Artemis" if incident.flavor == "classic" else "(Classic"
    expected = {name for name, query in QUERIES.items() if other in query.panel} | LOSSES
    expected.add("destination/Arrivals against last week/last_week")  # It has a test of its own.
    expected |= CLASSIC_ONLY if incident.flavor == "artemis" else ARTEMIS_ONLY
    empty = {name for name in QUERIES if not history.run(name)}
    assert empty - BY_CHANCE == expected - BY_CHANCE


def test_last_weeks_traffic_stands_beside_todays(tmp_path):
    week = 7 * 86400 // INTERVAL
    counts = {
        start + step: per_step * step
        for start, per_step in ((0, 90), (week, 30))
        for step in range(20)
    }
    series = 'activemq_topic_enqueued_total{instance="pod",broker="b",destination="news"}'
    history = History(tmp_path, {series: counts})
    history.start = history.end - 10 * INTERVAL
    try:
        panel = "destination/Arrivals against last week"
        rates = [history.value(f"{panel}/{line}") for line in ("today", "last_week")]
    finally:
        history.kill()
    assert rates == pytest.approx([1, 3])


def test_a_subscriber_that_is_behind_is_listed(history):
    listed = history.latest("broker/Subscribers and links that are behind/messages", "subscription")
    assert listed["archive"] == 12


def test_the_fleet_tells_the_troubled_broker_from_its_namesake(incident, history):
    sidecars = {"broker": [SIDECAR_BROKER]}
    alerts = history.latest("fleet/Brokers/alerts", "instance", **sidecars)
    assert alerts[incident.calm] == 1  # Its incomplete collector.
    assert alerts[incident.troubled] >= 4
    assert history.value("fleet/Active brokers/value") == 2
    assert history.value("fleet/Unreadable/value") == 1
    assert history.value("fleet/Exporter down/value") == 0
    assert history.latest("fleet/Links/state", "link") == {"east": 1}
    assert history.latest("fleet/Failover groups/active_brokers", "ha_group") == {"pair": 2}
    assert history.latest("fleet/Why brokers are unreadable/state", "reason") == {
        "connection_refused": 1
    }
    assert history.latest("fleet/Incomplete collectors/state", "collector") == {"filesystem": 0}


def test_an_unreadable_broker_has_no_figures(history):
    assert history.value("fleet/Brokers/role", broker=["dead"]) == -1
    for name in (
        "fleet/Brokers/memory",
        "spill/Destinations spilling/value",
        "spill/Blocking or losing/value",
        "redelivery/Queues redelivering/value",
        "redelivery/Queues stalled/value",
    ):
        assert history.run(name, broker=["dead"]) == []


def test_a_calm_broker_counts_zero(incident, history):
    for name in ("spill/Blocking or losing/value", "redelivery/Queues stalled/value"):
        assert history.value(name, instance=[incident.calm]) == 0


def test_an_alert_about_a_group_shows_for_any_broker(incident, history):
    shown = history.latest("fleet/Firing alerts/severity", "alertname", instance=[incident.calm])
    assert shown == {"ActiveMQMultipleActiveBrokers": 3.75, "ActiveMQCollectorFailing": 2}


def test_the_spilling_queue_is_named_and_sized(history):
    spilled = history.latest("spill/Who is spilling/spilled_estimate", "destination")
    sent = ROUNDS * 20 * 100_000
    assert spilled == {"ticks": pytest.approx(sent, rel=0.1)}
    assert history.latest("spill/Who is spilling/consumers", "destination") == {"ticks": 0}
    assert history.value("spill/Destinations spilling/value") == 1
    assert history.value("spill/Soonest full (estimate)/value") > 0


@pytest.mark.brokers("classic")
def test_blocked_producers_and_discards_are_named(history):
    latest = history.latest
    blocked = latest(
        "spill/Blocked producers by destination (Classic)/blocked_producers", "destination"
    )
    assert blocked == {"blocked": 1}
    discards = latest("spill/Topic discards (Classic)/discarded", "destination")
    assert discards == {"prices": pytest.approx(15 / INTERVAL)}


@pytest.mark.brokers("classic-6.3")
def test_messages_lost_in_a_spill_are_counted(full_temp_store):
    history, lost = full_temp_store
    assert all(history.run(name) for name in LOSSES)
    for column in ("lost", "missing"):
        table = f"spill/Who is blocking or losing/{column}"
        assert history.latest(table, "destination") == {"ticks": lost}


def test_dequeues_split_into_what_the_clients_did(incident, history):
    chosen = {"instance": [incident.troubled], "destination": ["orders"]}
    for panel in ("redelivery/How messages left", "destination/How messages left the queue"):
        rates = [
            history.value(f"{panel}/{part}", **chosen) * INTERVAL
            for part in ("completed", "dead_lettered", "expired")
        ]
        assert rates == pytest.approx([GOOD, POISON, EXPIRING])


def test_failing_queues_and_their_dead_letters_are_named(incident, history):
    latest = history.latest
    in_flight = latest("redelivery/Queues in trouble/in_flight", "destination")
    assert in_flight["stuck"] >= HELD
    assert {"orders", "retried"} <= in_flight.keys()
    assert not {"ticks", "outbound", incident.dlq} & in_flight.keys()
    assert "orders" in latest("redelivery/Dead letters by source/dead_lettered", "destination")
    chosen = {"instance": [incident.troubled], "destination": ["orders"]}
    depths = latest("redelivery/DLQ depth/messages", "destination", **chosen)
    assert depths[incident.dlq] >= ROUNDS * POISON


def test_an_offline_subscription_shows_its_backlog(history):
    table = "destination/Durable subscriptions"
    for column, value in {"pending": 12, "state": 0}.items():
        found = history.latest(f"{table}/{column}", "subscription", destination=["news"])
        assert found == {"archive": value}


def test_a_name_with_regex_characters_selects_itself_alone(history):
    assert {AWKWARD, LOOKALIKE, "news"} <= set(history.options("destination", "destination"))
    backlog = "destination/Backlog/messages"
    assert history.latest(backlog, "destination", destination=[AWKWARD]) == {AWKWARD: 3}
    both = history.latest(backlog, "destination", destination=[AWKWARD, "stuck"])
    assert both == {AWKWARD: 3, "stuck": 20}


def test_each_variable_narrows_the_next(incident, history):
    options = history.options
    assert set(options("fleet", "instance")) == {incident.troubled, incident.calm}
    assert options("fleet", "broker", instance=[incident.calm]) == [SIDECAR_BROKER]
    assert set(options("fleet", "destination", instance=[incident.calm])) & {"orders", "ticks"} == {
        "orders"
    }


def test_legends_tell_every_line_apart(history):
    for name, board in BOARDS.items():
        for panel in panels(board):
            if panel["type"] != "timeseries":
                continue
            legends = [
                re.sub(r"{{(\w+)}}", r"{\1}", target["legendFormat"]).format_map(
                    defaultdict(str, series["metric"])
                )
                for target in panel["targets"]
                for series in history.run(f"{name}/{panel['title']}/{target['refId']}")
            ]
            assert len(set(legends)) == len(legends), panel["title"]
