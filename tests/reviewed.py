"""What a default scrape may ask of a broker.

Each entry was read in the source of Classic 5.17.2 and 6.3.1, or Artemis 2.19.1 and 2.40.0. None
loads, converts, pages in or expires a queue's message. ScheduledMessageCount copies the scheduler's
jobs from disk, and has a budget. Read the source before you add one, and say in
docs/broker-calls.md what it costs.
"""

OPERATIONS = {
    *("connectionCount", "cursorSize", "getAddressSettingsAsJSON", "listConsumers"),
    *("listConnections", "listNetworkTopology", "listPreparedTransactions"),
    *("findDeadlockedThreads", "listRemoteAddresses()"),
}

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
