"""ActiveMQ Classic, started from a generated activemq.xml."""

from tests.lab.broker import Broker
from tests.lab.jars import plugin_jar

# The sweep pages 400 messages back in every 30 s, which frees temp space in the middle of a test.
NO_SWEEP = '<policyEntry queue=">" expireMessagesPeriod="0"/>'
COUNTERS = (
    '<bean xmlns="http://www.springframework.org/schema/beans" class="amqexporter.CountersPlugin"/>'
)
WITH_COUNTERS = f"<plugins>{COUNTERS}</plugins>"
TEMPLATE = """<beans xmlns="http://www.springframework.org/schema/beans"
  xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
  xsi:schemaLocation="http://www.springframework.org/schema/beans
    http://www.springframework.org/schema/beans/spring-beans.xsd
    http://activemq.apache.org/schema/core http://activemq.apache.org/schema/core/activemq-core.xsd">
  <broker xmlns="http://activemq.apache.org/schema/core" brokerName="{name}"
      dataDirectory="{data}" useShutdownHook="true" start="false" {attributes}>
    <destinationPolicy><policyMap><policyEntries>
      {policies}
    </policyEntries></policyMap></destinationPolicy>
    <managementContext><managementContext createConnector="false" {management}/></managementContext>
    {elements}
    <persistenceAdapter>{adapter}</persistenceAdapter>
    {plugins}
    <systemUsage><systemUsage {usage_attributes}>
      <memoryUsage><memoryUsage limit="{memory}"/></memoryUsage>
      <storeUsage><storeUsage limit="{store_limit}"/></storeUsage>
      <tempUsage><tempUsage limit="{temp}"/></tempUsage>{usages}
    </systemUsage></systemUsage>
    <transportConnectors>
      <transportConnector name="openwire" uri="tcp://127.0.0.1:{port}"/>{connectors}
    </transportConnectors>
  </broker>
</beans>
"""
KAHADB = """<kahaDB directory="{store}" journalDiskSyncStrategy="never" preallocationScope="none">
      <locker><shared-file-locker lockAcquireSleepInterval="200"/></locker></kahaDB>"""
# With no data source given, Classic starts an embedded Derby in its data directory.
JDBC = '<jdbcPersistenceAdapter useLock="false"/>'
_OPTIONAL = "attributes policies elements plugins usage_attributes usages management connectors"


class Classic(Broker):
    flavor = "classic"
    jolokia_path = "/api/jolokia"
    dlq = "ActiveMQ.DLQ"
    delivery_attempts = 7
    with_counters = WITH_COUNTERS

    def configure(self, *, name="lab", early_agent=False, guest=None, **xml):
        """Keywords fill TEMPLATE. `guest` names a second broker in the same JVM."""
        self.name = name
        self.mbean = f"org.apache.activemq:type=Broker,brokerName={name}"
        self.data = self.folder / "data"
        self._early_agent = early_agent
        self._jars = [plugin_jar(self.flavor)] if COUNTERS in xml.get("plugins", "") else []
        self._files = [self._write(name, self.data, self.port, **xml)]
        self.config_file = self._files[0]
        if guest:
            self._files.append(self._write(guest, self.folder / guest, 0))
        return self

    def _write(self, name, data, port, **xml):
        values = {
            "memory": "32 mb",
            "store_limit": "100 gb",
            "temp": "50 gb",
            "store": data / "kahadb",
            **dict.fromkeys(_OPTIONAL.split(), ""),
            **xml,
        }
        values["adapter"] = values.get("adapter", KAHADB).format(store=values["store"])
        file = self.folder / f"{name}.xml"
        file.write_text(TEMPLATE.format(name=name, data=data, port=port, **values))
        return file

    def _command(self):
        return self._launcher(self._files, self._early_agent, self._jars)

    def _active(self):
        if self.read(self.mbean, "Slave"):
            return False
        return True if self.read(self.mbean, "TransportConnectors") else None

    def _client_url(self, sync=True, prefetch=1000, retries=6):
        options = {
            "alwaysSyncSend": str(sync).lower(),
            "closeTimeout": 2000,
            "prefetchPolicy.all": prefetch,
            "redeliveryPolicy.maximumRedeliveries": retries,
            "redeliveryPolicy.initialRedeliveryDelay": 0,
            "redeliveryPolicy.redeliveryDelay": 0,
        }
        query = "&".join(f"jms.{key}={value}" for key, value in options.items())
        return f"tcp://127.0.0.1:{self.port}?{query}"

    def queue_mbean(self, name, kind="Queue"):
        return f"{self.mbean},destinationType={kind},destinationName={name}"

    def create_queues(self, names):
        add = {"type": "exec", "mbean": self.mbean, "operation": "addQueue"}
        requests = [{**add, "arguments": [name]} for name in names]
        for first in range(0, len(requests), 1000):
            self.post(requests[first : first + 1000])

    def purge(self, name):
        self.execute(self.queue_mbean(name), "purge()")

    def reset_statistics(self, name):
        self.execute(self.queue_mbean(name), "resetStatistics")
