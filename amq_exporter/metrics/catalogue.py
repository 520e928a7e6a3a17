"""Every `activemq_*` metric: its name, its source in the snapshot and its help text."""

from dataclasses import dataclass
from typing import Literal

from amq_exporter.metrics import scopes
from amq_exporter.metrics.scopes import Scope
from amq_exporter.snapshot import Address, DurableSubscription, Flavor, Queue
from amq_exporter.symptoms.case import Symptom
from amq_exporter.symptoms.catalogue import SYMPTOMS

# The source of a metric whose value is always 1.
PRESENT = ""


@dataclass(frozen=True)
class Metric:
    name: str
    scope: Scope
    source: str
    help: str
    only: Flavor | None = None

    @property
    def type(self) -> Literal["counter", "gauge"]:
        return "counter" if self.name.endswith("_total") else "gauge"

    @property
    def labels(self) -> tuple[str, ...]:
        return ("broker", *["member"] * self.scope.of_member, *self.scope.labels)


Row = tuple[str, str, str] | tuple[str, str, str, Flavor]


def _metrics(prefix: str, scope: Scope, *rows: Row) -> list[Metric]:
    return [Metric(f"activemq_{prefix}{row[0]}", scope, *row[1:]) for row in rows]


def _of_symptom(symptom: Symptom) -> list[Metric]:
    more: dict[type, list[str]] = {
        Address: ["policy"],
        DurableSubscription: ["client_id", "subscription"],
        Queue: ["client_id", "subscription", "queue"],
    }
    labels = [label for kind in symptom.subjects or [Queue] for label in more.get(kind, ())]
    return _metrics(
        f"{symptom.name}_",
        scopes.measures(symptom.name, *labels),
        (symptom.unit, "value", symptom.help),
        (f"limit_{symptom.unit}", "limit", "Its limit; absent if the destination is exempt."),
    )


# fmt: off
_SCRAPES = [
    *_metrics("", scopes.SCRAPE,
        ("up", "up", "1 when the broker answered."),
        ("broker_listed", "listed", "1 when Prometheus has the target from /sd, so that it leaves only with the broker's entry in the exporter's file."),
        ("scrape_duration_seconds", "duration_seconds", "How long the broker took to read."),
        ("scrape_heap_pressure", "heap_pressure", "1 when only the broker's and the JVM's own figures were read, because its heap is nearly full.")),
    *_metrics("", scopes.FAILURE, ("scrape_error", PRESENT, "1 while the broker cannot be read, with the reason.")),
    *_metrics("", scopes.COLLECTOR, ("scrape_collector_success", "value", "0 when a collector failed or its result is incomplete.")),
    *_metrics("", scopes.COLLECTOR_SECONDS, ("scrape_collector_duration_seconds", "value", "How long a collector took, its wait for a connection included.")),
    *_metrics("plugin_", scopes.PLUGIN, ("errors_total", "errors", "Exceptions that the broker plugin has thrown and swallowed, each of which may have cost a count. Absent without the plugin.")),
    *_metrics("", scopes.MISSING_SIGNAL, ("signal_missing", PRESENT, "1 for something that the broker refuses or hides, and without which no collector fails. The status page says why.")),
    *_metrics("", scopes.OMITTED, ("destinations_omitted", "value", "Destinations left out: by a filter, by the cap, hidden because the broker shows no MBean for them, or queues that were not reached before the deadline.")),
]

_BROKERS = [
    *_metrics("broker_", scopes.BROKER_INFO, ("info", PRESENT, "The broker's own name, its version and its flavour.")),
    *_metrics("broker_", scopes.HA_MEMBER, ("ha_info", PRESENT, "The failover group that the broker is configured in; present even while it is down.")),
    *_metrics("broker_", scopes.BROKER,
        ("active", "active", "1 when the broker serves clients, 0 on a standby."),
        ("uptime_seconds", "uptime_seconds", "Time since the broker started."),
        ("connections", "connections", "Open client connections."),
        ("connections_opened_total", "connections_opened", "Client connections opened."),
        ("replica_in_sync", "replica_in_sync", "1 while a backup has all the data and could take over; only on an active broker that replicates.", "artemis"),
        ("uncommitted_exceeded_total", "uncommitted_exceeded", "Sends refused because their transaction was over maxUncommittedCount; absent on releases without that limit.", "classic"),
        ("scheduled_messages", "scheduled_messages", "Delayed messages and broker-side retries in the scheduler; absent unless it is known to be small enough to count, which usually needs data_directory.", "classic"),
        ("memory_usage_ratio", "memory.ratio", "Message memory in use, against its limit. Classic gives whole percents."),
        ("memory_limit_bytes", "memory.limit_bytes", "Limit on message memory (Artemis: global-max-size)."),
        ("store_usage_ratio", "store.ratio", "Persistent store in use, against its limit (Artemis: the disk against max-disk-usage). Classic gives whole percents, and nothing for JDBC."),
        ("store_limit_bytes", "store.limit_bytes", "Limit on the persistent store.", "classic"),
        ("temp_usage_ratio", "temp.ratio", "Temp store in use, against its limit, in whole percents: 0 does not mean empty.", "classic"),
        ("temp_limit_bytes", "temp.limit_bytes", "Limit on the temp store.", "classic"),
        ("scheduler_usage_ratio", "scheduler.ratio", "Scheduler store in use, against its limit; absent without a limit.", "classic"),
        ("scheduler_limit_bytes", "scheduler.limit_bytes", "Limit on the scheduler store.", "classic")),
    *_metrics("broker_", scopes.NOT_SERVING, ("not_serving", "value", "1 when clients cannot use an active broker for this reason; absent where that cannot be told.")),
    *_metrics("", scopes.SCRAPE, ("jvm_deadlocked_threads", "deadlocked_threads", "Threads that wait for each other, asked every 90 s. Absent where Jolokia's policy refuses the question.")),
    *_metrics("broker_", scopes.GROWTH, ("growing_seconds", "seconds", "For how long the number of connections or of temporary destinations has only risen, by at least 50, to a fifth above the last week's highest. Otherwise 0.")),
    *_metrics("broker_", scopes.BUSIEST_CLIENT, ("busiest_client_connections", "value", "About how many connections the host with most has. Absent below 50 connections in all.")),
    *_metrics("connector_", scopes.CONNECTOR,
        ("stopped", "stopped", "1 when a connector or acceptor that should take clients does not."),
        ("connections", "connections", "Open connections on a transport connector. Artemis: only on an acceptor that has a limit."),
        ("connection_limit", "limit", "maximumConnections or connectionsAllowed; absent without one."),
        ("refused_total", "refused", "Clients refused at maximumConnections; absent on releases that do not count them.", "classic")),
    *_metrics("xa_", scopes.XA,
        ("transactions", "count", "Prepared XA transactions. Classic includes open ones that have sent a persistent message."),
        ("transaction_age_seconds", "age_seconds", "For how long the exporter has seen the oldest of them, so a lower bound; absent at none.")),
    *_metrics("temporary_", scopes.TEMPORARY,
        ("destinations", "count", "Temporary destinations."),
        ("messages", "messages", "Messages in all temporary queues.")),
]

# What queues and topics share.
_DESTINATION_ROWS: list[Row] = [
    ("inflight_messages", "inflight", "Messages dispatched and not yet acknowledged. Absent while a statistics reset leaves it negative."),
    ("consumers", "consumers", "Consumers."),
    ("producers", "producers", "Producers, without anonymous ones.", "classic"),
    ("enqueued_total", "enqueued", "Messages accepted. An Artemis queue restarts at the depth that it reloaded."),
    ("dispatched_total", "dispatched", "Dispatches to consumers, repeats included. A rollback inside the client is not one.", "classic"),
    ("forwarded_total", "forwarded", "Messages forwarded to other brokers.", "classic"),
    ("memory_limit_bytes", "memory_limit_bytes", "Limit on the destination's memory.", "classic"),
    ("flow_control_enabled", "flow_control", "1 when producerFlowControl is on.", "classic"),
    ("blocked_producers", "blocked_producers", "Producers that flow control holds now. Exact for queues; the broker misses those held by a topic subscriber's full cursor.", "classic"),
    ("blocked_seconds_total", "blocked_seconds", "Time that producers were blocked, added when each wait ends.", "classic"),
    ("prefetch_capacity_messages", "prefetch_capacity", "Sum of the consumers' prefetch sizes; absent without consumers.", "classic"),
    ("prefetch_saturation_ratio", "prefetch_saturation", "Unacknowledged messages against the prefetch capacity.", "classic"),
    ("average_wait_seconds", "average_wait_seconds", "Mean time from a message's arrival to its dispatch, since the broker started or its statistics were reset; absent before the first dispatch.", "classic"),
    ("longest_wait_seconds", "longest_wait_seconds", "The longest such time. Messages that still wait are not in it.", "classic"),
    ("average_message_bytes", "measured_average_bytes", "Mean size of the messages accepted, by the broker's estimate, which adds about 1 kB to each; absent before the first.", "classic"),
    ("slow_consumers", "slow_consumers", "Consumers that the broker marks as slow.", "classic"),
]

_PLUGIN_ROWS: list[Row] = [
    ("redelivered_total", "redelivered", "Deliveries after a message's first, inside a client or by the broker. Needs the plugin."),
    ("refused_total", "refused", "Sends that the broker refused, whether or not the sender was told. Needs the plugin."),
    ("spilled_messages", "spilled_messages", "Messages in the temp store. Needs the plugin; for a topic, absent at none.", "classic"),
]
_LOST: Row = ("lost_total", "value", "Messages gone with no error to the sender and no dead letter: `refused` after an asynchronous send, discarded at `temp_full` (Classic's queues), dropped at `address_full` (Artemis), or `failed` in a consumer. Needs the plugin.")

_QUEUES = [
    *_metrics("queue_", scopes.QUEUE,
        ("messages", "messages", "Messages in the queue, those in flight included."),
        *_DESTINATION_ROWS,
        *_PLUGIN_ROWS,
        ("dequeued_total", "dequeued", "All messages that left the queue: acknowledged, dead-lettered, expired or purged."),
        ("expired_total", "expired", "Messages that expired."),
        ("dead_lettered_total", "dead_lettered", "Dead letters that came from this queue. Classic includes expired persistent messages and needs advisories or the plugin; on Artemis without the plugin it is an estimate: killed messages that match arrivals at the DLQ."),
        ("dlq", "dlq", "1 for a dead-letter queue."),
        ("spilling", "spilling", "1 while the queue has overflow on disk. Inferred from message sizes on Classic, exact on Artemis."),
        ("spilled_bytes", "spilled_bytes", "Bytes that have overflowed to disk. An estimate, unless the Classic plugin is installed."),
        ("missing_messages", "missing_messages", "Messages that a spilled queue still counts but does not have. Known only once consumers have taken the rest.", "classic"),
        ("memory_bytes", "memory_bytes", "Memory that the queue's messages use.", "classic"),
        ("stored_bytes", "stored_bytes", "Bytes in the persistent store; absent for JDBC on Classic. Artemis: the encoded size of all its messages."),
        ("largest_message_bytes", "measured_largest_bytes", "Size of the largest message accepted, by the broker's estimate; absent before the first.", "classic"),
        ("paused", "paused", "1 while dispatch is paused. Artemis: only for a queue with consumers that is not moving."),
        ("cache_enabled", "cache_enabled", "0 while the queue is served from disk.", "classic"),
        ("cursor_full", "cursor_full", "1 while the cursor has no room.", "classic"),
        ("pending_messages", "pending", "Messages assigned to consumers and waiting for room in their prefetch.", "classic"),
        ("oldest_message_age_seconds", "oldest_message_age_seconds", "How long the oldest message has been in the queue, at least. A lower bound, estimated from the queue's counters; absent for an empty queue."),
        ("oldest_message_age_partial", "oldest_message_age_partial", "1 when the age may be too low by more than a scrape interval or a tenth: the message predates the exporter's history, or others may have overtaken it. Otherwise absent."),
        ("stuck_consumer_age_seconds", "stuck_consumer_age_seconds", "The longest that one consumer has been seen to hold messages and complete none; absent while none holds any."),
        ("left_behind_age_seconds", "left_behind_age_seconds", "Estimate of how long a few messages have stayed while others flow: retried again and again, or matching no selector. Otherwise absent."),
        ("recent_dead_letters", "recent_dead_letters", "Messages that a DLQ has received in the last 10 minutes, or since the exporter started."),
        ("recent_redispatches", "recent_redispatches", "Estimate of the deliveries in the last 5 minutes that neither left the queue nor are in flight; absent at none."),
        ("retry_age_seconds", "retry_age_seconds", "For how long the broker had been dispatching one message again, at its latest try. Absent once no further try has come for twice the last pause (2 to 15 minutes). Needs the plugin."),
        ("oldest_transaction_age_seconds", "oldest_transaction_age_seconds", "Age of the open transaction on a stuck consumer's connection, which may be another session's; absent where several leave it unclear. Near 0: retrying. Growing: hung.", "classic"),
        ("duplicates_total", "duplicates", "Duplicates that the broker found in its store and took out; absent before the first.", "classic"),
        ("retried_by_broker", "retried_by_broker", "1 while dequeues may be retries: the broker's file gives the queue to redeliveryPlugin, and the scheduler holds messages. Otherwise absent.", "classic"),
        ("replaced_total", "replaced", "Messages that a ring or last-value queue has replaced, worked out from its other counters; absent on other queues.", "artemis"),
        ("scheduled_messages", "scheduled", "Messages waiting for their delivery time or a redelivery delay.", "artemis"),
        ("acknowledged_total", "acknowledged", "Messages that consumers completed. On Classic it needs the plugin."),
        ("acknowledge_attempts_total", "acknowledge_attempts", "Acknowledgements, rolled-back ones included. Its lead over dequeues estimates redeliveries.", "artemis"),
        ("purged_total", "purged", "Messages that an operator or purge-on-no-consumers purged. Needs the plugin.", "artemis"),
        ("expired_on_arrival_total", "expired_on_arrival", "Messages that had expired when they arrived, which no other counter of the queue includes; absent before the first. Needs the plugin, or advisories, which give a lower bound.", "classic"),
        ("killed_total", "killed", "Messages that ran out of delivery attempts or were purged, whether or not a DLQ took them.", "artemis"),
        ("expiry_queue", "holds_expired", "1 for a queue that receives expired messages, otherwise absent.", "artemis")),
    *_metrics("queue_", scopes.QUEUE_CAUSE, ("cause_info", PRESENT, "Why the queue's messages wait, as far as the counters tell. It is no sign of trouble by itself.")),
    *_metrics("queue_", scopes.STUCK_CONSUMER, ("stuck_consumer_info", PRESENT, "Up to three clients that have held or retried messages for 30 s and completed none of them.")),
    *_metrics("queue_", scopes.XA_MESSAGES, ("xa_messages", "value", "Messages received or (on Classic) sent in XA transactions that have lasted from one scrape to the next; absent at none.")),
    *_metrics("queue_", scopes.DEAD_LETTER_ROUTE, ("dead_letter_route_info", PRESENT, "The DLQ that the queue's dead letters have gone to. Without the plugin it is inferred from names, and absent where it could be several.")),
    *_metrics("queue_", scopes.DEAD_LETTER_TARGET, ("dead_letter_target_total", "value", "Dead letters that went from this queue to that DLQ; absent before the first. Needs the plugin.")),
    *_metrics("queue_", scopes.QUEUE_LOSS, _LOST),
    *_metrics("queue_", scopes.QUEUE_ADDRESS, ("address_info", PRESENT, "The queue's address and routing type.", "artemis")),
]

_TOPICS = [
    *_metrics("topic_", scopes.TOPIC,
        *_DESTINATION_ROWS,
        *_PLUGIN_ROWS,
        ("dequeued_total", "dequeued", "Messages that left subscriptions, discards included.", "classic"),
        ("expired_total", "expired", "Messages that expired.", "classic"),
        ("dead_lettered_total", "dead_lettered", "Dead letters that came from this topic; needs Classic's advisories or the plugin."),
        ("discarded_total", "discarded", "Messages thrown away for slow subscribers. Exact up to the last scrape that saw each subscriber.", "classic"),
        ("pending_messages", "pending", "Messages waiting for subscribers, summed over them."),
        ("spilling", "spilling", "1 while a subscriber's backlog has overflowed to disk. Inferred from message sizes on Classic, for non-durable subscribers."),
        ("spilled_bytes", "spilled_bytes", "Bytes that have overflowed to disk. An estimate, unless `activemq_topic_spilled_messages` is there.", "classic"),
        ("memory_bytes", "memory_bytes", "Memory that the topic's messages use."),
        ("stored_bytes", "stored_bytes", "Bytes in the persistent store.", "classic")),
    *_metrics("topic_", scopes.TOPIC_LOSS, _LOST),
    *_metrics("other_topics", scopes.OTHER_TOPICS,
        ("", "count", "Topics beyond `max_topics`, which have no series of their own; absent at none."),
        ("_enqueued_total", "enqueued", "Messages that they have accepted, counted by the exporter."),
        ("_pending_messages", "pending", "Messages that wait for their subscribers, where that is known."),
        ("_consumers", "consumers", "Their consumers.")),
    *_metrics("backlog_", scopes.BEHIND,
        ("messages", "messages", "Messages that wait for a subscriber or on a link, once one of them has waited for 30 s."),
        ("age_seconds", "seconds", "How long one of them has waited, at least.")),
    *_metrics("durable_subscription_", scopes.DURABLE,
        ("pending_messages", "pending", "Messages that the subscriber has yet to acknowledge; exact, also while it is offline, unless Classic has keepDurableSubsActive off."),
        ("active", "active", "1 while the subscriber is connected.")),
]

_ADDRESSES = [
    *_metrics("address_", scopes.ADDRESS,
        ("memory_bytes", "memory_bytes", "The broker's estimate of the memory that the address uses.", "artemis"),
        ("limit_ratio", "limit_ratio", "Memory in use against max-size-bytes, or else global-max-size.", "artemis"),
        ("pages", "pages", "Page files.", "artemis"),
        ("routed_total", "routed", "Messages routed, those that a full address dropped included.", "artemis"),
        ("unrouted_total", "unrouted", "Messages that found no queue.", "artemis"),
        ("unqueued_total", "unqueued", "A lower bound on routed messages that none of its queues got: dropped, of the wrong routing type, filtered, diverted, sent to another broker or rolled back. Absent before the first.", "artemis")),
    *_metrics("address_", scopes.FULL_ADDRESS, ("full", PRESENT, "1 while a full address drops, rejects (fail) or blocks sends. An estimate for page limits.", "artemis")),
]

_STORAGE = [
    *_metrics("store_", scopes.STORE,
        ("size_bytes", "size_bytes", "KahaDB's size, by its own account.", "classic"),
        ("journal_files", "journal_files", "KahaDB's journal files.", "classic"),
        ("reads_total", "reads", "KahaDB journal reads.", "classic"),
        ("read_seconds_total", "read_seconds", "Time spent in journal reads, each cut to whole milliseconds.", "classic"),
        ("writes_total", "writes", "KahaDB journal writes; exact. A rollback adds one or two.", "classic"),
        ("write_seconds_total", "write_seconds", "Time spent in journal writes, each cut to whole milliseconds.", "classic")),
    *_metrics("directory_", scopes.DIRECTORY,
        ("size_bytes", "size_bytes", "Exact size of a store's files; needs the data directory."),
        ("filesystem_free_bytes", "filesystem_free_bytes", "Free space on the store's filesystem."),
        ("filesystem_size_bytes", "filesystem_size_bytes", "Size of the store's filesystem.")),
    *_metrics("", scopes.SCRAPE, ("directories_share_filesystem", "directories_share_filesystem", "1 when overflow and persistent messages compete for one filesystem.")),
]

_LINKS = [
    *_metrics("link_", scopes.LINK,
        ("up", "up", "1 while a configured link to other brokers is connected."),
        ("peers", "peers", "Brokers that the link is connected to."),
        ("errors_total", "errors", "Errors that broke one of the link's bridges; absent on releases that do not count them.", "classic")),
    *_metrics("link_", scopes.LINK_TRAFFIC,
        ("forwarded_total", "forwarded", "Messages forwarded to a peer."),
        ("received_total", "received", "Messages received from a peer over a duplex link.", "classic"),
        ("pending_messages", "pending", "Messages waiting to be forwarded.", "artemis")),
]

_JVM = [
    *_metrics("jvm_", scopes.JVM,
        ("heap_used_bytes", "heap_used_bytes", "Heap in use, summed over its pools."),
        ("heap_max_bytes", "heap_max_bytes", "Largest that the heap can be."),
        ("heap_after_gc_bytes", "heap_after_gc_bytes", "Estimate of the live heap: what each pool held after its last collection."),
        ("threads", "threads", "Live threads."),
        ("open_fds", "open_files", "Open file descriptors."),
        ("max_fds", "max_files", "Limit on file descriptors."),
        ("cpu_seconds_total", "cpu_seconds", "CPU time of the broker's process.")),
    *_metrics("jvm_gc_", scopes.GC,
        ("collections_total", "collections", "Garbage collections."),
        ("seconds_total", "seconds", "Time spent collecting garbage.")),
]

_FINDINGS = [
    *_metrics("", scopes.FINDING, ("finding", "value", "Places in the broker's configuration that have this finding; absent at none. The status page gives the evidence and the fix.")),
]

_SYMPTOMS = [
    *_metrics("", scopes.JUDGED, ("broker_judged", "judged", "1 when a destination with no unresolved symptom is known to be well. It is 0 while the destinations cannot be read, and for two minutes after the exporter or the broker starts.")),
    *_metrics("symptom_", scopes.UNRESOLVED, ("unresolved", PRESENT, "1 from when a measure passes its limit until it is known to be well, and after the exporter's start for one that cannot be told yet. It keeps an alert firing, and starts none.")),
    *_metrics("symptom_", scopes.DETAIL, ("detail", "number", "A piece of an alert's text. Unless the value is 0, the text is a printf format for it, with `%s` from 1,000 on.")),
    *(metric for symptom in SYMPTOMS for metric in _of_symptom(symptom)),
]

_ALERT_SETTINGS = [
    *_metrics("", scopes.THRESHOLD, ("alert_threshold", "value", "A configured override of an alert threshold.")),
    *_metrics("", scopes.DESTINATION_THRESHOLD, ("destination_threshold", "value", "A configured override of an alert threshold, for one destination.")),
    *_metrics("", scopes.OWNER, ("destination_owner", PRESENT, "The configured owner of a destination, which becomes a label of its alerts.")),
    *_metrics("", scopes.CRITICAL, ("destination_critical", PRESENT, "1 for a destination that is configured as critical.")),
    *_metrics("", scopes.LABELS, ("destination_labels", PRESENT, "The configured `labels` and `runbook_url` of a critical destination that has any. Each destination's measures have them too.")),
    *_metrics("", scopes.SETTING_MATCHES, ("setting_matches", "value", "Destinations that a pattern for critical or owned destinations matches, after the filters and before the cap. Absent unless all destinations were read.")),
    *_metrics("", scopes.EXEMPT, ("destination_exempt", PRESENT, "1 for a destination that is exempt from an alert, or from all.")),
]
# fmt: on

SECTIONS = {
    "Scrapes": _SCRAPES,
    "Brokers": _BROKERS,
    "Queues": _QUEUES,
    "Topics and durable subscriptions": _TOPICS,
    "Artemis addresses": _ADDRESSES,
    "Storage": _STORAGE,
    "Links to other brokers": _LINKS,
    "JVM": _JVM,
    "Symptoms": _SYMPTOMS,
    "Findings": _FINDINGS,
    "Alert settings": _ALERT_SETTINGS,
}
CATALOGUE = [metric for section in SECTIONS.values() for metric in section]
