"""Every kind of finding: its id, severity, title and usual fix."""

from collections.abc import Iterable
from typing import NamedTuple

from amq_exporter.snapshot import Finding, Severity
from amq_exporter.symptoms.steps import BY_ALERT

SEVERITIES: tuple[Severity, ...] = ("critical", "warning", "info")


class Kind(NamedTuple):
    severity: Severity
    title: str
    fix: str


CONFIGURATION = {
    "memory_unbounded": Kind(
        "critical",
        "Nothing limits message memory",
        'Set producerFlowControl="true", or let the messages overflow to disk.',
    ),
    "temp_below_journal_file": Kind(
        "warning",
        "tempUsage is smaller than one journal file",
        "Raise tempUsage to several journal files, and restart the broker.",
    ),
    "temp_below_memory": Kind(
        "warning",
        "tempUsage is smaller than memoryUsage",
        "Raise tempUsage above memoryUsage, and restart the broker.",
    ),
    "limit_lowered": Kind(
        "warning",
        "The broker runs with a lower limit than the file's",
        "Set a limit that the disk or heap can hold, or add room; then restart the broker.",
    ),
    "limit_exceeds_disk": Kind(
        "warning",
        "The disk fills before the limit is reached",
        "Lower the limits until together they fit the disk, or add space.",
    ),
    "flow_control_off": Kind(
        "warning",
        "Flow control is off, yet a full store stops producers",
        'Remove producerFlowControl="false". For an error instead of a wait, set '
        "sendFailIfNoSpace and send synchronously.",
    ),
    "full_fails_or_loses": Kind(
        "warning",
        "When space runs out, sends fail or are lost",
        "Make every producer send synchronously (Classic: jms.alwaysSyncSend=true; Artemis: "
        "blockOnNonDurableSend=true), or let the broker block them instead.",
    ),
    "send_fail_ignored": Kind(
        "warning",
        "An entry's sendFailIfNoSpace is ignored",
        "Set it on <systemUsage>, or use the default cursor.",
    ),
    "full_drops": Kind(
        "warning",
        "When space runs out, messages are lost",
        "Use PAGE or BLOCK, or FAIL with synchronous senders, unless these messages may be lost.",
    ),
    "failures_discarded": Kind(
        "warning",
        "Failed messages are thrown away",
        "Send them to a dead-letter queue, with an expiration if it must not grow.",
    ),
    "messages_thrown_away": Kind(
        "warning",
        "A setting throws messages away, and nobody is told",
        "Remove the setting, unless these messages may be lost.",
    ),
    "no_dead_letter_queue": Kind(
        "warning",
        "Failed messages have no queue to go to",
        "Set dead-letter-address, and declare a queue on that address or set "
        "auto-create-dead-letter-resources.",
    ),
    "unlimited_delivery": Kind(
        "warning",
        "A poison message is redelivered for ever",
        "Limit the attempts, and give the messages a dead-letter queue. Artemis: "
        "max-delivery-attempts and dead-letter-address. Classic: maximumRedeliveries.",
    ),
    "policy_duplicated": Kind(
        "warning",
        "Two entries have the same pattern, and only one applies",
        "Merge them into one.",
    ),
    "policy_not_inherited": Kind(
        "warning",
        "A policy entry does not inherit from a wider one",
        "Classic applies only the closest entry. Repeat the settings in it, or state the values "
        "that you want.",
    ),
    "advisories_off": Kind(
        "warning",
        "Advisories are off",
        'Remove advisorySupport="false" from <broker>.',
    ),
    "statistics_off": Kind(
        "warning",
        "Statistics are off",
        'Remove enableStatistics="false" from <broker>.',
    ),
    "jmx_off": Kind(
        "warning",
        "JMX is off",
        "Set useJmx (Classic) or jmx-management-enabled (Artemis) to true.",
    ),
    "value_invalid": Kind(
        "warning",
        "A value cannot be understood",
        "Correct it as the evidence says. Sizes are whole numbers with kb, mb or gb.",
    ),
    "config_unreadable": Kind(
        "warning",
        "The broker's configuration file cannot be audited",
        "Point broker_config_file at a readable copy of this broker's activemq.xml or broker.xml.",
    ),
    "full_blocks": Kind(
        "info",
        "When space runs out, producers block",
        "Alert on usage, and give producers a send timeout if they must not hang.",
    ),
    "full_pages": Kind(
        "info",
        "When memory runs out, messages go to disk",
        "Alert on paging and on the disk, and keep max-disk-usage set.",
    ),
    "pending_limit_discards": Kind(
        "info",
        "Slow subscribers lose messages",
        "Use durable subscriptions or virtual topics for messages that must arrive.",
    ),
    "discards_by_design": Kind(
        "info",
        "A setting drops messages that it takes to be out of date",
        "Keep messages that must arrive out of its reach.",
    ),
    "lost_at_a_restart": Kind(
        "info",
        "A restart or a power cut loses messages",
        "Remove the setting, unless these messages may be lost.",
    ),
    "flush_discards": Kind(
        "info",
        "A temp store that fills during a flush loses messages",
        "Keep the temp store's free space above memoryUsage, and make messages that matter "
        "persistent.",
    ),
    "non_persistent_failures_vanish": Kind(
        "info",
        "Failed non-persistent messages vanish",
        'Set processNonPersistent="true" on the entry\'s dead-letter strategy.',
    ),
    "shared_dlq": Kind(
        "info",
        "Queues share one dead-letter queue",
        "Use individualDeadLetterStrategy (Classic) or auto-create-dead-letter-resources "
        "(Artemis), so that each owner can replay or purge alone.",
    ),
    "dlq_never_expires": Kind(
        "info",
        "Dead letters never expire",
        "Empty the DLQs as a routine, or set expiration on the strategy and give the DLQs an "
        'entry of their own with processExpired="false".',
    ),
    "value_unknown": Kind(
        "info",
        "A value is not known, so what depends on it was not judged",
        "Audit a copy with the values filled in. For limits, --broker.url reads the real ones.",
    ),
}

STATE = {
    "several_active": Kind(
        "critical",
        "A failover group has more than one active broker",
        "Stop all but one, then check the store's lock or the quorum.",
    ),
    "not_serving": Kind(
        "critical",
        "The broker answers, but clients cannot use it",
        "Read its log and take a thread dump. Then fix the store, or restart the broker.",
    ),
    "connections_growing": Kind(
        "warning",
        "Connections or temporary destinations only ever rise",
        "Find the client that opens them and never closes them, and restart it.",
    ),
    "temp_full": Kind(
        "critical",
        "The temp store is full",
        "Restore the consumers of what is spilling. A restart loses the spilled messages.",
    ),
    "store_full": Kind(
        "critical",
        "The persistent store is full",
        "Consume or purge the largest backlogs, DLQs and offline durable subscriptions, or add "
        "space.",
    ),
    "scheduler_full": Kind(
        "critical",
        "The scheduler store is full",
        "Remove delayed messages that are not needed, end the retries, or raise jobSchedulerUsage.",
    ),
    "critical_queue_failing": Kind(
        "critical",
        "A critical destination is in trouble, which pages",
        "See the destination's other findings.",
    ),
    "critical_queue_at_risk": Kind(
        "warning",
        "A critical queue looks wrong, but has not been watched for long enough to tell",
        "Look at its consumers. The status page, or a longer --interval, gives the verdict.",
    ),
    "probable_silent_loss": Kind(
        "critical", "Messages are probably being lost", BY_ALERT["ActiveMQProbableSilentLoss"]
    ),
    "backlog_without_consumers": Kind(
        "warning", "A backlog has long had no consumer", BY_ALERT["ActiveMQBacklogWithoutConsumers"]
    ),
    "consumers_starved": Kind(
        "warning",
        "Consumers get nothing although a backlog is on disk",
        BY_ALERT["ActiveMQConsumersStarved"],
    ),
    "subscription_abandoned": Kind(
        "warning",
        "An offline durable subscriber is building a backlog",
        BY_ALERT["ActiveMQDurableSubscriptionAbandoned"],
    ),
    "messages_unrouted": Kind(
        "warning",
        "Messages sent to an address reach no queue",
        BY_ALERT["ActiveMQMessagesUnrouted"],
    ),
    "traffic_low": Kind(
        "warning", "A destination gets less traffic than it should", BY_ALERT["ActiveMQTrafficLow"]
    ),
    "too_few_consumers": Kind(
        "warning", "A destination has too few consumers", BY_ALERT["ActiveMQTooFewConsumers"]
    ),
    "prefetch_churn": Kind(
        "info", "Consumers keep handing back prefetched messages", BY_ALERT["ActiveMQPrefetchChurn"]
    ),
    "messages_lost": Kind(
        "warning",
        "A queue has lost messages that it still counts",
        BY_ALERT["ActiveMQSpilledMessagesLost"],
    ),
    "producers_blocked": Kind(
        "critical", "Producers are blocked", BY_ALERT["ActiveMQProducersBlocked"]
    ),
    "address_full": Kind("critical", "An address is full", BY_ALERT["ActiveMQAddressFull"]),
    "temp_high": Kind(
        "warning",
        "The temp store is filling",
        "Restore the consumers of what is spilling, and slow its producers.",
    ),
    "store_high": Kind(
        "warning",
        "The persistent store is filling",
        "Look for backlogs, DLQs and offline durable subscriptions.",
    ),
    "scheduler_high": Kind(
        "warning",
        "The scheduler store is filling",
        "Find who sends delayed messages, or whose retries redeliveryPlugin schedules.",
    ),
    "scheduler_growing": Kind(
        "warning",
        "More and more messages wait in the scheduler",
        "With redeliveryPlugin, look for a consumer that fails. If so many delayed messages are "
        "normal, raise scheduled_messages.",
    ),
    "transactions_in_doubt": Kind(
        "warning",
        "XA transactions are in doubt",
        "Have their transaction manager recover them, or commit or roll them back over JMX as its "
        "log says. No restart ends them.",
    ),
    "clients_refused": Kind(
        "warning",
        "The broker refuses clients at a limit",
        "Look for a client that leaks connections or never commits, or raise the limit.",
    ),
    "replica_not_in_sync": Kind(
        "warning",
        "No backup could take over",
        "Start the backup, and see in its log that it synchronises. Do not stop this broker first.",
    ),
    "link_down": Kind(
        "warning",
        "A link to another broker is down",
        "Restore the peer or the network; links reconnect by themselves.",
    ),
    "link_errors": Kind(
        "warning",
        "A link to another broker keeps failing",
        "Read the error in both brokers' logs.",
    ),
    "memory_full": Kind(
        "warning",
        "Message memory is full",
        "Restore consumption, or give the largest destinations limits of their own.",
    ),
    "spilling": Kind("warning", "Messages overflow to disk", BY_ALERT["ActiveMQSpillOnset"]),
    "consumers_retrying": Kind(
        "warning",
        "Consumers retry the same messages",
        "Find the error in the consumer's log. Limit redeliveries, so that a poison message goes "
        "to the DLQ.",
    ),
    "redeliveries_high": Kind(
        "warning",
        "Messages are delivered again about as often as they are completed, or more",
        BY_ALERT["ActiveMQRedeliveryDivergence"],
    ),
    "messages_vanishing": Kind(
        "warning",
        "Messages are lost with no error and no dead letter",
        BY_ALERT["ActiveMQMessagesLost"],
    ),
    "consumers_hung": Kind(
        "warning",
        "Consumers are hung, or very slow",
        "Take a thread dump of the consumer, then restart it; its messages are redelivered.",
    ),
    "consumers_stalled": Kind(
        "warning",
        "Consumers hold messages and acknowledge none",
        BY_ALERT["ActiveMQConsumersStalled"],
    ),
    "consumer_stuck": Kind(
        "warning",
        "One consumer holds messages and completes none",
        BY_ALERT["ActiveMQConsumerStuck"],
    ),
    "messages_too_old": Kind(
        "warning", "Messages have waited too long", BY_ALERT["ActiveMQMessagesTooOld"]
    ),
    "dead_letter_ratio_high": Kind(
        "warning",
        "A large share of a queue's messages become dead letters",
        BY_ALERT["ActiveMQDeadLetterRatioHigh"],
    ),
    "dead_letters_growing": Kind(
        "warning", "A dead-letter queue is receiving messages", BY_ALERT["ActiveMQDLQGrowing"]
    ),
    "failed_messages_dropped": Kind(
        "warning",
        "Failed messages are deleted, for lack of a dead-letter queue",
        BY_ALERT["ActiveMQFailedMessagesDropped"],
    ),
    "messages_expiring": Kind(
        "warning", "Messages expire before they are consumed", BY_ALERT["ActiveMQMessagesExpiring"]
    ),
    "consumers_busy": Kind(
        "info",
        "Consumers have completed nothing for a while, which may be a long job",
        "If a message should not take this long, lower the queue's stall_seconds or look again "
        "with a longer --interval.",
    ),
    "transactions_open": Kind(
        "info",
        "XA transactions stay open, or are in doubt",
        "If none should take this long, see whether their transaction manager still runs.",
    ),
    "duplicates": Kind(
        "info",
        "The broker has taken duplicates out of a queue",
        "None for the queue: the originals are delivered. Look for failovers of its producers.",
    ),
    "queue_paused": Kind("info", "A paused queue holds messages", "Resume it in the console."),
    "dead_letters": Kind(
        "info", "A dead-letter queue holds messages", BY_ALERT["ActiveMQDLQNotEmpty"]
    ),
    "messages_discarded": Kind(
        "warning", "A topic is discarding messages", BY_ALERT["ActiveMQMessagesDiscarded"]
    ),
    "setting_matches_nothing": Kind(
        "warning",
        "A pattern for critical or owned destinations matches nothing",
        "Correct the pattern, which must match the whole name, or remove it.",
    ),
    "collector_failed": Kind(
        "warning",
        "Part of the broker cannot be read",
        "Grant the access that it lacks (jolokia-access.xml, management.xml, the data directory), "
        "or switch the collector off.",
    ),
    "messages_discarded_earlier": Kind(
        "info",
        "A topic has discarded messages",
        "Speed up the slow subscriber, or make it durable.",
    ),
    "messages_vanished_earlier": Kind(
        "info",
        "Messages have been lost since the broker started",
        "Have them sent again if they matter. The runbook of ActiveMQMessagesLost has each reason.",
    ),
    "no_consumers": Kind(
        "info",
        "Messages wait with no consumer",
        "Start the consumer, or remove the queue or subscription if it is no longer used.",
    ),
    "standby": Kind(
        "info",
        "The broker is a standby",
        "Look at the active broker. List both under one ha_group to have them judged together.",
    ),
    "signal_missing": Kind("info", "Signals that are not available", "None: the broker lacks it."),
}

KINDS = CONFIGURATION | STATE


def finding(
    name: str, subject: str | None, evidence: str, line: int | None = None, fix: str | None = None
) -> Finding:
    kind = KINDS[name]
    return Finding(name, kind.severity, kind.title, evidence, fix or kind.fix, subject, line)


def grouped(findings: Iterable[Finding]) -> list[list[Finding]]:
    """One list for each id, the gravest first."""
    groups: dict[str, list[Finding]] = {}
    for found in findings:
        groups.setdefault(found.id, []).append(found)
    return sorted(groups.values(), key=lambda group: SEVERITIES.index(group[0].severity))
