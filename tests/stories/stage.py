"""One broker with every story on it."""

from dataclasses import replace

from tests.lab.artemis import WITH_COUNTERS, anycast_queues
from tests.lab.classic import COUNTERS
from tests.stories.catalogue import STORIES

OWN_DLQ = "DLQ.own-dlq"
LINKED = "link-stops", "link-works"
PEERS = {
    "classic": {
        "policies": """<policyEntry queue="link-stops" memoryLimit="100kb">
          <pendingQueuePolicy><vmQueueCursor/></pendingQueuePolicy></policyEntry>"""
    },
    "artemis": {
        "addresses": anycast_queues(LINKED),
        "address_settings": """<address-setting match="link-stops">
          <max-size-bytes>100K</max-size-bytes><page-size-bytes>10K</page-size-bytes>
          <address-full-policy>BLOCK</address-full-policy></address-setting>""",
    },
}


def _links(flavor, port):
    """One for each queue, so that the one that is blocked holds up no other."""
    if flavor == "classic":
        connectors = "".join(
            f"""<networkConnector name="{name}" uri="static:(tcp://127.0.0.1:{port})"
              staticBridge="true"><staticallyIncludedDestinations><queue physicalName="{name}"/>
              </staticallyIncludedDestinations></networkConnector>"""
            for name in LINKED
        )
        return f"<networkConnectors>{connectors}</networkConnectors>"
    bridges = "".join(
        f"""<bridge name="{name}"><queue-name>{name}</queue-name>
          <producer-window-size>65536</producer-window-size>
          <static-connectors><connector-ref>peer</connector-ref></static-connectors></bridge>"""
        for name in LINKED
    )
    peer = f'<connector name="peer">tcp://127.0.0.1:{port}</connector>'
    return f"<connectors>{peer}</connectors><bridges>{bridges}</bridges>"


def _classic(milliseconds, plugin):
    delay = max(milliseconds(5), 1000)  # The least that the plugin takes.
    retry = f'initialRedeliveryDelay="{delay}" redeliveryDelay="{delay}"'
    return {
        "memory": "256 mb",
        "attributes": 'schedulerSupport="true"',
        "policies": f"""
          <policyEntry queue="own-dlq"><deadLetterStrategy>
            <individualDeadLetterStrategy queuePrefix="DLQ."/></deadLetterStrategy></policyEntry>
          <policyEntry queue="replies" expireMessagesPeriod="{milliseconds(30)}"/>""",
        "plugins": f"""<plugins>{COUNTERS if plugin else ""}
          <redeliveryPlugin><redeliveryPolicyMap><redeliveryPolicyMap>
            <redeliveryPolicyEntries>
              <redeliveryPolicy queue="plugin-bounded" maximumRedeliveries="3" {retry}/>
              <redeliveryPolicy queue="plugin-endless" maximumRedeliveries="-1" {retry}/>
            </redeliveryPolicyEntries>
          </redeliveryPolicyMap></redeliveryPolicyMap></redeliveryPlugin></plugins>""",
    }


def _artemis(milliseconds, plugin):
    return {
        "memory": "128M",
        "plugins": WITH_COUNTERS if plugin else "",
        "address_settings": f"""
          <address-setting match="poison-busy"><max-delivery-attempts>-1</max-delivery-attempts>
            <redelivery-delay>{milliseconds(10)}</redelivery-delay></address-setting>
          <address-setting match="poison"><max-delivery-attempts>-1</max-delivery-attempts>
          </address-setting>
          <address-setting match="own-dlq"><dead-letter-address>own</dead-letter-address>
            <auto-create-dead-letter-resources>true</auto-create-dead-letter-resources>
          </address-setting>
          <address-setting match="ring"><default-ring-size>20</default-ring-size></address-setting>
          <address-setting match="keeps"><default-non-destructive>true</default-non-destructive>
          </address-setting>
          <address-setting match="unused"><dead-letter-address>paged-dlq</dead-letter-address>
          </address-setting>
          <address-setting match="paged-dlq"><max-size-bytes>0</max-size-bytes>
          </address-setting>""",
        "addresses": f"""{anycast_queues(LINKED)}
          <address name="unused"><anycast><queue name="unused"/></anycast></address>
          <address name="paged-dlq"><anycast><queue name="paged-dlq"/></anycast></address>
          <address name="stops-paused"><anycast><queue name="stops-paused"/></anycast></address>
          <address name="paused"><anycast><queue name="paused"/></anycast></address>""",
    }


class Stage:
    def __init__(self, lab, release, speed=1, plugin=False, stories=STORIES):
        """At a `speed` of 30, a second stands for half a minute."""
        self._speed = speed
        self._ticks, self._number = [], 0
        self.broker = lab.new_broker(release)
        self.flavor = self.broker.flavor
        self.stories = [
            replace(story, alerts=set(), cause=None) if story.needs_plugin and not plugin else story
            for story in stories
            if self.flavor in story.flavors and (plugin or not story.only_with_plugin)
        ]
        settings = _classic if self.flavor == "classic" else _artemis
        self.peer = lab.new_broker(release).configure(name="peer", **PEERS[self.flavor]).launch()
        links = _links(self.flavor, self.peer.port)
        self.broker.configure(**settings(self.milliseconds, plugin), elements=links).start()
        self.peer.wait_until_active()
        if self.flavor == "artemis":
            self.broker.send("paged-dlq", 4, size=1000)
        else:
            self.broker.create_queues(["paused", "stops-paused"])

    def begin(self):
        ticks = [story.start(self, story.queue) for story in self.stories]
        self._ticks = [tick for tick in ticks if tick]

    def tick(self):
        """Half a minute has passed."""
        for tick in self._ticks:
            tick(self._number)
        self._number += 1

    def milliseconds(self, seconds):
        return max(round(1000 * seconds / self._speed), 1)

    def traffic(self, name, kind="queue", every_seconds=2, **options):
        pause = max(self.milliseconds(every_seconds), 50)
        producer = self.broker.producer(name, kind)
        producer.send(1_000_000, pause_ms=pause, background=True, **options)

    def listener(self, name, retries=None, work_seconds=0.05, anonymous=False, **options):
        policy = {} if retries is None else {"maximumRedeliveries": retries}
        if self._speed != 1:
            policy |= dict.fromkeys(
                ["initialRedeliveryDelay", "redeliveryDelay"], self.milliseconds(1)
            )
        query = "&".join(f"jms.redeliveryPolicy.{key}={value}" for key, value in policy.items())
        return self.broker.listener(
            name,
            client_options=f"?{query}" if query and self.flavor == "classic" else "",
            client_id=None if anonymous else f"app-{name}",
            work_ms=self.milliseconds(work_seconds),
            **options,
        )
