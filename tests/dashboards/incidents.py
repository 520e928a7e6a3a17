"""One bad quarter of an hour on a real broker, with a calm neighbour and a dead one."""

from dataclasses import dataclass

from tests.dashboards.history import Recording
from tests.lab.classic import NO_SWEEP, WITH_COUNTERS
from tests.lab.processes import free_port

# As in Kubernetes, where every sidecar's broker has this name.
SIDECAR_BROKER = "localhost:8161"
POD, TROUBLED_CLUSTER, CALM_CLUSTER = "messaging/activemq-0", "eu-west", "us-east"
AWKWARD = "a.b+c(d)[e]{2}^$|f"
# What AWKWARD would also match if it were not escaped.
LOOKALIKE = "f"
# Messages on `orders` in each 30 s.
GOOD, POISON, EXPIRING = 6, 3, 2
HELD = 5
ROUNDS = 26
STRICT = {"max_age_seconds": "5m", "stall_seconds": "2m"}
EXPECTED = {"max_silence_seconds": 600, "min_enqueued_per_second": 0.005, "min_consumers": 1}
DESTINATIONS = [
    {"match": "orders", "owner": "checkout", "critical": True},
    {"match": "stuck", "owner": "billing", "thresholds": STRICT, "labels": {"tier": "gold"}},
    {"match": "outbound", "thresholds": EXPECTED},
]

CLASSIC_POLICIES = """
<policyEntry queue="blocked" memoryLimit="1mb">
  <pendingQueuePolicy><vmQueueCursor/></pendingQueuePolicy>
</policyEntry>
<policyEntry queue="orders" expireMessagesPeriod="200"/>
<policyEntry queue="ticks" memoryLimit="4mb"/>
<policyEntry topic="prices">
  <pendingMessageLimitStrategy><constantPendingMessageLimitStrategy limit="5"/>
  </pendingMessageLimitStrategy>
</policyEntry>
"""
CLASSIC_LINK = """
<networkConnectors><networkConnector name="east" uri="static:(tcp://127.0.0.1:{port})"
    staticBridge="true">
  <staticallyIncludedDestinations><queue physicalName="outbound"/></staticallyIncludedDestinations>
</networkConnector></networkConnectors>
"""
ARTEMIS_SETTINGS = """
<address-setting match="ticks"><max-size-bytes>2M</max-size-bytes></address-setting>
<address-setting match="blocked">
  <max-size-bytes>1M</max-size-bytes><page-size-bytes>100K</page-size-bytes>
  <address-full-policy>DROP</address-full-policy>
</address-setting>
"""
ARTEMIS_LINK = """
<connectors><connector name="east">tcp://127.0.0.1:{port}</connector></connectors>
<bridges><bridge name="east">
  <queue-name>outbound</queue-name><confirmation-window-size>1</confirmation-window-size>
  <static-connectors><connector-ref>east</connector-ref></static-connectors>
</bridge></bridges>
"""
ARTEMIS_OUTBOUND = '<address name="outbound"><anycast><queue name="outbound"/></anycast></address>'


@dataclass
class Incident:
    flavor: str
    dlq: str
    samples: dict
    # The `instance` of each exporter.
    troubled: str
    calm: str

    def in_two_clusters(self):
        """The same samples as from two pods that only `cluster` tells apart."""

        def moved(series):
            cluster = CALM_CLUSTER if f'"{self.calm}"' in series else TROUBLED_CLUSTER
            series = series.replace(self.troubled, POD).replace(self.calm, POD)
            return series.replace("{", f'{{cluster="{cluster}",namespace="messaging",', 1)

        return {moved(series): points for series, points in self.samples.items()}


def stage(lab):
    calm, troubled = _brokers(lab)
    sidecar = {"name": SIDECAR_BROKER, "ha_group": "pair"}
    dead = {"name": "dead", "url": f"127.0.0.1:{free_port()}"}
    watched = {**sidecar, "url": troubled.address, "data_directory": str(troubled.data)}
    config = {"brokers": [watched, dead], "exclude": "private", "destinations": DESTINATIONS}
    exporter = lab.exporter(config=config)
    # A wrong data directory leaves one collector incomplete.
    neighbour = {**sidecar, "url": calm.address, "data_directory": str(lab.folder / "nowhere")}
    calm_exporter = lab.exporter(
        config={"brokers": [neighbour], "thresholds": {"max_age_seconds": "1h"}}
    )
    calm.send("orders", 1)
    troubled.send("private", 1)
    exporter.wait_for("activemq_link_up", value=1)

    recording = Recording(lab.folder, exporter, calm_exporter)
    recording.minutes(3)
    recording.minutes(ROUNDS / 2, _traffic(troubled, exporter))
    samples = recording.samples()
    return Incident(lab.flavor, troubled.dlq, samples, exporter.address, calm_exporter.address)


def stage_full_temp_store(lab):
    """On Classic with the plugin. Returns the samples, and how many messages were lost."""
    broker = lab.broker(temp="40 mb", policies=NO_SWEEP, plugins=WITH_COUNTERS)
    exporter = lab.exporter(config={"brokers": [{"name": SIDECAR_BROKER, "url": broker.address}]})
    recording, flood = Recording(lab.folder, exporter), {"size": 100_000, "persistent": False}
    broker.send("earlier", 240, **flood)
    broker.send("ticks", **flood)
    recording.minutes(1)
    broker.producer("ticks", sync=False).send(240, background=True, **flood)
    exporter.wait_for("activemq_queue_blocked_producers", "ticks", value=1)
    # That scrape read the queue before the producer, so its count may be from before the block.
    accepted = int(exporter.scrape().get("activemq_queue_enqueued_total", "ticks"))
    recording.minutes(3)
    delivered = broker.consumer("ticks").receive(accepted, timeout_ms=2000)["completed"]
    exporter.wait_for("activemq_queue_missing_messages", "ticks", value=bool)
    recording.minutes(1)
    # The blocked producer's last message was never written.
    return recording.samples(), accepted - delivered - 1


def _brokers(lab):
    if lab.flavor == "classic":
        calm = lab.broker(name="calm")
        link = CLASSIC_LINK.format(port=calm.port)
        return calm, lab.broker(temp="256 mb", policies=CLASSIC_POLICIES, elements=link)
    calm = lab.broker(name="calm", addresses=ARTEMIS_OUTBOUND)
    return calm, lab.broker(
        max_disk_usage=99,
        addresses=ARTEMIS_OUTBOUND,
        address_settings=ARTEMIS_SETTINGS,
        elements=ARTEMIS_LINK.format(port=calm.port),
    )


def _traffic(broker, exporter):
    """Start the lasting troubles, and return the traffic of each 30 s."""
    broker.send(AWKWARD, 3)
    broker.send(LOOKALIKE, 4)
    broker.send("All", 2)
    broker.send("stuck", 20)
    broker.consumer("stuck", prefetch=HELD if broker.flavor == "classic" else 1).receive(
        HELD, "hold"
    )
    broker.consumer("news", "topic", durable="archive", client_id="archiver").close()
    broker.send("news", 12, "topic")
    broker.consumer("prices", "topic", prefetch=1)
    broker.producer("blocked").send(20, 100_000, persistent=False, background=True)
    broker.send("retried", 1)
    producers = {name: broker.producer(name) for name in ("orders", "ticks", "outbound")}
    prices = broker.producer("prices", "topic")
    rounds = 0

    def each_scrape():
        nonlocal rounds
        rounds += 1
        producers["ticks"].send(20, 100_000, persistent=False)
        producers["outbound"].send(3)
        prices.send(15, persistent=False)
        producers["orders"].send(GOOD)
        producers["orders"].send(POISON, poison=True)
        with broker.consumer("orders", prefetch=1) as worker:
            worker.receive(GOOD + POISON * broker.delivery_attempts)
        # Five minutes' expiries at once, inside the last five, so that they are waited for once.
        if rounds == ROUNDS - 4:
            producers["orders"].send(10 * EXPIRING, ttl_ms=2000)
        # A client is named by the exporter's own clock, which is not compressed.
        if rounds == ROUNDS:
            exporter.wait_for("activemq_queue_stuck_consumer_info", "stuck", value=1)
        exporter.wait_for("activemq_queue_messages", "orders", value=0)
        _retry(broker)

    return each_scrape


def _retry(broker):
    """Classic sees a repeat only from a consumer that reconnects; Artemis sees rollbacks."""
    if broker.flavor == "classic":
        for _ in range(3):
            with broker.consumer("retried", prefetch=1, retries=-1) as consumer:
                consumer.receive(1, "hold")
    else:
        broker.send("retried", 1)
        with broker.consumer("retried", prefetch=1) as consumer:
            consumer.receive(3, "rollback")
