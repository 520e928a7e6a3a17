"""Artemis from a generated broker.xml: embedded, or in the stock distribution with its console."""

import os
import shutil
import subprocess

from tests.lab.broker import PASSWORD, USER, Broker
from tests.lab.jars import QUICK_START, jars, plugin_jar

TEMPLATE = """<configuration xmlns="urn:activemq">
  <core xmlns="urn:activemq:core">
    <name>{name}</name>
    <security-enabled>false</security-enabled>
    <journal-type>NIO</journal-type>
    <journal-datasync>false</journal-datasync>
    <journal-file-size>1M</journal-file-size>
    <journal-directory>{store}/journal</journal-directory>
    <bindings-directory>{store}/bindings</bindings-directory>
    <paging-directory>{store}/paging</paging-directory>
    <large-messages-directory>{store}/large-messages</large-messages-directory>
    <max-disk-usage>{max_disk_usage}</max-disk-usage>
    {scans}
    <global-max-size>{memory}</global-max-size>
    <acceptors><acceptor name="artemis">tcp://127.0.0.1:{port}</acceptor>{acceptors}</acceptors>
    {elements}
    {plugins}
    <address-settings>
      <address-setting match="#">
        <dead-letter-address>DLQ</dead-letter-address>
        <expiry-address>ExpiryQueue</expiry-address>
        <page-size-bytes>1M</page-size-bytes>
        <auto-delete-queues>false</auto-delete-queues>
        <auto-delete-addresses>false</auto-delete-addresses>
      </address-setting>
      {address_settings}
    </address-settings>
    <addresses>
      <address name="DLQ"><anycast><queue name="DLQ"/></anycast></address>
      <address name="ExpiryQueue"><anycast><queue name="ExpiryQueue"/></anycast></address>
      {addresses}
    </addresses>
  </core>
</configuration>
"""
WITH_COUNTERS = """<broker-plugins>
      <broker-plugin class-name="amqexporter.ArtemisCountersPlugin"/>
    </broker-plugins>"""
QUICK_SCANS = """<disk-scan-period>200</disk-scan-period>
    <message-expiry-scan-period>200</message-expiry-scan-period>"""
_OPTIONAL = "elements plugins address_settings addresses acceptors"


def anycast_queues(names):
    """For `addresses`."""
    return "".join(
        f'<address name="{name}"><anycast><queue name="{name}"/></anycast></address>'
        for name in names
    )


class Artemis(Broker):
    flavor = "artemis"
    jolokia_path = "/jolokia"
    dlq = "DLQ"
    delivery_attempts = 10
    with_counters = WITH_COUNTERS

    def configure(self, *, name="lab", **xml):
        """Keywords fill TEMPLATE."""
        self.name = name
        self.mbean = f'org.apache.activemq.artemis:broker="{name}"'
        self.data = self.folder / "data"
        values = {
            "memory": "16M",
            # Off, or the state of this disk would decide what fires.
            "max_disk_usage": -1,
            "store": self.data,
            "scans": QUICK_SCANS,
            **dict.fromkeys(_OPTIONAL.split(), ""),
            **xml,
        }
        self._jars = [plugin_jar(self.flavor)] if values["plugins"] else []
        self.config_file = self.folder / "broker.xml"
        self.config_file.write_text(TEMPLATE.format(name=name, port=self.port, **values))
        return self

    def _command(self):
        return self._launcher([self.config_file], early_agent=True, jars=self._jars)

    def _active(self):
        if self.read(self.mbean, "Active"):
            return True
        return False if self.read(self.mbean, "Backup") else None

    def _client_url(self, sync=True, prefetch=1000):
        blocking = str(sync).lower()
        return (
            f"tcp://127.0.0.1:{self.port}?consumerWindowSize={0 if prefetch <= 1 else 1 << 20}"
            f"&blockOnNonDurableSend={blocking}&blockOnDurableSend={blocking}"
            "&minLargeMessageSize=500000&useTopologyForLoadBalancing=false&reconnectAttempts=0"
        )

    def queue_mbean(self, name):
        return (
            f'{self.mbean},component=addresses,address="{name}",'
            f'subcomponent=queues,routing-type="anycast",queue="{name}"'
        )

    def send_to_address(self, name):
        """JMS clients do not send to an address that has no queue."""
        operation = "sendMessage(java.util.Map,int,java.lang.String,boolean,{0},{0})"
        mbean = f'{self.mbean},component=addresses,address="{name}"'
        self.execute(mbean, operation.format("java.lang.String"), {}, 3, "BODY", True, "", "")

    def purge(self, name):
        self.execute(self.queue_mbean(name), "removeAllMessages()")

    def reset_statistics(self, name):
        for counter in ("Added", "Acknowledged", "Expired", "Killed"):
            self.execute(self.queue_mbean(name), f"resetMessages{counter}")


class StockArtemis(Artemis):
    """Made by `artemis create`, so the console, its login and its policy are the stock ones."""

    jolokia_path = "/console/jolokia"

    def configure(self, **xml):
        super().configure(**xml)
        self._home = next(jars(self.release).glob("apache-artemis-*"))
        self.instance = self.folder / "instance"
        self.variables = {}
        # Before the instance is made, as a mount into the official image would be.
        for jar in self._jars:
            (self.instance / "lib").mkdir(parents=True)
            shutil.copy(jar, self.instance / "lib")
        options = (
            f"--silent --user {USER} --password {PASSWORD} --require-login --nio --no-autotune"
            f" --host 127.0.0.1 --http-host localhost --http-port {self.http_port}"
        )
        create = [self._home / "bin/artemis", "create", self.instance, *options.split()]
        quick = os.environ | {"JAVA_ARGS": " ".join(QUICK_START)}
        subprocess.run(create, check=True, capture_output=True, env=quick)
        installed = self.instance / "etc/broker.xml"
        self.stock_config_file = installed.rename(self.folder / "stock-broker.xml")
        installed.symlink_to(self.config_file)
        return self

    def client_jars(self):
        return list(self._home.glob("lib/client/artemis-jms-client-all-*.jar"))

    def _command(self):
        # The script execs java, so the process id is the broker's.
        options = f"{QUICK_START[0]} {self.variables.get('JAVA_ARGS_APPEND', '')}"
        variables = self.variables | {"JAVA_ARGS_APPEND": options}
        settings = (f"{name}={value}" for name, value in variables.items())
        return ["env", *settings, self.instance / "bin/artemis", "run"]
