"""Each incident, with the alerts that it must raise. Those with none are healthy."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field

from amq_exporter.snapshot import Address, DurableSubscription, Queue, Topic
from tests.symptoms.simulation import KINDS, Exporter, Simulated

MINUTE = 60
PAGE = "CriticalQueueFailing"
# The queue is healthy until then, which is long enough for its habits to be known.
FAULT = 25 * MINUTE
CLASSIC = "classic", "plugin"
COUNTED = "plugin", "artemis"


@dataclass(frozen=True)
class Incident:
    # Takes the queue, and the seconds since the fault: 0 before it and after the cure.
    script: Callable
    # For each alert that must be raised, within how many minutes the notification must arrive.
    alerts: dict = field(default_factory=dict)
    # Tickets that may come too.
    also: tuple = ()
    # A part of the first alert's text.
    says: str = ""
    kinds: tuple = KINDS
    critical: bool = True
    thresholds: dict = field(default_factory=dict)
    # Further keys of its entry in `destinations`.
    options: dict = field(default_factory=dict)
    minutes: int = 30
    # Within how many minutes of the cure every alert must end.
    ends: float = 3
    # It is told from the queue's habits, which a new exporter has yet to learn.
    needs_habits: bool = False

    @property
    def name(self):
        return self.script.__name__

    @property
    def cure(self):
        return FAULT + self.minutes * MINUTE

    def exporter(self, kind, **options):
        def script(queue):
            self.script(queue, queue.now - FAULT if FAULT < queue.now < self.cure else 0)

        own = {"match": "q", "critical": self.critical, "thresholds": self.thresholds}
        return Exporter(Simulated(kind), script, destinations=[own | self.options | options])


INCIDENTS = []


def incident(alerts=None, **outcome):
    return lambda script: INCIDENTS.append(Incident(script, alerts or {}, **outcome))


def flow(q, **options):
    """Two messages a second come and go, and a backlog drains at eight."""
    q.send(10)
    q.work(50, **options)


# Messages wait.


@incident({PAGE: 7, "MessagesTooOld": 7}, says="no consumer for 4 min; 600 waiting; a message")
def the_consumer_of_a_flowing_queue_dies(q, fault):
    q.send(10) if fault else flow(q)


@incident({PAGE: 7, "ConsumersStalled": 7}, also=("MessagesTooOld",), says="client: app at 192")
def it_hangs(q, fault):
    (q.send(10), q.hang()) if fault else flow(q)


@incident({PAGE: 7, "MessagesTooOld": 7}, says="cause: paused")
def it_is_paused(q, fault):
    (q.send(10), q.hang(holding=0), q.shown.update(paused=True)) if fault else flow(q)


@incident({PAGE: 7, "MessagesTooOld": 7}, says="cause: nothing that the consumers will take")
def nothing_matches_its_selector(q, fault):
    q.selective = True
    (q.send(10), q.hang(holding=0)) if fault else flow(q)


@incident({PAGE: 7, "ConsumerStuck": 7}, also=("MessagesTooOld",), says="cause: one stuck consumer")
def one_consumer_of_several_stops(q, fault):
    flow(q, leaving=5 if fault else 0)
    q.hang("other", 5) if fault else q.work(5, "other")


@incident(
    {PAGE: 7, "ConsumerStuck": 7},
    also=("MessagesTooOld",),
    kinds=("plugin",),
    says="cause: one stuck consumer",
)
def it_stops_while_the_others_retry_as_usual(q, fault):
    flow(q, leaving=5 if fault else 0)
    q.redeliver(q.every(40))
    q.hang("other", 5) if fault else q.work(5, "other")


@incident({PAGE: 4, "MessagesTooOld": 4}, thresholds={"max_age_seconds": 120}, minutes=5)
def a_limit_that_the_user_has_set_is_passed(q, fault):
    q.send(1) if fault else (q.send(1), q.work(50))


@incident({PAGE: 15}, also=("MessagesTooOld",), says="cause: too slow")
def the_backlog_only_ever_grows(q, fault):
    (q.send(10), q.work(9)) if fault else flow(q)


@incident({PAGE: 15}, also=("MessagesTooOld",), says="cause: too slow")
def it_grows_in_bursts(q, fault):
    (q.send(300 * q.every(2 * MINUTE)), q.work(5)) if fault else (q.send(10), q.work(100))


@incident({PAGE: 15, "MessagesTooOld": 15}, says="cause: nothing that the consumers will take")
def a_fifth_of_the_messages_never_leaves(q, fault):
    q.selective = True
    flow(q, leaving=2 * fault // 5)


@incident({PAGE: 15, "MessagesTooOld": 15}, says="cause: retrying", kinds=("artemis",))
def one_message_is_retried_in_bursts_beside_traffic(q, fault):
    flow(q, leaving=bool(fault))
    q.hang()
    q.redeliver(5 * bool(fault) * q.every(45))


@incident(
    {PAGE: 15, "MessagesTooOld": 15},
    also=("RedeliveryDivergence",),
    says="cause: retrying",
    kinds=("artemis",),
)
def nearly_every_read_meets_a_good_message_beside_the_retried_one(q, fault):
    passing = fault % (10 * MINUTE) > MINUTE
    # Later on the good ones are more, which must not end the page.
    passing += fault > 16 * MINUTE
    q.send(q.every(10) + (fault == 5))
    q.work(5, leaving=bool(fault) + passing)
    q.hang()
    q.redeliver(3 * bool(fault))


@incident(
    {PAGE: 15, "MessagesTooOld": 15},
    says="cause: retrying",
    kinds=("artemis",),
    minutes=90,
    needs_habits=True,
)
def the_traffic_beside_a_retried_message_grows(q, fault):
    passing = random.Random(q.now).randint(0, 3) if fault > 25 * MINUTE else 0
    flow(q, leaving=bool(fault) + passing)
    q.hang()
    q.redeliver(bool(fault) * q.every(20))


@incident({PAGE: 15, "MessagesTooOld": 15}, says="cause: retrying", kinds=("artemis",))
def one_message_is_retried_on_a_queue_that_is_never_empty(q, fault):
    flow(q, leaving=2 + bool(fault))
    q.hang()
    q.redeliver(bool(fault) * q.every(20))


@incident({PAGE: 15, "MessagesTooOld": 15}, says="cause: retrying", kinds=("plugin",))
def the_broker_retries_one_message_beside_traffic(q, fault):
    flow(q)
    q.shown.update(retry_age_seconds=fault or None)


@incident({PAGE: 17, "MessagesTooOld": 17}, says="a message has waited at least 1")
def a_lone_message_waits(q, fault):
    q.send(fault == 5) if fault else q.work(1)


@incident({"MessagesTooOld": 17, "BacklogWithoutConsumers": 32}, critical=False, minutes=40)
def an_ordinary_queue_loses_its_consumer(q, fault):
    q.send(10) if fault else flow(q)


@incident({"MessagesTooOld": 17}, critical=False, minutes=45)
def a_backlog_that_would_take_weeks_to_drain(q, fault):
    q.send(100_000 * (fault == 5))
    q.work(q.every(MINUTE) if fault else 100_000)


@incident({"MessagesTooOld": 9}, critical=False, thresholds={"max_age_seconds": 420})
def a_limit_that_was_set_holds_for_a_backlog_that_drains(q, fault):
    q.send(9000 * (fault == 5))
    q.work(10 if fault else 9000)


@incident({"ConsumersStarved": 12}, also=("MessagesTooOld",), critical=False, kinds=CLASSIC)
def consumers_get_nothing_from_the_disk(q, fault):
    (q.send(10), q.hang(holding=0), q.shown.update(cache_enabled=False)) if fault else flow(q)


@incident({"DurableSubscriptionAbandoned": 62}, critical=False, minutes=70, says="audit of app")
def a_durable_subscriber_has_gone(q, fault):
    fields = {"topic": "q", "client_id": "app", "name": "audit", "active": not fault}
    q.others.append((DurableSubscription, fields | {"pending": fault}))


@incident({PAGE: 27, "MessagesTooOld": 27}, kinds=("artemis",), minutes=35)
def a_delayed_message_waits_from_when_it_is_due(q, fault):
    q.send(fault == 5) if fault else q.work(1)
    q.shown.update(scheduled=int(0 < fault < 10 * MINUTE))


@incident({PAGE: 7, "MessagesTooOld": 7})
def its_consumer_keeps_crashing_after_a_few_messages(q, fault):
    (q.send(10), fault % 390 or q.work(3)) if fault else flow(q)


@incident({PAGE: 7, "MessagesTooOld": 7}, thresholds={"expired_per_second": 5}, says="consumed for")
def its_consumer_dies_where_messages_may_expire(q, fault):
    (q.send(10), q.expire(q.messages - 120)) if fault else flow(q)


@incident({PAGE: 50, "MessagesTooOld": 50}, minutes=179, ends=8, needs_habits=True)
def each_half_hourly_burst_is_more_than_can_be_drained(q, fault):
    q.send(6000 * (fault % (30 * MINUTE) == 5))
    q.work(10 if fault else 100)


# Messages are retried, fail or expire.


@incident({PAGE: 7, "RedeliveryDivergence": 8}, also=("MessagesTooOld", "ConsumersStalled"))
def retries_stop_all_progress(q, fault):
    (q.send(10), q.hang(), q.redeliver(5)) if fault else flow(q)


@incident(
    {PAGE: 7, "RedeliveryDivergence": 9},
    also=("MessagesTooOld", "ConsumersStalled", "ConsumerStuck"),
)
def completions_collapse_to_a_trickle(q, fault):
    (q.send(10), q.work(q.every(20)), q.redeliver(20)) if fault else flow(q)


@incident(
    {"RedeliveryDivergence": 15},
    kinds=COUNTED,
    minutes=90,
    needs_habits=True,
    says="completing 2 a second",
)
def redeliveries_stay_well_above_the_usual_share(q, fault):
    flow(q)
    q.redeliver(4 if fault else q.every(30))


@incident({"RedeliveryDivergence": 15}, kinds=("artemis",), needs_habits=True, minutes=60)
def every_message_succeeds_after_retries_on_a_queue_that_is_never_empty(q, fault):
    flow(q, leaving=random.Random(q.now).randint(1, 2))
    q.hang()
    q.redeliver(25 * bool(fault))


@incident(
    {PAGE: 5, "DeadLetterRatioHigh": 5, "DLQGrowing": 2},
    says="100% of its messages are dead-lettered",
)
def every_message_is_dead_lettered(q, fault):
    (q.send(10), q.dead_letter(10), q.work(0)) if fault else flow(q)


@incident({PAGE: 10}, also=("DeadLetterRatioHigh",), minutes=120, ends=11)
def the_few_messages_that_come_at_random_all_fail(q, fault):
    q.send(random.Random(q.now).random() < 1 / 12)
    q.dead_letter(1) if fault else q.work(1)
    q.dead_letters = q.counts["received"] = 0


@incident({"DLQGrowing": 2}, says="source: q, with", critical=False)
def a_small_share_is_dead_lettered(q, fault):
    q.send(40)
    q.dead_letter(bool(fault))
    q.work(50)


@incident({PAGE: 3, "MessagesExpiring": 3}, also=("DLQGrowing", "DeadLetterRatioHigh"))
def every_request_expires(q, fault):
    (q.send(10), q.expire(10), q.work(0)) if fault else flow(q)


@incident({PAGE: 10}, kinds=("artemis",), says="100% of its messages expire", ends=11)
def a_quiet_queue_loses_all_that_it_gets_to_expiry(q, fault):
    q.send(q.every(4 * MINUTE))
    q.expire(1) if fault else q.work(1)


@incident(
    {PAGE: 5, "DeadLetterRatioHigh": 5, "DLQGrowing": 5}, thresholds={"expired_per_second": 100}
)
def allowed_expiry_hides_no_other_dead_letter(q, fault):
    q.send(20)
    q.expire(5)
    q.dead_letter(15 * bool(fault))
    q.work(20)


@incident({PAGE: 2, "FailedMessagesDropped": 2}, also=("RedeliveryDivergence",), kinds=("artemis",))
def failed_messages_have_no_dlq(q, fault):
    q.send(10)
    q.shown.update(dlq_bound=q.now > FAULT and not fault)
    q.redeliver(bool(fault))
    q.drop(bool(fault))
    q.work(10)


@incident({"PrefetchChurn": 16}, kinds=CLASSIC)
def a_consumer_reconnects_for_each_message(q, fault):
    q.send(10 + 100 * (q.now == 5))
    q.work(10)
    q.hand_back(100 * bool(fault))


@incident({"DLQNotEmpty": 17}, also=("DLQGrowing",), critical=False, ends=60)
def one_dead_letter_stays(q, fault):
    q.send(10)
    q.dead_letter(fault == 5)
    q.work(10)
    q.dead_letters *= bool(fault)


# Messages are lost, or there is no room.


@incident({"SpillOnset": 4}, critical=False, says="about 2 MiB spilled to disk")
def a_queue_spills(q, fault):
    flow(q)
    q.shown.update(spilling=bool(fault), spilled_bytes=2 << 20 if fault else 0)


@incident({"ProducersBlocked": 6}, critical=False, kinds=CLASSIC, says="2 producers blocked")
def producers_are_blocked(q, fault):
    q.shown.update(blocked_producers=2, producers=2) if fault else flow(q)


@incident({"ProbableSilentLoss": 6}, also=("SpillOnset",), critical=False, kinds=CLASSIC)
def producers_go_quiet_on_a_full_temp_store(q, fault):
    q.shown.update(producers=1, spilling=bool(fault))
    q.temp = int(bool(fault))
    q.count("refused", 10) if fault else flow(q)


@incident(
    {PAGE: 2, "MessagesLost": 2}, kinds=("plugin",), says="refused after an asynchronous send"
)
def the_plugin_counts_losses(q, fault):
    flow(q)
    q.count("lost refused", bool(fault))


@incident({PAGE: 3, "SpilledMessagesLost": 3}, kinds=CLASSIC, says="lost 50 messages")
def a_flush_loses_messages(q, fault):
    q.send(50 * (fault == 5))
    q.shown.update(missing_messages=50) if fault else q.work(50)


@incident({PAGE: 2, "MessagesDiscarded": 2}, kinds=CLASSIC, says="for slow subscribers")
def a_topic_discards(q, fault):
    counts = {"enqueued": q.count("published", 10), "discarded": q.count("discarded", bool(fault))}
    q.others.append((Topic, {"name": "q", **counts}))


@incident({"AddressFull": 3}, critical=False, kinds=("artemis",), says="sends are dropped")
def an_address_is_full(q, fault):
    q.others.append((Address, {"name": "q", "full_policy": "drop" if fault else None}))


@incident({"MessagesUnrouted": 2}, critical=False, kinds=("artemis",))
def messages_find_no_queue(q, fault):
    q.others.append((Address, {"name": "q", "unrouted": q.count("unrouted", bool(fault))}))


# The user has said what to expect.

SILENCE, LEAST = {"max_silence_seconds": 300}, {"min_enqueued_per_second": 1}
TO_ERRORS = {"dead_letters_to": "errors"}


@incident({PAGE: 7, "TrafficLow": 7}, thresholds=SILENCE, says="for 6 min; usually 2 a second")
def the_producer_falls_silent(q, fault):
    q.work(0) if fault else flow(q)


@incident({"TrafficLow": 7}, thresholds=SILENCE, critical=False, says="usually 2 a second")
def a_topic_falls_silent(q, fault):
    q.is_deleted = True
    q.others.append((Topic, {"name": "q", "enqueued": q.count("published", 10 * (not fault))}))
    q.others.append((Queue, {"name": "other", "messages": 0, "enqueued": 0, "dequeued": 0}))


@incident(
    {PAGE: 7, "TrafficLow": 7}, thresholds=SILENCE, says="no longer exists", needs_habits=True
)
def a_queue_that_must_have_traffic_vanishes(q, fault):
    q.is_deleted = bool(fault)
    q.reset() if fault else flow(q)


@incident({PAGE: 2, "TrafficLow": 2}, thresholds=LEAST, says="usually 2 a second; it should get")
def traffic_drops_by_nine_tenths(q, fault):
    (q.send(1), q.work(50)) if fault else flow(q)


@incident({PAGE: 2, "TrafficLow": 2}, thresholds=SILENCE | LEAST)
def both_limits_on_traffic_are_passed(q, fault):
    q.work(0) if fault else flow(q)


@incident(
    {PAGE: 4, "TooFewConsumers": 4},
    thresholds={"min_consumers": 2},
    says="1 of 2 consumers for 2 min; the last to leave was other at 192.0.2.7:5000, 2 min ago",
)
def one_of_two_consumers_leaves_an_empty_queue(q, fault):
    q.work(0)
    fault or q.work(0, "other")


def error_queue(q, moved):
    errors = q.count("errors", moved)
    q.others.append((Queue, {"name": "errors", "messages": errors, "enqueued": errors}))
    q.others[-1][1].update(dequeued=0, consumers=0)


@incident(
    {PAGE: 5, "DeadLetterRatioHigh": 5, "DLQGrowing": 2},
    options=TO_ERRORS,
    says="100% of its messages fail and go to errors",
    minutes=40,
)
def the_application_moves_every_message_to_its_error_queue(q, fault):
    flow(q)
    error_queue(q, 10 * bool(fault))


@incident({"DLQGrowing": 2}, options=TO_ERRORS, says="source: q, with")
def it_moves_a_small_share(q, fault):
    flow(q)
    error_queue(q, bool(fault) * q.every(15))


# Healthy.


@incident(thresholds=SILENCE | {"min_enqueued_per_second": 0.02}, minutes=240)
def a_few_messages_a_minute_come_at_random(q, fault):
    q.send(random.Random(q.now).random() < 0.4)
    q.work(5)


@incident(thresholds={"min_enqueued_per_second": 0.1}, minutes=600, kinds=("classic",))
def random_traffic_is_twice_its_limit(q, fault):
    chance = random.Random(q.now)
    q.send(sum(chance.random() < 0.1 for _ in range(10)))
    q.work(50)


@incident(thresholds={"min_consumers": 1}, minutes=2)
def the_only_consumer_is_restarted(q, fault):
    fault or q.work(0)


@incident(minutes=3)
def a_deployment_of_three_minutes(q, fault):
    (q.send(10), q.hand_back(1000 * (fault == 5))) if fault else flow(q)


@incident()
def a_job_empties_its_queue_every_eight_minutes(q, fault):
    q.send(10)
    if q.now % (8 * MINUTE) < 40:
        q.work(200)


@incident(minutes=60)
def a_burst_drains_for_most_of_an_hour(q, fault):
    q.send(10 + 6000 * (fault == 5))
    q.work(20)


@incident()
def bursts_come_and_drain(q, fault):
    q.send(1000 * q.every(10 * MINUTE))
    q.work(12)


@incident(minutes=270)
def ever_larger_batches_drain_from_a_queue_that_is_never_empty(q, fault):
    q.send(10 + (15_000 + fault // 20) * (fault % (120 * MINUTE) == 5))
    q.work(60, leaving=1)
    q.hang()


@incident()
def a_consumer_commits_every_four_minutes(q, fault):
    q.send(2 * (q.now == 5) + q.every(4 * MINUTE))
    q.work(q.every(4 * MINUTE))


@incident(minutes=6)
def one_of_a_few_messages_an_hour_takes_six_minutes(q, fault):
    q.send(q.now % (4 * MINUTE) == MINUTE + 5 and not fault > 5)
    q.hang() if fault else q.work(1)


@incident(kinds=("artemis",))
def one_message_is_retried_once_beside_delayed_ones(q, fault):
    q.send(5 * (q.now == 5) + (fault == 5))
    q.redeliver(fault == 10)
    q.work(fault == 15, leaving=5)
    q.shown.update(scheduled=5)


@incident(thresholds={"stall_seconds": 1800})
def a_job_takes_twenty_minutes(q, fault):
    q.send((q.now == 5) + q.every(20 * MINUTE))
    q.work(q.every(20 * MINUTE))


@incident(thresholds={"max_age_seconds": 86400})
def a_nightly_batch_builds_up(q, fault):
    q.send(10)


@incident(thresholds={"expired_per_second": 100})
def replies_expire_by_design(q, fault):
    q.send(10)
    q.expire(q.messages - 40)


@incident(kinds=COUNTED)
def a_fifth_of_the_messages_succeed_on_the_third_try(q, fault):
    flow(q)
    q.redeliver(4)


@incident(kinds=("artemis",), minutes=90)
def the_same_while_a_few_are_always_in_work(q, fault):
    flow(q, leaving=random.Random(q.now).randint(1, 4))
    q.hang()
    q.redeliver(4)


@incident(kinds=("artemis",), needs_habits=True)
def a_few_retries_begin_on_a_queue_whose_depth_never_changes(q, fault):
    flow(q, leaving=2)
    q.hang()
    q.redeliver(bool(fault) * q.every(20))


@incident(kinds=CLASSIC)
def flow_control_lets_messages_through(q, fault):
    q.shown.update(blocked_producers=1, producers=1)
    q.send(q.every(2 * MINUTE))
    q.work(1)


@incident(kinds=("plugin",))
def a_producer_is_merely_quiet_on_a_full_temp_store(q, fault):
    q.shown.update(producers=1)
    q.temp = int(bool(fault))
    q.work(0) if fault else flow(q)


@incident(kinds=CLASSIC)
def a_refused_send_leaves_one_message_counted(q, fault):
    q.send(fault == 5)
    q.shown.update(missing_messages=1) if fault else q.work(1)


@incident(kinds=("plugin",), thresholds={"max_age_seconds": 120})
def a_message_succeeds_at_its_second_try(q, fault):
    q.shown.update(retry_age_seconds=140 if 140 <= fault < 440 else None)


@incident(kinds=("artemis",))
def a_queue_is_purged(q, fault):
    flow(q, leaving=0)
    q.shown.update(dlq_bound=False)
    q.send(500 * (fault == 5))
    q.drop(500 * (fault == 5))


@incident(kinds=("artemis",))
def messages_are_scheduled_for_tomorrow(q, fault):
    flow(q, leaving=fault)
    q.shown.update(scheduled=q.messages)


@incident(kinds=("artemis",))
def a_ring_queue_has_no_consumer(q, fault):
    q.send(20 - q.messages)
    q.shown.update(replaced=0)


@incident(kinds=("artemis",))
def a_topic_has_no_subscriber(q, fault):
    published = q.count("published", 1)
    q.others += [
        (Topic, {"name": "q", "enqueued": published}),
        (Address, {"name": "q", "unrouted": published}),
    ]


@incident(minutes=70)
def a_durable_subscriber_polls(q, fault):
    fields = {"topic": "q", "client_id": "app", "name": "audit", "active": False}
    q.others.append((DurableSubscription, fields | {"pending": 20 + q.now % (5 * MINUTE)}))
