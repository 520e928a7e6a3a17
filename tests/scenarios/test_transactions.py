"""XA transactions whose manager has gone."""

import pytest

from tests.lab.watch import Alert

pytestmark = pytest.mark.heavy
IN_DOUBT = Alert("ActiveMQTransactionsInDoubt")


def test_an_abandoned_transaction_is_named_also_after_a_restart(broker, exporter, watch, check):
    broker.send("orders", 20)
    broker.prepare("orders", 20, leave=True)
    watch.minutes(14)

    assert IN_DOUBT in watch.fired()
    metrics = exporter.scrape()
    assert metrics.get("activemq_xa_transactions") == 1
    assert metrics.get("activemq_queue_xa_messages", "orders", direction="receive") == 20
    assert metrics.by("cause", "activemq_queue_cause_info") == {"an in-doubt transaction": 1}
    found = check("--alerts.threshold=stall_seconds=1s")
    assert "received from orders (20)" in found.one("transactions_in_doubt")["evidence"]
    assert not any("restart it" in each["fix"] for each in found if each["subject"] == "orders")

    broker.restart()

    assert "transactions_in_doubt" in check().above_info


def test_a_transaction_that_is_settled_ends_the_alert(broker, exporter, watch):
    manager = broker.prepare("orders", 5, receiving=False)
    watch.minutes(14)
    manager.command("settle")
    exporter.wait_for("activemq_xa_transactions", value=0)
    watch.minutes(1)

    assert (watch.fired(), watch.firing()) == ({IN_DOUBT}, set())
