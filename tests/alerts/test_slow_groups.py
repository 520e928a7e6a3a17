"""Incidents in which it matters that some rules run less often, or keep only active queues."""

import json
import math

import pytest

from tests.alerts.pack import GROUPS, Check, replay

STEP = 30
MINUTE = 60
COLLECTORS = "consumers", "dead-letters", "producers"

pytestmark = [pytest.mark.heavy, pytest.mark.parametrize("phase", range(0, 2 * MINUTE, STEP))]


def held_between_runs(rule, seconds, phase):
    own = ",".join(f"{key}={json.dumps(value)}" for key, value in rule.get("labels", {}).items())
    clock = f"on () (vector(time()) % {seconds}"
    phase %= seconds
    ran, held = f"(({rule['expr']}) and {clock} == {phase}))", f"{rule['record']}{{{own}}}"
    return {**rule, "expr": f"{ran} or ({held} and {clock} != {phase}))"}


def paced(phase):
    """promtool ignores intervals. Here slow groups keep theirs, and run after their readers."""
    slow = [
        {
            **group,
            "rules": [
                held_between_runs(rule, int(group["interval"].removesuffix("m")) * MINUTE, phase)
                if "record" in rule
                else rule
                for rule in group["rules"]
            ],
        }
        for group in GROUPS
        if "interval" in group
    ]
    return [*(group for group in GROUPS if "interval" not in group), *reversed(slow)]


def spelt_out(figure, minutes, blind):
    values = [
        None if blind(second) else figure(second) if callable(figure) else figure
        for second in range(0, minutes * MINUTE + 1, STEP)
    ]
    return " ".join("stale" if value is None else str(value) for value in values)


@pytest.fixture
def expect(tmp_path, phase):
    """A figure is a constant, or a function of the second. `minutes` says where a query is true."""

    def check(query, minutes, queue, broker=None, blind=lambda _: False, whole=1):
        figures = {
            'activemq_broker_active{broker="b"}': 1,
            **{
                f'activemq_scrape_collector_success{{broker="b",collector="{name}"}}': 1
                for name in COLLECTORS
            },
            **{f'activemq_{name}{{broker="b"}}': each for name, each in (broker or {}).items()},
            'activemq_scrape_collector_success{broker="b",collector="queues"}': whole,
            **{f'activemq_{n}{{broker="b",destination="q"}}': each for n, each in queue.items()},
        }
        end = math.ceil(max(minutes))
        values = {name: spelt_out(each, end, blind) for name, each in figures.items()}
        values['activemq_up{broker="b"}'] = spelt_out(
            lambda second: int(not blind(second)), end, lambda _: False
        )
        series = [{"series": name, "values": each} for name, each in values.items()]
        checks = [
            {
                "expr": f"sgn(count({query}))",
                "eval_time": f"{minute * MINUTE:.0f}s",
                "exp_samples": [{"labels": "{}", "value": 1}] if holds else [],
            }
            for minute, holds in minutes.items()
        ]
        incident = Check("", True, "", [], f"{STEP}s", f"{STEP}s", series)
        status, output = replay(tmp_path, incident, [{"promql_expr_test": checks}], paced(phase))
        assert status == 0, output

    return check


def firing(name):
    return f'ALERTS{{alertname="ActiveMQ{name}", alertstate="firing"}}'


def since(minute, second):
    return max(second - minute * MINUTE, 0)


def between(start, end):
    return lambda second: start * MINUTE <= second < end * MINUTE


UNTOUCHED = {"queue_dequeued_total": 0, "queue_expired_total": 0}


def test_a_first_retry_does_not_reset_a_messages_age(expect):
    retried = between(13.5, 99)
    queue = UNTOUCHED | {
        "destination_critical": 1,
        "queue_messages": 1,
        "queue_enqueued_total": 1,
        "queue_oldest_message_age_seconds": lambda second: second,
        "queue_scheduled_messages": lambda second: int(retried(second)),
        "queue_acknowledge_attempts_total": lambda second: int(retried(second)),
    }
    expect(firing("CriticalQueueFailing"), {16: False, 18: True}, queue)


def test_one_scrape_in_a_gap_does_not_show_that_producers_stand_still(expect):
    queue = {
        "queue_messages": 100,
        "queue_blocked_producers": 1,
        "queue_enqueued_total": lambda second: 10 * second,
    }

    def blind(second):
        return between(5, 13)(second) and second != 8.5 * MINUTE

    expect(firing("ProducersBlocked"), dict.fromkeys(range(9, 14), False), queue, blind=blind)


@pytest.mark.parametrize("gap", [1, 3, 8])
def test_a_page_for_blocked_producers_outlasts_a_gap_and_still_ends(expect, gap):
    queue = {
        "queue_messages": 100,
        "queue_blocked_producers": lambda second: int(second < 19.5 * MINUTE),
        "queue_enqueued_total": 100,
    }
    minutes = {half / 2: True for half in range(16, 39)} | {23: False}
    expect(firing("ProducersBlocked"), minutes, queue, blind=between(10, 10 + gap))


def test_a_queue_that_partial_scrapes_hold_is_judged_by_them(expect):
    queue = {
        "queue_messages": 100,
        "queue_blocked_producers": lambda second: int(between(7, 7.5)(second)),
        "queue_enqueued_total": lambda second: 100 + since(7, second),
    }
    quiet = dict.fromkeys(range(8, 25), False)
    expect(firing("ProducersBlocked"), quiet, queue, whole=lambda s: int(s % (5 * MINUTE) == 0))


def test_two_scrapes_after_a_gap_do_not_show_that_producers_stand_still(expect):
    queue = {
        "queue_messages": 100,
        "queue_blocked_producers": 1,
        "queue_enqueued_total": lambda second: 100 * (second // MINUTE),
    }
    quiet = {half / 2: False for half in range(20, 36)}
    expect(firing("ProducersBlocked"), quiet, queue, blind=between(5, 10))


@pytest.mark.parametrize("gap", [1, 1.5, 2, 2.5, 6, 14])
def test_a_page_for_retries_outlasts_a_gap(expect, gap):
    queue = UNTOUCHED | {
        "destination_critical": 1,
        "queue_messages": 5,
        "queue_enqueued_total": 5,
        "queue_dispatched_total": lambda second: 5 * second,
    }
    minutes = {half / 2: True for half in range(26, 78)}
    expect(firing("CriticalQueueFailing"), minutes, queue, blind=between(14, 14 + gap))


def test_gap_after_gap_does_not_hold_a_page_for_ever(expect):
    queue = {
        "queue_messages": 100,
        "queue_blocked_producers": lambda second: int(second < 10 * MINUTE),
        "queue_enqueued_total": lambda second: 100 + since(10, second),
    }

    def blind(second):
        return second >= 10 * MINUTE and since(10, second) // (3 * MINUTE) % 2 == 0

    expect(firing("ProducersBlocked"), {9: True, 14: True, 35: False}, queue, blind=blind)


def test_a_queue_that_is_empty_after_a_gap_is_well_at_once(expect):
    stuck = between(0, 20)
    queue = {
        "queue_messages": lambda second: 100 * stuck(second),
        "queue_blocked_producers": lambda second: int(stuck(second)),
        "queue_enqueued_total": 100,
    }
    expect(firing("ProducersBlocked"), {19: True, 21: False}, queue, blind=between(14, 20))


def test_silent_loss_is_seen_soon_after_a_restart(expect):
    queue = {
        "queue_messages": 0,
        "queue_producers": 1,
        "queue_blocked_producers": 0,
        "queue_enqueued_total": lambda second: (
            10**6 + second if second < 15 * MINUTE else min(since(15, second), 3 * MINUTE)
        ),
    }
    broker = {"broker_temp_usage_ratio": lambda second: int(second >= 18 * MINUTE)}
    expect(firing("ProbableSilentLoss"), {20: False, 25: True}, queue, broker)


@pytest.mark.parametrize(
    ("alert", "consumers", "start"),
    [("BacklogWithoutConsumers", 0, 33), ("ConsumersStarved", 1, 13)],
)
@pytest.mark.parametrize("gap", [3.5, 10])
def test_an_alert_outlasts_a_gap_of_some_minutes(expect, alert, consumers, start, gap):
    queue = UNTOUCHED | {
        "queue_messages": 5000,
        "queue_enqueued_total": 5000,
        "queue_consumers": consumers,
        "queue_cache_enabled": 0,
    }
    minutes = dict.fromkeys(range(start + 1, start + 18), True)
    expect(firing(alert), minutes, queue, blind=between(start + 0.5, start + 0.5 + gap))


def test_a_young_queue_is_compared_with_its_own_past(expect):
    def completed(second):
        return 10 * since(30, second) - 9.5 * since(40, second)

    figures = {
        "queue_messages": lambda second: 5 + 9.5 * since(40, second),
        "queue_dequeued_total": completed,
        "queue_dispatched_total": lambda second: completed(second) + 5 * since(40, second),
        "queue_expired_total": lambda _: 0,
    }
    queue = {
        name: lambda second, figure=figure: figure(second) if second >= 30 * MINUTE else None
        for name, figure in figures.items()
    }
    expect(firing("RedeliveryDivergence"), {44: False, 52: True}, queue)


def test_a_queue_that_could_not_be_read_was_not_empty(expect):
    queue = {
        "destination_critical": 1,
        "queue_messages": lambda second: 100_000 - 20 * second + 30_000 * (second >= 30 * MINUTE),
        "queue_dequeued_total": lambda second: 20 * second,
        "queue_expired_total": 0,
        "queue_inflight_messages": 5,
        "queue_oldest_message_age_seconds": lambda second: second,
    }
    quiet = dict.fromkeys(range(33, 37), False)
    expect(firing("CriticalQueueFailing"), quiet, queue, blind=between(12, 16))
    growing = queue | {"queue_messages": lambda second: 100_000 + 20 * second}
    expect(firing("CriticalQueueFailing"), {33: True}, growing, blind=between(12, 16))


def test_a_drain_that_has_just_begun_explains_its_writes(expect):
    queue = {
        "queue_messages": lambda second: 10**6 - 100 * since(6, second),
        "queue_enqueued_total": 10**6,
        "queue_dequeued_total": lambda second: 100 * since(6, second),
    }
    broker = {"store_writes_total": lambda second: 200 * since(6, second)}
    none = dict.fromkeys(range(6, 12), True)
    expect("activemq:store_unexplained_writes:rate5m == 0", none, queue, broker)


def test_earlier_expiries_do_not_hide_dropped_messages(expect):
    expired, dropped = between(2, 99), between(13, 99)
    queue = {
        "queue_messages": 0,
        "queue_dead_lettered_total": 0,
        "queue_dequeued_total": lambda second: 1000 * expired(second) + 3 * dropped(second),
        "queue_killed_total": lambda second: 3 * dropped(second),
        "queue_acknowledge_attempts_total": lambda s: 1000 * expired(s) + 33 * dropped(s),
    }
    expect(firing("FailedMessagesDropped"), {12: False, 17: True}, queue)


@pytest.mark.parametrize("attempts", [5000, 5100])
def test_dropped_messages_are_seen_soon_after_a_restart(expect, attempts):
    before, dropped = between(0, 15), between(17, 99)
    queue = {
        "queue_messages": 0,
        "queue_dead_lettered_total": 0,
        "queue_dequeued_total": lambda second: 5000 * before(second) + 3 * dropped(second),
        "queue_killed_total": lambda second: 3 * dropped(second),
        "queue_acknowledge_attempts_total": lambda s: attempts * before(s) + 33 * dropped(s),
    }
    expect(firing("FailedMessagesDropped"), {16: False, 21: True}, queue)


@pytest.mark.parametrize("before", [20, 5000])
def test_a_purge_after_a_reset_of_statistics_drops_no_failed_messages(expect, before):
    reset, purged = between(12, 99), between(14, 99)
    queue = {
        "queue_messages": 0,
        "queue_dead_lettered_total": 0,
        "queue_dequeued_total": lambda second: 50 * purged(second) if reset(second) else before,
        "queue_killed_total": lambda second: 50 * purged(second),
        "queue_acknowledge_attempts_total": lambda second: before + 50 * purged(second),
    }
    expect(firing("FailedMessagesDropped"), dict.fromkeys(range(14, 26), False), queue)


def test_redispatches_are_unknown_without_a_count_of_deliveries(expect):
    queue = UNTOUCHED | {"queue_messages": 1}
    expect(
        "activemq:queue_released:rate5m unless activemq:queue_redispatch:rate5m", {5: True}, queue
    )


def test_a_dlq_that_pages_by_design_warns_once_it_is_large_and_through_a_gap(expect):
    queue = {
        "queue_dlq": 1,
        "queue_messages": 100,
        "queue_enqueued_total": 100,
        "queue_spilling": 1,
        "queue_spilled_bytes": lambda second: 2**21 if second >= 10 * MINUTE else 1000,
    }
    minutes = dict.fromkeys(range(1, 11), False) | dict.fromkeys(range(15, 26), True)
    expect(firing("SpillOnset"), minutes, queue, blind=between(17.5, 22))
