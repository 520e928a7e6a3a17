"""Each flavour's MBeans. Methods give a bean's attributes, for the test to change."""

import json
import time

from tests.fake.agent import Agent

MB = 1 << 20


def _zeros(names):
    return dict.fromkeys(names.split(), 0)


class _Broker(Agent):
    def __init__(self):
        super().__init__()
        usage = {"used": 50 * MB, "max": 1024 * MB}
        pool = {"Type": "HEAP", "Usage": usage, "CollectionUsage": dict(usage)}
        self.heap = self.add("java.lang:type=MemoryPool,name=Tenured Gen", pool)
        self.add("java.lang:type=Threading", {"ThreadCount": 30})
        self.operations["findDeadlockedThreads"] = lambda _: None
        self.started_at = time.monotonic() - 1000

    def fill_heap(self, ratio, size=256 * MB):
        usage = {"used": int(ratio * size), "max": size}
        self.heap.update(Usage=usage, CollectionUsage=usage)

    def answer(self, payload):
        self.bean["UptimeMillis"] = int((time.monotonic() - self.started_at) * 1000)
        return super().answer(payload)


class FakeClassic(_Broker):
    flavor = "classic"
    mbean = "org.apache.activemq:type=Broker,brokerName=lab"

    def __init__(self):
        super().__init__()
        self.bean = self.add(
            self.mbean,
            _zeros("CurrentConnectionsCount TotalConnectionsCount JobSchedulerStoreLimit")
            | _zeros("MemoryPercentUsage StorePercentUsage TempPercentUsage")
            | {"MemoryLimit": 64 * MB, "StoreLimit": 1024 * MB, "TempLimit": 1024 * MB}
            | {"BrokerVersion": "6.3.3", "Slave": False, "TransportConnectors": {}}
            | {"Persistent": True, "StatisticsEnabled": True},
        )
        timers = {timer: {"count": 0, "totalTime": 0} for timer in ("readTime", "writeTime")}
        self.store = self.add(
            f"{self.mbean},service=PersistenceAdapter,instanceName=KahaDBPersistenceAdapter",
            {"Size": 0, "Data": "[1]", "Statistics": json.dumps(timers), "Transactions": "[]"},
        )
        self.advisory = self.topic("ActiveMQ.Advisory.MasterBroker")

    def _destination(self, kind, name):
        return f"{self.mbean},destinationType={kind},destinationName={name}"

    def topic(self, name, kind="Topic", **values):
        plain = _zeros(
            "QueueSize InFlightCount ConsumerCount ProducerCount EnqueueCount DispatchCount "
            "DequeueCount ExpiredCount ForwardCount MemoryUsageByteCount StoreMessageSize "
            "TotalBlockedTime MinMessageSize AverageMessageSize MaxMessageSize "
            "AverageEnqueueTime MaxEnqueueTime"
        )
        plain |= {"Name": name, "MemoryLimit": 64 * MB, "ProducerFlowControl": True}
        return self.add(self._destination(kind, name), plain | values)

    def queue(self, name, messages=0, **values):
        off = dict.fromkeys(["DLQ", "Paused", "CursorFull", "PrioritizedMessages"], False)
        held = {"QueueSize": messages, "EnqueueCount": messages, "CacheEnabled": True}
        return self.topic(name, "Queue", **(off | held | values))

    def _client(self, kind, name, keys, values):
        mbean = f"{self._destination(kind, name)},{keys}"
        return self.add(mbean, {"DestinationName": name} | values)

    def consumer(self, name, kind="Queue", client="c1", consumer_id="ID_1", **values):
        plain = _zeros("DispatchedQueueSize PendingQueueSize DequeueCounter") | {
            "PrefetchSize": 1000
        }
        plain |= {"SlowConsumer": False, "Network": False, "Selector": None, "ClientId": client}
        if kind == "Topic" and "SubscriptionName" not in values:
            plain["DiscardedCount"] = 0
        keys = f"endpoint=Consumer,clientId={client},consumerId={consumer_id}"
        return self._client(kind, name, keys, plain | values)

    def durable(self, topic, client, name, **values):
        values = {"SubscriptionName": name, "Active": True} | values
        return self.consumer(topic, "Topic", client, f"Durable({client}_{name})", **values)

    def producer(self, name, client="c1", **values):
        keys = f"endpoint=Producer,clientId={client},producerId=ID_1"
        plain = {"ProducerBlocked": False, "DestinationQueue": True}
        return self._client("Queue", name, keys, plain | values)

    def connector(self, name, connections):
        self.bean["TransportConnectors"][name] = "tcp://127.0.0.1:61616"
        self.add(f"{self.mbean},connector=clientConnectors,connectorName={name}", {})
        self.operations["connectionCount"] = lambda _: connections

    def connection(self, client, **values):
        keys = "connector=clientConnectors,connectorName=openwire,connectionViewType=clientId"
        plain = {"ActiveTransactionCount": 0, "OldestActiveTransactionDuration": None}
        plain["RemoteAddress"] = "tcp://192.0.2.7:50000"
        return self.add(f"{self.mbean},{keys},connectionName={client}", plain | values)


class FakeArtemis(_Broker):
    flavor = "artemis"
    mbean = 'org.apache.activemq.artemis:broker="lab"'

    def __init__(self):
        super().__init__()
        self.bean = self.add(
            self.mbean,
            _zeros("ConnectionCount TotalConnectionCount AddressMemoryUsage")
            | {"Started": True, "Active": True, "PersistenceEnabled": True}
            | {"Version": "2.57.0", "HAPolicy": "Primary Only", "GlobalMaxSize": 64 * MB},
        )
        self.address_settings = {}
        self.operations["getAddressSettingsAsJSON"] = lambda *_: json.dumps(self.address_settings)
        self._consumers = []
        self.operations["listConsumers"] = lambda _, __, page, size: json.dumps(
            {
                "data": self._consumers[(page - 1) * size : page * size],
                "count": len(self._consumers),
            }
        )
        self.prepared = []
        self.operations["listPreparedTransactions"] = lambda _: self.prepared
        self.queue("DLQ")

    def consumer(self, queue, client="c1", **values):
        """Its row in the broker's list."""
        counts = "messagesInTransit messagesDelivered messagesAcknowledged"
        row = dict.fromkeys([*counts.split(), "messagesAcknowledgedAwaitingCommit"], "0")
        row |= {"id": str(len(self._consumers)), "session": "s", "queue": queue, "filter": ""}
        row |= {"clientID": client, "remoteAddress": "192.0.2.7:50000"}
        self._consumers.append(row | values)
        return self._consumers[-1]

    def _address(self, name):
        return f'{self.mbean},component=addresses,address="{name}"'

    def address(self, name, routing="anycast", **values):
        plain = _zeros(
            "AddressSize AddressLimitPercent NumberOfPages NumberOfBytesPerPage "
            "RoutedMessageCount UnRoutedMessageCount"
        )
        plain |= {"RoutingTypes": [routing.upper()], "Paging": False, "Temporary": False}
        return self.add(self._address(name), plain | values)

    def queue(self, name, messages=0, address=None, routing="anycast", **values):
        address = address or name
        self.address(address, routing)
        plain = _zeros(
            "DeliveringCount ScheduledCount ConsumerCount MessagesAcknowledged MessagesExpired "
            "MessagesKilled AcknowledgeAttempts PersistentSize"
        )
        plain |= {"ID": len(self.beans), "MessageCount": messages, "MessagesAdded": messages}
        plain |= dict.fromkeys(["Temporary", "InternalQueue", "Paused", "LastValue"], False)
        plain |= {"RingSize": -1, "LastValueKey": None}
        plain |= {"DeadLetterAddress": "DLQ", "ExpiryAddress": "ExpiryQueue"}
        keys = f'subcomponent=queues,routing-type="{routing}",queue="{name}"'
        return self.add(f"{self._address(address)},{keys}", plain | values)
