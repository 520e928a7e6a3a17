"""Ways in which clients of four protocols, with their default settings, fail on Artemis.

As in cases.py, each takes a broker and a queue that holds SENT messages, and returns its clients'
counts or a function that waits for them.
"""

from collections import Counter

from tests.lab import stomp
from tests.lab.clients import ClientHost
from tests.lab.processes import wait_until
from tests.plugin.cases import NO_DELAY, SENT, batch_rollback, each_fails, in_xa, listening

CASES = {}
# The broker's limit is 10 attempts, and an OpenWire client's own is 7.
ATTEMPTS = {"core": 10, "amqp": 10, "openwire": 7}
ONE_AT_A_TIME = {
    "core": "?consumerWindowSize=0",
    "amqp": "?jms.prefetchPolicy.all=0",
    "openwire": "?jms.prefetchPolicy.all=0",
}


def with_fitting_clients(lab, broker):
    """A recent Core client often waits in vain for Artemis 2.18 to close a session."""
    if lab.release != "artemis-2.18":
        return broker
    # After a restart, only this view of the broker knows its process.
    return lab.own(broker.reached_from(lab.own(ClientHost(jars=broker.client_jars()))))


def until_no_consumer(broker, queue):
    wait_until(lambda: not broker.read(broker.queue_mbean(queue), "ConsumerCount"), "it to leave")


def finish(broker, queue, counts):
    until_no_consumer(broker, queue)
    with broker.consumer(queue) as consumer:
        return [*counts, consumer.receive(SENT - sum(each["completed"] for each in counts))]


def leaving(how, then, **options):
    def stage(broker, queue):
        counts = []
        for _ in range(3):
            consumer = broker.consumer(queue, **options)
            consumer.receive(then=then)
            wait_until(lambda: _has_all(broker, queue), "the consumer's buffer to fill")
            counts.append(consumer.command(how))
            until_no_consumer(broker, queue)
        return finish(broker, queue, counts)

    return stage


def closing_first(**options):
    """A healthy worker closes its consumer, and only then completes the message that it took."""

    def stage(broker, queue):
        counts = []
        for _ in range(3):
            with broker.consumer(queue, **options) as consumer:
                wait_until(lambda: _has_all(broker, queue), "the consumer's buffer to fill")
                counts.append(consumer.receive(then="close_and_ack"))
            until_no_consumer(broker, queue)
        return finish(broker, queue, counts)

    return stage


def dying(client_options):
    def stage(broker, queue):
        counts = []
        for _ in range(3):
            consumer = broker.client("subscribe", queue, client_options)
            consumer.receive(then="hold")
            counts.append(consumer.command("die"))
            until_no_consumer(broker, queue)
            counts.append(broker.consume(queue))
            until_no_consumer(broker, queue)
        return finish(broker, queue, counts)

    return stage


def _has_all(broker, queue):
    bean = broker.read(broker.queue_mbean(queue), ["MessageCount", "DeliveringCount"])
    return bean["MessageCount"] == bean["DeliveringCount"]


def ending(then, number, **options):
    """It ends so many deliveries in one way, and completes whatever comes after."""

    def stage(broker, queue):
        with broker.consumer(queue, **options) as consumer:
            if not queue.endswith(".paged"):
                wait_until(lambda: _has_all(broker, queue), "the consumer's buffer to fill")
            consumer.receive(number, then=then)
            return [consumer.receive(0 if then == "reject" else SENT)]

    return stage


def releasing_one(broker, queue):
    """With no prefetch buffer, the same message comes back each time."""
    with broker.client("subscribe", queue, ONE_AT_A_TIME["amqp"]) as consumer:
        consumer.receive(12, then="release")
        return [consumer.receive(SENT)]


def stomp_workers(acknowledge, politely):
    def stage(broker, queue):
        for _ in range(3):
            stomp.work(broker.port, queue, acknowledge=acknowledge, politely=politely)
            until_no_consumer(broker, queue)
        return finish(broker, queue, [Counter(received=3, completed=3 * acknowledge)])

    return stage


for protocol, attempts in ATTEMPTS.items():
    quick = NO_DELAY if protocol == "openwire" else ""
    spring = {"client_options": quick, "consumers": 2}
    # When an OpenWire consumer closes, 2.18 marks all with lower ids than its last as redelivered.
    uncached = {"cache": "CACHE_NONE", "consumers": 1 if protocol == "openwire" else 2}
    CASES |= {
        f"{protocol}.healthy": each_fails(0, "ack"),
        f"{protocol}.reconnects_for_each": leaving("close", "ack"),
        f"{protocol}.one_rollback": ending("rollback", 1),
        f"{protocol}.closes_in_transaction": leaving("close", "hold"),
        f"{protocol}.closes_unacknowledged": leaving("close", "hold", transacted=False),
        f"{protocol}.recover": ending("recover", 1, transacted=False),
        f"{protocol}.spring": listening("listen", "fail_twice", "completed", SENT, **spring),
        f"{protocol}.poison": listening("listen", "fail", "received", attempts * SENT, **spring),
        f"{protocol}.spring_uncached": listening(
            "listen", "fail_twice", "completed", SENT, **spring | uncached
        ),
        f"{protocol}.dies": dying(ONE_AT_A_TIME[protocol]),
    }
CASES |= {
    "core.dies_with_prefetch": leaving("die", "hold"),
    "core.listener_throws": listening("on_message", "fail_twice", "completed", SENT, ""),
    "openwire.listener_throws": listening("on_message", "fail_twice", "completed", SENT),
    "core.rollback_loop": each_fails(8, "rollback"),
    "core.batch_rollback": batch_rollback,
    "core.xa_rollback": in_xa(2, two_phase=False, client_options=""),
    "core.xa_prepared_rollback": in_xa(2, two_phase=True, client_options=""),
    "core.paged": each_fails(2, "rollback"),
    "amqp.paged": releasing_one,
    "amqp.closes_before_acknowledging": closing_first(transacted=False),
    "amqp.closes_before_commit": closing_first(),
    "amqp.batch_rollback": batch_rollback,
    "amqp.release": ending("release", 30, transacted=False),
    "amqp.modify": ending("modify", 12, transacted=False),
    "amqp.reject": ending("reject", SENT, transacted=False),
    "stomp.healthy": stomp_workers(acknowledge=True, politely=True),
    "stomp.leaves": stomp_workers(acknowledge=False, politely=True),
    "stomp.healthy_but_abrupt": stomp_workers(acknowledge=True, politely=False),
}
