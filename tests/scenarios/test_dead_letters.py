import itertools

import pytest

from tests.lab.watch import Alert


def test_the_first_dead_letter_ever_fires_and_its_source_is_named(broker, exporter, watch):
    growing = Alert("ActiveMQDLQGrowing", broker.dlq)
    broker.send("innocent")
    broker.dead_letter("orders")
    watch.minutes(4)

    assert watch.firing() == {growing}
    assert watch.minutes_until(growing) <= 10
    sources = exporter.scrape().by("destination", "activemq_queue_dead_lettered_total")
    assert {name: count for name, count in sources.items() if count} == {"orders": 1}

    broker.consume("innocent")
    watch.minutes(13)

    assert watch.firing(info=True) == {Alert("ActiveMQDLQNotEmpty", broker.dlq)}


@pytest.mark.heavy
def test_old_dead_letters_are_quiet_at_the_start_after_a_gap_and_after_a_restart(lab, broker):
    broker.dead_letter("orders", 5)
    broker.consume(broker.dlq, 2)
    watch = lab.watch(lab.exporter(broker))
    watch.gap(minutes=20)
    watch.minutes(4)
    broker.restart()
    watch.minutes(5)

    assert watch.fired() == {Alert("ActiveMQExporterAbsent"), Alert("ActiveMQBrokerMissing")}

    broker.dead_letter("orders")
    watch.minutes(3)

    assert watch.firing() == {Alert("ActiveMQDLQGrowing", broker.dlq)}


def test_a_queue_whose_dequeues_are_all_dead_letters(broker, watch):
    ratio = Alert("ActiveMQDeadLetterRatioHigh", "orders")
    broker.consumer("orders").close()
    watch.minutes(1)
    broker.dead_letter("orders", 20)
    watch.minutes(8)

    assert watch.fired() == {ratio, Alert("ActiveMQDLQGrowing", broker.dlq)}
    assert watch.minutes_until(ratio) <= 20


@pytest.mark.brokers("classic")
@pytest.mark.xml(policies='<policyEntry queue=">" expireMessagesPeriod="100"/>')
def test_expired_dead_letters_are_taken_off_completions_once(broker, exporter, watch):
    departures = itertools.count(5, step=5)

    def three_done_and_two_expired():
        broker.send("orders", 3)
        broker.consume("orders", 3)
        broker.send("orders", 2, ttl_ms=100)
        exporter.wait_for("activemq_queue_dequeued_total", "orders", value=next(departures))

    watch.minutes(7, three_done_and_two_expired)

    [[(_, completions)]] = watch.query('activemq:queue_completion:rate5m{destination="orders"}')
    assert completions == pytest.approx(3 / 30, rel=0.15)
    assert Alert("ActiveMQMessagesExpiring", "orders") in watch.fired()
