from amq_exporter.brokers.selection import Selection
from amq_exporter.settings import BrokerSettings
from amq_exporter.snapshot import Address, DurableSubscription, Queue, Snapshot, Topic


def selection(**settings):
    return Selection(BrokerSettings.model_validate({"url": "mq", **settings}))


def kept(chooser, queues, **parts):
    snapshot = Snapshot("mq", 0, queues=list(queues), **parts)
    chooser.choose(snapshot)
    return snapshot


def test_the_cap_keeps_the_most_urgent():
    by_urgency = [
        Queue("g", dlq=True),
        Queue("f-critical"),
        Queue("e", spilling=True),
        Queue("d", messages=1, inflight=1, stuck=True),
        Queue("c", dead_lettered=1),
        Queue("b", messages=1, stuck=True),
        Queue("a"),
    ]
    for cap in range(1, 7):
        snapshot = kept(selection(max_destinations=cap, critical=".*critical"), by_urgency[::-1])
        assert snapshot.queues == by_urgency[:cap]
        assert snapshot.omitted == {"filter": 0, "cap": 7 - cap}


def test_among_equals_those_kept_before_stay_also_after_a_failed_read():
    chooser = selection(max_destinations=1)
    kept(chooser, [Queue("m")])
    kept(chooser, [], collectors={"queues": "timeout"})
    assert kept(chooser, [Queue("a"), Queue("m")]).queues == [Queue("m")]


def test_addresses_and_subscriptions_go_with_their_destinations():
    snapshot = kept(
        selection(exclude=r"test\..*"),
        [Queue("test.q", address="hidden"), Queue("orders", address="orders")],
        topics=[Topic("test.t")],
        addresses=[Address("hidden"), Address("orders"), Address("test.empty")],
        durable_subscriptions=[DurableSubscription("test.t", "c", "s")],
    )
    assert (snapshot.addresses, snapshot.durable_subscriptions) == ([Address("orders")], [])
    assert snapshot.omitted["filter"] == 2
