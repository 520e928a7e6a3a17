"""Ways to deliver a message again. Each case takes a broker and a queue that holds SENT messages.

It returns its clients' counts, or a function that waits for them. Every message is delivered at
least once, so the clients' own count of redeliveries is what they received less what was sent.
"""

from tests.lab.processes import wait_until

SENT = 5
NO_DELAY = "?jms.redeliveryPolicy.initialRedeliveryDelay=0&jms.redeliveryPolicy.redeliveryDelay=0"
NO_RETRIES = "?jms.redeliveryPolicy.maximumRedeliveries=0"
CASES = {}


def case(function):
    CASES[function.__name__] = function
    return function


def until(client, what, number):
    wait_until(lambda: client.counts()[what] >= number, f"{number} {what}")
    return [client.counts()]


def each_fails(times, then, **options):
    def stage(broker, queue):
        with broker.consumer(queue, retries=-1, **options) as consumer:
            for _ in range(SENT):
                consumer.receive(times, then=then)
                counts = consumer.receive()
        return [counts]

    return stage


CASES["healthy"] = each_fails(0, "ack")
CASES["one_rollback"] = each_fails(1, "rollback")
CASES["rollback_loop"] = each_fails(40, "rollback")
CASES["one_recover"] = each_fails(1, "recover", transacted=False)
CASES["recover_loop"] = each_fails(20, "recover", transacted=False)


@case
def batch_rollback(broker, queue):
    with broker.consumer(queue) as consumer:
        for _ in range(3):
            consumer.receive(SENT - 1, then="hold")
            consumer.receive(then="rollback")
        return [consumer.receive(SENT)]


@case
def poison(broker, queue):
    with broker.consumer(queue) as consumer:
        return [consumer.receive(SENT * broker.delivery_attempts, then="rollback")]


@case
def poison_by_recover(broker, queue):
    with broker.consumer(queue, transacted=False) as consumer:
        return [consumer.receive(SENT * broker.delivery_attempts, then="recover")]


def listening(action, act, what, number, client_options=NO_DELAY, **options):
    def stage(broker, queue):
        client = broker.client(action, queue, client_options, act=act, **options)
        return lambda: until(client, what, number)

    return stage


CASES["listener_throws_once"] = listening("on_message", "fail_once", "completed", SENT)
CASES["listener_throws_twice"] = listening("on_message", "fail_twice", "completed", SENT)
CASES["listener_always_throws"] = listening("on_message", "fail", "received", 7 * SENT)
CASES["default_delays"] = listening("listen", "fail_once", "completed", SENT, "", consumers=3)
for level in ("none", "session", "consumer"):
    spring = {"consumers": 2, "cache": f"CACHE_{level.upper()}"}
    CASES[f"spring_{level}_healthy"] = listening("listen", "", "completed", SENT, **spring)
    CASES[f"spring_{level}"] = listening("listen", "fail_twice", "completed", SENT, **spring)
    CASES[f"spring_{level}_poison"] = listening("listen", "fail", "received", 7 * SENT, **spring)


def until_buffered(consumer, number):
    wait_until(lambda: consumer.buffered() >= number, f"{number} in the prefetch buffer")


def leaving(how, then, buffered=0, **options):
    def stage(broker, queue):
        counts = []
        for _ in range(4):
            consumer = broker.consumer(queue, **options)
            consumer.receive(then=then)
            until_buffered(consumer, buffered)
            counts.append(consumer.command(how))
            wait_until(
                lambda: not broker.read(broker.queue_mbean(queue), "ConsumerCount"), "it to leave"
            )
        with broker.consumer(queue) as consumer:
            return [*counts, consumer.receive(SENT - sum(each["completed"] for each in counts))]

    return stage


CASES["reconnects_for_each"] = leaving("close", "ack")
CASES["closes_in_transaction"] = leaving("close", "hold")
CASES["closes_unacknowledged"] = leaving("close", "hold", transacted=False)
CASES["rolls_back_and_closes"] = leaving("close", "rollback")
CASES["dies"] = leaving("die", "hold", prefetch=0)
CASES["dies_with_prefetch"] = leaving("die", "hold", buffered=SENT - 1)


@case
def closes_during_retry(broker, queue):
    with broker.consumer(queue) as first:
        first.receive(then="rollback")
        counts = first.receive(then="hold")
    with broker.consumer(queue) as second:
        return [counts, second.receive(SENT)]


def in_xa(failures, two_phase, client_options=NO_DELAY):
    def stage(broker, queue):
        options = {"count": SENT * (failures + 1), "failures": failures, "two_phase": two_phase}
        with broker.client("receive_in_xa", queue, client_options, **options) as client:
            return [client.counts()]

    return stage


CASES["xa_healthy"] = in_xa(0, two_phase=True)
CASES["xa_rollback"] = in_xa(2, two_phase=False)
CASES["xa_prepared_rollback"] = in_xa(2, two_phase=True)

# The broker's redeliveryPlugin has these queues, and gives each message three more tries.
RETRY_PLUGIN = """<redeliveryPlugin><redeliveryPolicyMap><redeliveryPolicyMap>
  <redeliveryPolicyEntries><redeliveryPolicy queue="by_broker.>" maximumRedeliveries="3"
    initialRedeliveryDelay="1000" redeliveryDelay="1000"/></redeliveryPolicyEntries>
</redeliveryPolicyMap></redeliveryPolicyMap></redeliveryPlugin>"""
CASES["by_broker"] = listening("listen", "fail_twice", "completed", SENT, NO_RETRIES, consumers=1)
CASES["by_broker.poison"] = listening(
    "listen", "fail", "received", 4 * SENT, NO_RETRIES, consumers=1
)
CASES["by_broker.listener"] = listening("on_message", "fail", "received", 4 * SENT, NO_RETRIES)
