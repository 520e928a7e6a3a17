"""Classic's scheduler: delayed messages, and the retries that the broker makes itself."""

import pytest

from tests.diagnosis.commands import Audit
from tests.lab.watch import Alert

pytestmark = [pytest.mark.heavy, pytest.mark.brokers("classic")]
SCHEDULER = 'schedulerSupport="true"'
HOUR_MS = 3_600_000
FOR_EVER = f"""<plugins><redeliveryPlugin><redeliveryPolicyMap><redeliveryPolicyMap>
  <redeliveryPolicyEntries>
    <redeliveryPolicy queue="orders.>" maximumRedeliveries="-1" initialRedeliveryDelay="{HOUR_MS}"/>
  </redeliveryPolicyEntries>
</redeliveryPolicyMap></redeliveryPolicyMap></redeliveryPlugin></plugins>"""


@pytest.mark.xml(
    attributes=SCHEDULER,
    usages='<jobSchedulerUsage><jobSchedulerUsage limit="100 mb"/></jobSchedulerUsage>',
)
def test_a_full_scheduler_store_pages_and_is_too_large_to_count(broker, exporter, watch, check):
    producer = broker.producer("later")
    producer.send(2, delay_ms=HOUR_MS)
    exporter.wait_for("activemq_broker_scheduled_messages", value=2)
    producer.send(600, size=200_000, delay_ms=HOUR_MS, background=True)
    full = "activemq_broker_scheduler_usage_ratio"
    exporter.wait_for(full, value=lambda ratio: ratio >= 1)
    exporter.wait_for("activemq_signal_missing", signal="scheduled messages", value=1)
    watch.minutes(6)

    assert producer.counts()["sent"] < 600
    assert watch.fired() == {
        Alert("ActiveMQSchedulerStoreHigh"),
        Alert("ActiveMQSchedulerStoreFull"),
    }
    assert "scheduler_full" in check().above_info
    assert exporter.scrape().get("activemq_broker_scheduled_messages") is None


@pytest.mark.xml(attributes=SCHEDULER, plugins=FOR_EVER)
def test_endless_retries_warn_and_are_no_completions(lab, broker):
    flags = [f"--broker.config-file={broker.config_file}", f"--broker.data-directory={broker.data}"]
    exporter = lab.exporter(broker, flags=flags)
    watch = lab.watch(exporter)
    producer, failing = broker.producer("orders.eu"), broker.consumer("orders.eu", retries=0)

    def traffic():
        producer.send(2)
        failing.receive(2, then="rollback")
        broker.send("healthy")
        broker.consume("healthy")

    watch.minutes(17, traffic)

    metrics = exporter.wait_for("activemq_broker_scheduled_messages", value=68)
    assert metrics.get("activemq_queue_dequeued_total", "orders.eu") == 68
    assert watch.fired() == {Alert("ActiveMQSchedulerGrowing")}
    [completions] = watch.query("activemq:queue_completion:rate5m")
    assert [labels["destination"] for labels, _ in completions] == ["healthy"]
    assert Audit(broker.config_file).findings.subjects("unlimited_delivery") == {'queue="orders.>"'}


@pytest.mark.xml(attributes=SCHEDULER)
def test_with_default_settings_growth_warns_or_is_said_to_be_unwatched(broker, watch, check):
    producer = broker.producer("later")
    watch.minutes(17, lambda: producer.send(5, delay_ms=HOUR_MS))

    assert watch.fired() == {Alert("ActiveMQSchedulerGrowing")}
    # It has not seen the scheduler empty.
    assert "the scheduler is unwatched" in str(check())
