"""What to do next. Notifications, `check` and the status page all quote this."""

from amq_exporter.snapshot import Cause

BY_CAUSE = {
    Cause.NO_CONSUMER: "Start the consumer, or find in its log why it cannot connect.",
    Cause.ONE_STUCK: "Take a thread dump of that client, then restart it.",
    Cause.ALL_HUNG: "Take a thread dump of a consumer to see what it waits for, then restart them.",
    Cause.RETRYING: "Find the error in the consumer's log, and move the failing message aside.",
    Cause.HUNG_OR_RETRYING: "Read the consumer's log: errors mean retries, and silence a hang.",
    Cause.UNWANTED: "Compare the messages with the consumers' selectors and message groups.",
    Cause.TOO_SLOW: "Add consumers, or find what slows them down.",
    Cause.PAUSED: "Find out who paused the queue, and resume it.",
    Cause.IN_DOUBT: "Have the transaction manager recover, or end the transaction over JMX.",
    Cause.LINK: "Look at the other broker's disk, memory and log, and whether the link is paused.",
    Cause.STRANDED: "Its consumers are on another broker. Connect one here, or redistribute.",
}
# For an alert that names no cause.
BY_ALERT = {
    "ActiveMQAddressFull": (
        "Restore its consumers, or raise its max-size-bytes, max-size-messages or page limit."
    ),
    "ActiveMQBacklogWithoutConsumers": (
        "Start the consumer, or remove the queue if it is no longer used."
    ),
    "ActiveMQConsumerStuck": (
        "Take a thread dump of that client, then restart it; its messages go to the others."
    ),
    "ActiveMQConsumersStalled": (
        "Read the consumer's log: repeated errors mean retries, and silence means a hang."
    ),
    "ActiveMQConsumersStarved": (
        "Free message memory, or give the largest destinations limits of their own."
    ),
    "ActiveMQDLQGrowing": "Fix the source's consumer, then replay the messages.",
    "ActiveMQDLQNotEmpty": (
        "Fix the source's consumer, then replay the messages. Inspect them before any purge."
    ),
    "ActiveMQDeadLetterRatioHigh": (
        "Find the error in the consumer's log. If every message fails, pause the queue."
    ),
    "ActiveMQDurableSubscriptionAbandoned": (
        "Start the subscriber, or remove the subscription if it is no longer used."
    ),
    "ActiveMQFailedMessagesDropped": (
        "Bind a queue to the dead-letter address, then fix the consumer."
    ),
    "ActiveMQMessagesDiscarded": "Speed up or disconnect the slow subscriber, or make it durable.",
    "ActiveMQMessagesExpiring": (
        "Restore the consumers. If this is by design, raise the queue's expired_per_second."
    ),
    "ActiveMQMessagesLost": (
        "Have them sent again. Then send synchronously, free the temp store, or set "
        "processNonPersistent, as the reason suggests."
    ),
    "ActiveMQMessagesTooOld": (
        "Look at the consumers. If this wait is normal here, raise the queue's max_age_seconds."
    ),
    "ActiveMQMessagesUnrouted": (
        "Create the queue, or correct the producer's address or routing type."
    ),
    "ActiveMQPrefetchChurn": "Keep the consumer open between messages, or lower its prefetch.",
    "ActiveMQProbableSilentLoss": "Free the temp store, and have the producers send synchronously.",
    "ActiveMQProducersBlocked": "Free the memory or store that is full by restoring consumption.",
    "ActiveMQRedeliveryDivergence": (
        "Find the error in the consumer's log. Give the retries a limit and a growing delay."
    ),
    "ActiveMQSpillOnset": (
        "Restore or add consumers, and slow the producers. A restart loses the non-persistent "
        "messages."
    ),
    "ActiveMQSpilledMessagesLost": (
        "Have the producers send them again, restore the consumers and raise tempUsage."
    ),
    "ActiveMQTooFewConsumers": "Find out why the consumers left, and start them again.",
    "ActiveMQTrafficLow": "See that the producers run, can connect, and send to this destination.",
}
