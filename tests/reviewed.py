"""What a default scrape may ask of a broker.

Each entry was read in the source of Classic 5.17.2 and 6.3.1, or Artemis 2.19.1 and 2.40.0. None
loads, converts, pages in or expires a queue's message. ScheduledMessageCount copies the scheduler's
jobs from disk, and has a budget. Read the source before you add one, and note its cost here.
`make generate` copies these lists into docs/broker-calls.md.
"""

# For each operation in the source: the broker, the caller, and what the broker does.
CALLS = {
    "connectionCount": (
        "Classic",
        "the collector `connections`, for each connector",
        "Takes the size of a list.",
    ),
    "cursorSize": (
        "Classic",
        "the collector `cursors`, for up to `inspect_queues` spilling queues",
        "Returns a count that the cursor keeps, under the cursor's lock.",
    ),
    "getAddressSettingsAsJSON": (
        "Artemis",
        "the collector `policies`, for up to 100 addresses that hold messages: once in "
        "`settings_max_age`, and at each scrape while one is full; `check`, for up to 500",
        "Looks the address's settings up in memory.",
    ),
    "listConsumers": (
        "Artemis",
        "the collector `consumers`, while a queue that has consumers holds messages or has "
        "`min_consumers`; `top NAME`",
        "Copies and sorts the list of consumers, and reads the counters of up to 2,000 a page. "
        "The broker throws if one closes meanwhile, so a page is tried up to five times.",
    ),
    "listProducers": (
        "Artemis",
        "`top NAME` only",
        "Copies, filters and sorts every session's producers, and reads the counters of up to 500.",
    ),
    "listPreparedTransactions": (
        "Artemis",
        "the collector `xa`",
        "Copies and sorts the ids of prepared transactions.",
    ),
    "listConnections": (
        "Artemis",
        "the collector `connections`, for each acceptor that has `connectionsAllowed`",
        "Copies, filters and sorts the list of connections, and goes through all sessions for the"
        " one row that it returns.",
    ),
    "listNetworkTopology": (
        "Artemis",
        "the collector `network`, for a cluster connection that has peers and shows no forwarding"
        " queue",
        "Lists the nodes that it knows.",
    ),
    "listRemoteAddresses": (
        "Artemis",
        "the collector `connections`, from 50 to 20,000 connections, once their number has "
        "changed by a tenth",
        "Copies each connection's address.",
    ),
    "findDeadlockedThreads": (
        "both",
        "the collector `deadlocks`, every 90 s; once in `settings_max_age` while it is refused",
        "Pauses the JVM for a moment, and takes none of the broker's locks.",
    ),
    "browse": (
        "both",
        "`check --browse` only",
        "Reads the first 400 dead letters on Classic, or 100 on Artemis. Jolokia returns single "
        "fields, so no body is sent.",
    ),
}
_ONLY_FOR_COMMANDS = {"browse", "listProducers"}
# Jolokia needs the signature of an operation that is overloaded.
OPERATIONS = CALLS.keys() - _ONLY_FOR_COMMANDS - {"listRemoteAddresses"} | {"listRemoteAddresses()"}

_JVM = """
    Type Usage CollectionUsage CollectionCount CollectionTime ThreadCount OpenFileDescriptorCount
    MaxFileDescriptorCount ProcessCpuTime CurrentThreadAllocatedBytes TotalThreadAllocatedBytes
    DeadlockedThreads
"""
_CLASSIC = """
    BrokerVersion Slave UptimeMillis Persistent StatisticsEnabled CurrentConnectionsCount
    TotalConnectionsCount TotalQueuesCount TransportConnectors MemoryPercentUsage MemoryLimit
    StorePercentUsage StoreLimit TempPercentUsage TempLimit JobSchedulerStorePercentUsage
    JobSchedulerStoreLimit JMSJobScheduler TotalMaxUncommittedExceededCount TotalTopicsCount
    TotalManagedTopicsCount TotalEnqueueCount

    Name QueueSize InFlightCount ConsumerCount ProducerCount EnqueueCount DispatchCount DequeueCount
    ExpiredCount ForwardCount MemoryUsageByteCount StoreMessageSize ProducerFlowControl
    TotalBlockedTime MinMessageSize AverageMessageSize MaxMessageSize DLQ Paused CacheEnabled
    CursorFull PrioritizedMessages DuplicateFromStoreCount AverageEnqueueTime MaxEnqueueTime

    DestinationName DestinationQueue ClientId SubscriptionName Active PrefetchSize Selector Network
    DispatchedQueueSize PendingQueueSize SlowConsumer DiscardedCount ProducerBlocked
    OldestActiveTransactionDuration ActiveTransactionCount RemoteAddress

    Size Data Statistics RemoteBrokerName DequeueCounter ReceivedCounter LocalExceptionCount
    RemoteExceptionCount MaxConnectionExceededCount Transactions NextScheduleTime
    ScheduledMessageCount Started AutoStart

    Topics TemporaryQueues TemporaryTopics DurableTopicSubscribers InactiveDurableTopicSubscribers
    QueueProducers TopicProducers TemporaryQueueProducers TemporaryTopicProducers
    DynamicDestinationProducers

    Destinations Errors Queues
"""
_ARTEMIS = """
    Started Active Version HAPolicy UptimeMillis PersistenceEnabled ConnectionCount
    TotalConnectionCount AddressMemoryUsage GlobalMaxSize DiskStoreUsage MaxDiskUsage QueueCount

    ID MessageCount DeliveringCount ScheduledCount ConsumerCount MessagesAdded MessagesAcknowledged
    MessagesExpired MessagesKilled AcknowledgeAttempts PersistentSize Temporary InternalQueue
    DeadLetterAddress ExpiryAddress Paused RingSize LastValue LastValueKey

    RoutingTypes AddressSize AddressLimitPercent Paging NumberOfPages NumberOfBytesPerPage
    RoutedMessageCount UnRoutedMessageCount Connected QueueName ReplicaSync Nodes Parameters
    PreparedTransactionMessageCount BlockedViaManagement BindingNames QueueNames RemoteQueueNames
    Filter

    Destinations Errors Queues Addresses
"""
# Only with --compat.jmx-exporter. Read in the source of Classic 6.3.
COMPAT = """
    TotalDequeueCount TotalMessageCount TotalConsumerCount TotalProducerCount
    TotalManagedQueuesCount TotalTemporaryQueuesCount TotalTemporaryTopicsCount
    TempUsageLimit TempUsagePercentUsage
    MinEnqueueTime BlockedSends AverageBlockedTime CursorMemoryUsage CursorPercentUsage
"""
ATTRIBUTES = {"classic": {*(_JVM + _CLASSIC).split()}, "artemis": {*(_JVM + _ARTEMIS).split()}}
# The attributes that cost more than a counter: the broker, what they are read for, and the cost.
COSTLY_ATTRIBUTES = [
    (
        "CacheEnabled",
        "Classic",
        "each queue that is read in full, and with the plugin every queue",
        "Takes the cursor's lock. On an empty cursor it can switch the cache back on, as the next"
        " send would.",
    ),
    (
        "PendingQueueSize",
        "Classic",
        "each consumer",
        "Takes the subscription's lock, for a count.",
    ),
    (
        "ProducerBlocked",
        "Classic",
        "each producer",
        "Goes through all connections, so the cost is producers times connections. "
        "`--no-collector.producers` avoids it.",
    ),
    (
        "OldestActiveTransactionDuration ActiveTransactionCount",
        "Classic",
        "each connection, while a consumer makes no progress",
        "Goes through the connection's open transactions.",
    ),
    (
        "Transactions",
        "Classic",
        "each KahaDB store; less often while it has over 10,000 operations",
        "Goes through open and prepared transactions, and holds up transacted work meanwhile.",
    ),
    (
        "Topics TemporaryQueues DurableTopicSubscribers QueueProducers",
        "Classic",
        "the broker, if it has 1,000 queues or more and few MBeans of that kind",
        "Copies those MBeans' names, without a lock.",
    ),
    (
        "NextScheduleTime",
        "Classic",
        "the scheduler",
        "Reads the first entry of its index, under its read lock.",
    ),
    (
        "ScheduledMessageCount",
        "Classic",
        "the scheduler, while it is known to be small",
        "Copies every scheduled message from disk into the heap.",
    ),
    (
        "TempUsagePercentUsage CursorPercentUsage",
        "Classic",
        "each exported destination, with `--compat.jmx-exporter`",
        "Takes that usage's lock, for a number that it keeps.",
    ),
    (
        "Destinations",
        "both",
        "the plugin; without one it is tried every 5 minutes",
        "Goes through all queues, and takes none of their locks.",
    ),
    (
        "Queues",
        "both",
        "the plugin",
        "Calls the getters that a full read of every queue would, and builds about 100 bytes of "
        "text for each.",
    ),
    (
        "Addresses",
        "Artemis",
        "the plugin",
        "Does the same for every address. Neither table adds to the audit log.",
    ),
    (
        "PreparedTransactionMessageCount",
        "Artemis",
        "up to `inspect_queues` queues, while a transaction stays prepared",
        "Goes through the messages of all prepared transactions.",
    ),
    (
        "QueueCount",
        "Artemis",
        "the broker, before and after its queues",
        "Copies the list of all managed objects.",
    ),
    (
        "DeadLetterAddress ExpiryAddress",
        "Artemis",
        "each queue that is read in full",
        "Looks the address's settings up in a cache, on older releases such as 2.18.",
    ),
    (
        "BindingNames QueueNames RemoteQueueNames",
        "Artemis",
        "up to `inspect_queues` addresses whose messages reach no queue, each once in 5 minutes",
        "Copies the names of that address's bindings, without a lock.",
    ),
    (
        "Nodes",
        "Artemis",
        "each cluster connection",
        "Goes through its bridges, under the lock that a change of topology takes.",
    ),
    (
        "Paused",
        "Artemis",
        "queues that have consumers and are not moving",
        "Waits for the queue's lock.",
    ),
    (
        "AddressSize NumberOfPages",
        "Artemis",
        "each address that is read in full",
        "Looks up the address's paging store, and creates that object if there is none yet.",
    ),
]


def unreviewed(requests, flavor):
    """The parts of these Jolokia requests that are on no list."""
    found = set()
    for request in requests:
        if request["type"] == "exec":
            found |= {request["operation"]} - OPERATIONS
        elif request["type"] == "read":
            found |= set(request.get("attribute") or ["every attribute"]) - ATTRIBUTES[flavor]
        elif request["type"] != "search":
            found.add(request["type"])
    return found
