"""The Artemis plugin's counts are what clients and operators really did."""

from contextlib import suppress
from itertools import product

import pytest

from tests.lab import stomp
from tests.lab.artemis import WITH_COUNTERS, anycast_queues
from tests.lab.processes import wait_until
from tests.plugin.artemis_cases import CASES, until_no_consumer, with_fitting_clients
from tests.plugin.cases import NO_DELAY, SENT, until
from tests.plugin.test_redeliveries import by_plugin

pytestmark = [pytest.mark.brokers("artemis", "artemis-2.18"), pytest.mark.heavy]

# The redeliveries that the plugin counts where it cannot know better. docs/plugin.md explains each.
INEXACT = {
    "core.dies_with_prefetch": 3 * SENT,
    "core.recover": 2,
    "amqp.recover": 0,
    "amqp.release": 30 - SENT,
    "amqp.paged": 12 - 1,
    "openwire.recover": 0,
    "openwire.listener_throws": 0,
}
PROTOCOLS = ("core", "amqp", "openwire")
FLOOD = {"size": 2000, "tolerate_refusal": True}
# Such a Core client leaves every refusal to the broker.
NO_CREDITS = "?producerWindowSize=-1"
SMALL = "<max-size-bytes>100K</max-size-bytes><page-size-bytes>20K</page-size-bytes>"
SETTINGS = {
    "*.paged": "<max-size-bytes>600</max-size-bytes><page-size-bytes>500</page-size-bytes>",
    "purged.failing": "<redelivery-delay>600000</redelivery-delay>",
    "no_dlq.*": "<dead-letter-address>nowhere</dead-letter-address>",
    "own_dlq": "<dead-letter-address>own</dead-letter-address>"
    "<auto-create-dead-letter-resources>true</auto-create-dead-letter-resources>",
    "unwanted_by_dlq": "<dead-letter-address>picky</dead-letter-address>",
    "diverted_dlq": "<dead-letter-address>diverting</dead-letter-address>",
    "drop.*": f"{SMALL}<address-full-policy>DROP</address-full-policy>",
    "fail.*": f"{SMALL}<address-full-policy>FAIL</address-full-policy>",
}
PAGE_LIMITS = {
    f"page_limit.{policy.lower()}.*": f"{SMALL}<page-limit-messages>30</page-limit-messages>"
    f"<page-full-policy>{policy}</page-full-policy>"
    for policy in ("DROP", "FAIL")
}
ADDRESSES = """
  <address name="picky"><anycast>
    <queue name="picky"><filter string="colour='red'"/></queue></anycast></address>
  <address name="purged.unattended"><anycast>
    <queue name="purged.unattended" purge-on-no-consumers="true"/></anycast></address>
  <address name="diverting"><anycast/></address>
  <address name="kept"><anycast><queue name="kept" non-destructive="true"/></anycast></address>"""
BRIDGE = """
  <connectors><connector name="self">tcp://127.0.0.1:{port}</connector></connectors>
  <bridges><bridge name="bridge"><queue-name>bridged</queue-name>
    <forwarding-address>bridged.to</forwarding-address>
    <confirmation-window-size>1</confirmation-window-size>
    <static-connectors><connector-ref>self</connector-ref></static-connectors></bridge></bridges>"""
DIVERTS = """<diverts>
  <divert name="letters"><address>diverting</address>
    <forwarding-address>diverted.to</forwarding-address><exclusive>true</exclusive></divert>
  <divert name="sends"><address>diverted.from</address>
    <forwarding-address>fail.diverted</forwarding-address><exclusive>true</exclusive></divert>
</diverts>"""
MIRROR = """<broker-connections><amqp-connection name="mirror" uri="tcp://127.0.0.1:{port}">
  <mirror/></amqp-connection></broker-connections>"""
QUEUES = "moved.to bridged bridged.to diverted.to diverted.from fail.diverted mirrored beside"


def figures(metrics, name, kind="queue"):
    """Those that are not 0."""
    names = "acknowledged", "dead_lettered", "purged", "expired", "refused"
    found = {each: metrics.get(f"activemq_{kind}_{each}_total", name) for each in names}
    found |= {
        f"lost {reason}": number
        for reason, number in metrics.by(
            "reason", f"activemq_{kind}_lost_total", destination=name
        ).items()
    }
    return {key: number for key, number in found.items() if number}


class Run:
    """One broker for all the cases, since starting it takes longer than they do."""

    def __init__(self, lab):
        self.lab = lab
        self.is_oldest = lab.release == "artemis-2.18"
        settings = SETTINGS if self.is_oldest else SETTINGS | PAGE_LIMITS
        self.broker = lab.new_broker()
        self.broker.configure(
            plugins=WITH_COUNTERS,
            elements=BRIDGE.format(port=self.broker.port) + DIVERTS,
            addresses=anycast_queues([*CASES, *QUEUES.split()]) + ADDRESSES,
            address_settings="".join(
                f'<address-setting match="{match}">{xml}</address-setting>'
                for match, xml in settings.items()
            ),
        ).start()
        self.broker = with_fitting_clients(lab, self.broker)
        self.exporter = lab.exporter(self.broker)

    def expect(self, read, expected):
        """A client counts a message before the broker has its acknowledgement."""
        with suppress(TimeoutError):
            wait_until(lambda: read(self.exporter.scrape()) == expected, "the last acks", 10)
        metrics = self.exporter.scrape()
        assert read(metrics) == expected
        assert metrics.get("activemq_plugin_errors_total") == 0
        return metrics

    def expect_figures(self, expected):
        return self.expect(lambda seen: {name: figures(seen, name) for name in expected}, expected)

    def depth(self, queue):
        return self.broker.read(self.broker.queue_mbean(queue), "MessageCount")

    def redeliveries(self):
        results = {}
        for name, stage in CASES.items():
            broker = self.broker.speaking(name.partition(".")[0].replace("stomp", "core"))
            broker.send(name, SENT)
            if name.endswith(".paged"):
                assert self.exporter.scrape().get("activemq_address_pages", name)
            results[name] = stage(broker, name)
        expected = {}
        for name, result in results.items():
            counts = result() if callable(result) else result
            redelivered = sum(each["received"] for each in counts) - SENT
            if name == "amqp.dies":
                # Now and then the broker takes that for a clean close, and marks nothing.
                redelivered = sum(each["redelivered"] for each in counts)
            completed = sum(each["completed"] for each in counts)
            assert INEXACT.get(name) != redelivered, f"{name} is exact"
            expected[name] = INEXACT.get(name, redelivered), completed, SENT - completed, 0
        metrics = self.expect(lambda seen: by_plugin(seen, expected), expected)
        targets = metrics.by("destination", "activemq_queue_dead_letter_target_total", dlq="DLQ")
        assert targets == {name: dead for name, (_, _, dead, _) in expected.items() if dead}
        assert metrics.get("activemq_queue_retry_age_seconds", "amqp.release") > 0
        for name in ("stomp.healthy", "amqp.closes_before_acknowledging"):
            assert metrics.get("activemq_queue_retry_age_seconds", name) is None

    def removals(self):
        broker = self.broker
        for name in ("purged", "purged.paged", "purged.failing", "moved", "kept", "bridged"):
            broker.send(name, 7)
        broker.consume("purged.failing", 3, then="rollback")
        # A dead letter at the same time must not make a purge pass for more of them.
        for name in ("own_dlq", "unwanted_by_dlq", "no_dlq.core"):
            broker.dead_letter(name, 2)
        for name in ("purged", "purged.paged", "purged.failing"):
            broker.purge(name)
        with broker.consumer("purged.unattended") as consumer:
            broker.send("purged.unattended", 7)
            consumer.receive(then="hold")
        broker.consume("moved", 2)
        move = "moveMessages(java.lang.String,java.lang.String)"
        assert broker.execute(broker.queue_mbean("moved"), move, "", "moved.to") == 5
        broker.send("no_dlq.amqp", 2)
        broker.speaking("amqp").consumer("no_dlq.amqp", transacted=False).receive(2, then="reject")
        broker.send("no_dlq.openwire")
        broker.speaking("openwire").listener("no_dlq.openwire", 1, NO_DELAY, act="fail")
        broker.send("stale", 4, ttl_ms=1)
        for _ in range(2):
            broker.consume("kept", 7)
            broker.client("browse", "moved.to").close()

        metrics = self.expect_figures(
            {f"purged{kind}": {"purged": 7} for kind in ("", ".paged", ".failing", ".unattended")}
            | {n: {"lost failed": 2} for n in ("unwanted_by_dlq", "no_dlq.core", "no_dlq.amqp")}
            | {"no_dlq.openwire": {"lost failed": 1}, "own_dlq": {"dead_lettered": 2}}
            | {"moved": {"acknowledged": 2}, "stale": {"expired": 4}}
            | {"bridged": {"acknowledged": 7}}
        )
        own = metrics.by("dlq", "activemq_queue_dead_letter_target_total", destination="own_dlq")
        assert own == {"DLQ.own_dlq": 2}
        for name in ("kept", "moved.to"):
            assert metrics.get("activemq_queue_redelivered_total", name) == 0

    def flood(self, name, protocol="core", kind="queue"):
        with self.broker.speaking(protocol).producer(name, kind) as producer:
            return producer.send(100, **FLOOD)

    def full_addresses(self):
        expected = {}
        for prefix in ("drop", "page_limit.drop")[: 1 if self.is_oldest else 2]:
            for protocol in (*PROTOCOLS, "stomp"):
                name = f"{prefix}.{protocol}"
                self.broker.consumer(name).close()
                if protocol == "stomp":
                    stomp.send(self.broker.port, name, 100, 2000)
                else:
                    assert self.flood(name, protocol)["sent"] == 100
                until_no_consumer(self.broker, name)
                assert 0 < self.depth(name) < 100
                expected[name] = {"lost address_full": 100 - self.depth(name)}
        self.expect_figures(expected)

        with self.broker.consumer("drop.topic", "topic") as subscriber:
            self.flood("drop.topic", kind="topic")
            received = subscriber.receive(100, timeout_ms=500)["completed"]
        self.expect(
            lambda seen: figures(seen, "drop.topic", "topic"), {"lost address_full": 100 - received}
        )

    def drops_beside_a_consumer(self):
        """The address fills and frees all the time, so a look at it can be out of date."""
        listener = self.broker.listener("drop.busy", 2)
        producers = [self.broker.producer("drop.busy", sync=False) for _ in range(2)]
        for producer in producers:
            producer.send(3000, size=2000, persistent=False, background=True)
        for producer in producers:
            until(producer, "sent", 3000)
            producer.close()
        wait_until(lambda: not self.depth("drop.busy"), "the listener to catch up")
        completed = listener.close()["completed"]
        lost = {"acknowledged": completed, "lost address_full": 6000 - completed}
        self.expect_figures({"drop.busy": lost})

    def refusals(self):
        """A refused message is lost only if its sender got no error."""
        expected = {}
        for prefix in ("fail", "page_limit.fail")[: 1 if self.is_oldest else 2]:
            for protocol, persistent in product(PROTOCOLS, (True, False)):
                # An AMQP sender gets no more credit there, and waits for ever.
                if (prefix, protocol) != ("fail", "amqp"):
                    name = f"{prefix}.{protocol}_{persistent}"
                    expected[name] = self.refusals_of(name, protocol, persistent)
        assert expected["fail.core_False"]["lost refused"] > 0
        assert expected["fail.openwire_False"]["lost refused"] > 0
        self.expect_figures(expected)

    def refusals_of(self, name, protocol, persistent):
        with self.broker.speaking(protocol).producer(name) as producer:

            def errors():
                counts = producer.counts()
                return counts["send_errors"] + counts["listener_errors"]

            producer.send(100, persistent=persistent, **FLOOD)
            # An AMQP client's exception listener hears of each that it did not wait for.
            if protocol == "amqp":
                wait_until(lambda: self.depth(name) + errors() == 100, "every send's outcome")
            told = errors()
        refused = 100 - self.depth(name)
        lost = refused - told
        assert refused > 0
        if name.startswith("fail.core"):
            # Once it has no credit, a Core client refuses a send without asking the broker.
            seen = self.exporter.scrape().get("activemq_queue_refused_total", name)
            assert max(lost, 1) <= seen < refused
            refused = seen
        return {"refused": refused} | ({"lost refused": lost} if lost else {})

    def refused_transaction(self):
        """The commit fails, so the sender knows."""
        name = "fail.transacted"
        self.flood(name, "openwire")
        before = figures(self.exporter.scrape(), name)["refused"]
        with self.broker.speaking("openwire").producer(name, transacted=True) as producer:
            producer.send(5, **FLOOD)
            with pytest.raises(RuntimeError, match="commit"):
                producer.command("commit")
        self.expect_figures({name: {"refused": before + 5}})

    def refusals_beside_a_transaction(self):
        """A transacted session never waits for an answer, but its neighbour does."""
        name, told = "fail.shared", 0
        # A large message travels in packets of another kind.
        for number, size in ((150, 2000), (3, 200_000)):
            with self.broker.client("produce", name, NO_CREDITS) as producer:
                producer.command("send_beside", name="beside", background=True)
                until(producer, "batches", 1)
                told += producer.send(number, size, tolerate_refusal=True)["send_errors"]
        self.expect_figures({name: {"refused": told}})

    def diverted_dead_letters(self):
        self.broker.dead_letter("diverted_dlq", 2)
        metrics = self.expect_figures({"diverted_dlq": {"dead_lettered": 2}})
        target = "activemq_queue_dead_letter_target_total"
        assert metrics.by("dlq", target, destination="diverted_dlq") == {"diverted.to": 2}

    def diverted_refusals(self):
        with self.broker.client("produce", "diverted.from", NO_CREDITS) as producer:
            assert producer.send(100, persistent=False, **FLOOD)["sent"] == 100
        lost = 100 - self.depth("fail.diverted")
        self.expect_figures(
            {"fail.diverted": {"refused": lost, "lost refused": lost}, "diverted.from": {}}
        )

    def as_a_mirror_s_target(self):
        source = self.lab.broker(elements=MIRROR.format(port=self.broker.port))
        source.send("mirrored", 3)
        wait_until(lambda: self.depth("mirrored") == 3, "the mirror's copies")
        source.consume("mirrored", 3)
        source.dead_letter("mirrored")
        bean = self.broker.queue_mbean("mirrored")
        wait_until(lambda: self.broker.read(bean, "MessagesKilled"), "the mirror's dead letter")
        source.kill()
        self.expect_figures({"mirrored": {"acknowledged": 3}})

    def restart(self):
        """The counts begin again, and a message that failed before is still known to have."""
        self.broker.send("survivor")
        self.broker.consume("survivor", 3, then="rollback")
        # The broker answers a durable send once all before it is written too.
        self.broker.send("flush")
        self.broker.restart()
        with self.broker.consumer("survivor") as consumer:
            assert consumer.receive()["redelivered"] == 1
        expected = {"survivor": (1, 1, 0, 0), "core.poison": (0, 0, 0, 0)}
        self.expect(lambda seen: by_plugin(seen, expected), expected)


def test_the_counts_are_the_clients_own(lab):
    run = Run(lab)
    run.redeliveries()
    run.removals()
    run.full_addresses()
    run.drops_beside_a_consumer()
    run.refusals()
    run.refused_transaction()
    run.refusals_beside_a_transaction()
    run.diverted_dead_letters()
    run.diverted_refusals()
    if not run.is_oldest:
        run.as_a_mirror_s_target()
    run.restart()
