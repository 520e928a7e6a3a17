"""Failures over AMQP and STOMP, which only the stock Artemis speaks here."""

import socket

import pytest

from tests.lab.watch import Alert

pytestmark = pytest.mark.brokers("artemis-2.40")


def test_an_amqp_consumer_that_releases_for_ever_is_retrying_and_pages(lab):
    broker = lab.broker()
    exporter = lab.exporter(broker, flags=["--alerts.critical=orders"])
    watch = lab.watch(exporter)
    broker.send("orders")
    consumer = broker.consumer("orders", transacted=False, url=f"amqp://127.0.0.1:{broker.port}")

    watch.minutes(19, lambda: consumer.receive(5, then="release"))
    # Before the rules are replayed: that takes long enough for the retries to count as over.
    consumer.receive(5, then="release")
    causes = exporter.scrape().by("cause", "activemq_queue_cause_info")

    assert consumer.counts()["received"] > 100
    assert Alert("ActiveMQCriticalQueueFailing", "orders") in watch.fired()
    assert causes == {"retrying": 1}


def test_a_stomp_nack_counts_as_a_completion_as_the_limits_say(lab):
    broker = lab.broker()
    broker.send("orders")
    with socket.create_connection(("127.0.0.1", broker.port), timeout=30) as connection:
        connection.sendall(
            b"CONNECT\naccept-version:1.2\nhost:lab\n\n\0"
            b"SUBSCRIBE\nid:1\ndestination:orders\nack:client-individual\n\n\0"
        )
        acknowledgement = next(
            line for line in connection.makefile("rb") if line.startswith(b"ack:")
        )
        connection.sendall(b"NACK\nid:" + acknowledgement[4:] + b"\n\0")
        exporter = lab.exporter(broker)
        metrics = exporter.wait_for("activemq_queue_acknowledged_total", "orders", value=1)

    assert metrics.get("activemq_queue_dead_lettered_total", "orders") == 0
