"""What audit says of an activemq.xml is what a broker does that is started with it."""

import pytest

from tests.diagnosis.commands import Audit, Check
from tests.lab.processes import wait_until

pytestmark = pytest.mark.brokers("classic")

LARGE = {"size": 100_000, "persistent": False}
IN_MEMORY = "<pendingQueuePolicy><vmQueueCursor/></pendingQueuePolicy>"
SUBSCRIBER_IN_MEMORY = "<pendingSubscriberPolicy><vmCursor/></pendingSubscriberPolicy>"
POLICIES = f"""
<policyEntry queue="unchecked,unchecked-stored" producerFlowControl="false"/>
<policyEntry tempQueue="true" producerFlowControl="false"/>
<policyEntry queue="failing.>" producerFlowControl="false" sendFailIfNoSpace="true"/>
<policyEntry queue="failing.own" maxPageSize="100"/>
<policyEntry queue="impatient" sendFailIfNoSpaceAfterTimeout="50"/>
<policyEntry queue="heap" producerFlowControl="false">{IN_MEMORY}</policyEntry>
<policyEntry queue="small" memoryLimit="1mb">{IN_MEMORY}</policyEntry>
<policyEntry queue="small-failing" memoryLimit="1mb" sendFailIfNoSpace="true">
  {IN_MEMORY}</policyEntry>
<policyEntry topic="small-failing" memoryLimit="1mb" sendFailIfNoSpace="true">
  {SUBSCRIBER_IN_MEMORY}</policyEntry>
<policyEntry topic="small-unchecked" memoryLimit="1mb" producerFlowControl="false">
  {SUBSCRIBER_IN_MEMORY}</policyEntry>
<policyEntry topic="stuck,stored" sendFailIfNoSpace="true"/>
<policyEntry topic="limited"><pendingMessageLimitStrategy>
  <constantPendingMessageLimitStrategy limit="5"/></pendingMessageLimitStrategy></policyEntry>
<policyEntry topic="rated"><pendingMessageLimitStrategy>
  <prefetchRatePendingMessageLimitStrategy multiplier="2"/></pendingMessageLimitStrategy>
</policyEntry>
<policyEntry queue="discarded"><deadLetterStrategy><discarding/></deadLetterStrategy></policyEntry>
<policyEntry queue="kept"><deadLetterStrategy>
  <individualDeadLetterStrategy queuePrefix="DLQ." processNonPersistent="true" expiration="600000"/>
</deadLetterStrategy></policyEntry>
"""
PLUGINS = """<plugins>
  <discardingDLQBrokerPlugin dropAll="false" dropOnly="dropped"/>
</plugins>"""
GIVING_UP = """<plugins><redeliveryPlugin sendToDlqIfMaxRetriesExceeded="false">
  <redeliveryPolicyMap><redeliveryPolicyMap>
    <defaultEntry><redeliveryPolicy maximumRedeliveries="0"/></defaultEntry>
  </redeliveryPolicyMap></redeliveryPolicyMap>
</redeliveryPlugin></plugins>"""


def attribute(broker, name, wanted, kind="Queue"):
    return broker.read(broker.queue_mbean(name, kind), wanted)


def flood(broker, name, kind="queue", count=2000, **message):
    producer = broker.producer(name, kind)
    producer.send(count, background=True, **{**LARGE, **message})
    return producer


def assert_blocks(broker, name, **message):
    producer = flood(broker, name, **message)
    wait_until(lambda: attribute(broker, name, "BlockedSends"), f"{name} to block")
    counts = producer.counts()
    assert counts["sent"] < 2000
    assert counts["send_errors"] == 0


def assert_topic_blocks(broker, name):
    """JMX does not show this block, but the log does. Use it once for each broker."""
    broker.consumer(name, "topic", prefetch=1)
    producer = flood(broker, name, "topic")
    wait_until(lambda: "blocking message add()" in broker.process.output(), f"{name} to block")
    counts = producer.counts()
    assert counts["sent"] < 2000
    assert counts["send_errors"] == 0


def assert_fails_or_loses(broker, name, kind="queue"):
    counts = broker.producer(name, kind).send(15, tolerate_refusal=True, **LARGE)
    assert counts["send_errors"] > 0
    accepted = attribute(broker, name, "EnqueueCount", kind.capitalize())
    unaware = broker.producer(name, kind, sync=False)
    assert unaware.send(3, **LARGE)["sent"] == 3
    wait_until(lambda: unaware.counts()["listener_errors"] == 3, "the refusals")
    assert attribute(broker, name, "EnqueueCount", kind.capitalize()) == accepted


def fail_one(broker, name, **message):
    broker.dead_letter(name, **message)
    wait_until(lambda: attribute(broker, name, "QueueSize") == 0, "the message to be given up")


def test_each_policy_entry_does_what_audit_says(lab):
    broker = lab.broker(temp="64 mb", store_limit="2 mb", policies=POLICIES, elements=PLUGINS)
    said = Audit(broker.config_file).findings

    assert {"shared_dlq", "dlq_never_expires"} <= said.about("other queues")
    fail_one(broker, "first")
    fail_one(broker, "second")
    browse = {"type": "exec", "operation": "browse()", "path": "*/JMSExpiration"}
    assert broker.jolokia(mbean=broker.queue_mbean(broker.dlq), **browse) == [0, 0]
    assert "non_persistent_failures_vanish" in said.about("other queues")
    fail_one(broker, "first", persistent=False)
    assert said.subjects("failures_discarded") == {'queue="discarded"', "discardingDLQBrokerPlugin"}
    fail_one(broker, "discarded")
    fail_one(broker, "dropped")
    assert attribute(broker, broker.dlq, "QueueSize") == 2
    assert said.about('queue="kept"') == {"full_blocks"}
    fail_one(broker, "kept", persistent=False)
    assert broker.jolokia(mbean=broker.queue_mbean("DLQ.kept"), **browse)[0] > 0

    for topic in ("limited", "rated"):
        assert said.about(f'topic="{topic}"') == {"pending_limit_discards"}
        with broker.consumer(topic, "topic", prefetch=1) as subscriber:
            assert broker.send(topic, 50, "topic", persistent=False)["sent"] == 50
            assert subscriber.receive(50, timeout_ms=300)["received"] < 10

    assert "full_blocks" in said.about('queue="small"')
    assert_blocks(broker, "small")
    assert {"full_blocks", "send_fail_ignored"} <= said.about('queue="small-failing"')
    assert_blocks(broker, "small-failing")
    assert "memory_unbounded" in said.about('queue="heap"')
    broker.send("heap", 500, **LARGE)
    assert broker.read(broker.mbean, "MemoryPercentUsage") > 140
    broker.consume("heap", 500)

    assert "memory_unbounded" in said.about("temporary queues")
    with broker.producer("any", "temporary") as producer:
        producer.send(500, **LARGE)
        assert broker.read(broker.mbean, "MemoryPercentUsage") > 140
    wait_until(lambda: broker.read(broker.mbean, "MemoryPercentUsage") < 20, "free memory")

    assert said.about('topic="stuck"') == {"full_blocks"}
    assert_topic_blocks(broker, "stuck")
    assert broker.read(broker.mbean, "TempPercentUsage") >= 100
    assert "full_blocks" in said.about("other queues")
    assert_blocks(broker, "plain")
    assert "flow_control_off" in said.about('queue="unchecked"')
    assert_blocks(broker, "unchecked")
    assert "full_fails_or_loses" in said.about('queue="failing.>"')
    assert_fails_or_loses(broker, "failing.other")
    assert "full_fails_or_loses" in said.about('queue="impatient"')
    assert_fails_or_loses(broker, "impatient")
    assert {"policy_not_inherited", "full_blocks"} <= said.about('queue="failing.own"')
    assert_blocks(broker, "failing.own")

    assert "flow_control_off" in said.about('queue="unchecked-stored"')
    broker.consumer("stored", "topic", durable="offline", client_id="offline").close()
    assert_blocks(broker, "unchecked-stored", persistent=True)
    assert "persistent sends fail" in said.one("full_blocks", 'topic="stored"')["evidence"]
    assert broker.send("stored", 3, "topic", tolerate_refusal=True)["send_errors"] == 3


@pytest.mark.heavy
def test_a_small_temp_store_loses_messages_by_version_and_stays_full(lab, login):
    broker = lab.broker(
        temp="8 mb",
        policies=f'<policyEntry queue="small" memoryLimit="1mb">{IN_MEMORY}</policyEntry>',
        store_limit="999999 gb",
        attributes='advisorySupport="false"',
        usage_attributes='sendFailIfNoSpace="true"',
    )
    live = Audit(broker.config_file, f"--broker.url={broker.address}")
    said = live.findings
    assert live.status == 1
    assert said.above_info == {
        "temp_below_journal_file",
        "temp_below_memory",
        "limit_lowered",
        "full_fails_or_loses",
        "advisories_off",
    }
    assert said.subjects("limit_lowered") == {"storeUsage"}

    assert "full_fails_or_loses" in said.about('queue="small"')
    assert_fails_or_loses(broker, "small")

    accepted = broker.producer("ticks").send(300, tolerate_refusal=True, **LARGE)["sent"]
    assert_fails_or_loses(broker, "ticks")
    with broker.consumer("ticks") as consumer:
        received = consumer.receive(accepted, timeout_ms=3000)["received"]
        seen = Check(f"--broker.url={broker.address}").findings
    assert ("flush_discards" in said.ids) == (received < accepted)
    assert {"temp_full", "temp_below_memory", "advisories_off"} <= seen.ids
    if received < accepted:
        assert seen.subjects("messages_lost") == {"ticks"}


def test_a_broker_without_stores_does_what_audit_says(lab):
    bounded = '<policyEntry queue="bounded" memoryLimit="1mb" sendFailIfNoSpace="true"/>'
    broker = lab.broker(
        policies=POLICIES + bounded,
        attributes='persistent="false" schedulerSupport="true"',
        elements=GIVING_UP,
    )
    said = Audit(broker.config_file).findings
    assert "failures_discarded" in said.about("redeliveryPlugin")
    fail_one(broker, "orders")
    assert broker.jolokia(type="search", mbean=broker.queue_mbean(broker.dlq)) == []
    assert "full_fails_or_loses" in said.about('queue="bounded"')
    assert_fails_or_loses(broker, "bounded")
    assert "full_fails_or_loses" in said.about('topic="small-failing"')
    with broker.consumer("small-failing", "topic", prefetch=1):
        assert_fails_or_loses(broker, "small-failing", "topic")
    assert "memory_unbounded" in said.about('queue="unchecked"')
    broker.send("unchecked", 500, **LARGE)
    assert broker.read(broker.mbean, "MemoryPercentUsage") > 140
    broker.consume("unchecked", 500)
    assert said.about('topic="small-unchecked"') == {"full_blocks"}
    assert_topic_blocks(broker, "small-unchecked")
