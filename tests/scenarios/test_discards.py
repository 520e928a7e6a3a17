import pytest

from tests.lab.watch import Alert

KEEP_FIFTY = """<policyEntry topic=">"><pendingMessageLimitStrategy>
  <constantPendingMessageLimitStrategy limit="50"/></pendingMessageLimitStrategy></policyEntry>"""


@pytest.mark.brokers("classic")
@pytest.mark.xml(policies=KEEP_FIFTY)
def test_topic_discards_are_exact_and_outlive_the_subscriber(broker, exporter, watch):
    discarding = Alert("ActiveMQMessagesDiscarded", "prices")
    with broker.consumer("prices", "topic", prefetch=10) as subscriber:
        sent = broker.send("prices", 2000, "topic", persistent=False)["sent"]
        watch.minutes(3)
        received = subscriber.receive(sent, timeout_ms=1000)["received"]

    assert watch.fired() == {discarding}
    assert watch.minutes_until(discarding) <= 10
    assert exporter.scrape().get("activemq_topic_discarded_total", "prices") == sent - received

    broker.consumer("prices", "topic", prefetch=10)
    broker.consumer("prices.>", "topic", prefetch=10)
    broker.send("prices", 100, "topic", persistent=False)

    assert exporter.scrape().by("destination", "activemq_topic_discarded_total") == {
        "prices": sent - received + 40,
        "prices.>": 40,
    }
