"""One plain picture of a broker, the same for both flavours. None always means unknown."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Literal

from msgspec import Struct, field

Flavor = Literal["classic", "artemis"]
Severity = Literal["critical", "warning", "info"]
# Of messages that are gone with no error to their sender and no dead letter.
LOSS_REASONS = ("refused", "temp_full", "failed", "address_full")
# Briefer waits would only make series come and go.
_BEHIND_SECONDS = 30


class Failure(Struct, frozen=True):
    reason: str
    detail: str
    fix: str


class Finding(Struct, frozen=True):
    """Something that is wrong or worth knowing. An id always has the same severity and title."""

    id: str
    severity: Severity
    title: str
    evidence: str
    fix: str
    # The destination, policy or setting that it is about.
    subject: str | None = None
    # In the broker's configuration file.
    line: int | None = None


class Period(Struct, frozen=True):
    """By `clock.now`."""

    start: float
    end: float


class Usage(Struct):
    ratio: float | None = None
    limit_bytes: int | None = None
    # True if the ratio is that of a whole disk, which the broker may share with anything else.
    is_whole_disk: bool = False


class Broker(Struct):
    flavor: Flavor
    name: str
    version: str | None = None
    active: bool | None = None
    uptime_seconds: float | None = None
    connections: int | None = None
    connections_opened: int | None = None
    memory: Usage = field(default_factory=Usage)
    store: Usage = field(default_factory=Usage)
    temp: Usage = field(default_factory=Usage)
    scheduler: Usage = field(default_factory=Usage)
    persistent: bool | None = None
    statistics_enabled: bool | None = None
    advisories_enabled: bool | None = None
    replica_in_sync: bool | None = None
    # Sends that were refused because their transaction had too many.
    uncommitted_exceeded: int | None = None
    scheduled_messages: int | None = None


class Cause(StrEnum):
    """Why a queue's messages wait, in the words that notifications use."""

    NO_CONSUMER = "no consumer"
    ONE_STUCK = "one stuck consumer"
    ALL_HUNG = "all consumers hung"
    RETRYING = "retrying"
    HUNG_OR_RETRYING = "hung or retrying"
    UNWANTED = "nothing that the consumers will take"
    TOO_SLOW = "too slow"
    PAUSED = "paused"
    IN_DOUBT = "an in-doubt transaction"
    LINK = "a link that does not forward"
    STRANDED = "stranded away from its consumers"
    UNKNOWN = "unknown"


class Progress(Struct, gc=False):
    """For how long each state has been seen on a queue that holds messages."""

    # Nothing has left, but by expiry.
    still_seconds: float
    # The same, while consumers hold messages.
    stalled_seconds: float | None = None
    all_stuck_seconds: float | None = None
    retrying_seconds: float | None = None
    unclaimed_seconds: float | None = None
    # Most of the last messages to leave were dead letters.
    dead_lettering: bool = False
    # Since all its messages were last seen to be scheduled for later.
    due_seconds: float | None = None
    # Nothing has left, and no consumer has been seen.
    unattended_seconds: float | None = None
    # The other consumers have completed many messages since one got stuck.
    peers_flow: bool = False


class Consumer(Struct, gc=False):
    """One consumer of a queue."""

    key: str
    client_id: str
    held: int
    # A count that stands still while it completes nothing.
    completed: int | None
    selective: bool
    # Whether the broker would give it a message that it wants.
    has_room: bool
    address: str | None = None
    delivered: int | None = None
    # What it has acknowledged in a transaction that is still open.
    uncommitted: int = 0
    # The consumer has a prefetch, and yet holds no message.
    is_idle: bool = False
    has_browser_prefetch: bool = False
    # The consumer takes messages for another broker.
    is_link: bool = False

    @property
    def client(self) -> str:
        return " at ".join(filter(None, [self.client_id, self.address]))


class StuckConsumer(Struct, gc=False):
    queue: str
    key: str
    client_id: str
    seconds: float
    remote_address: str | None = None
    # False if it hangs.
    retrying: bool | None = None
    # False for one of the snapshot's `other_backlogs`.
    is_of_queue: bool = True


class Subscriber(Struct, gc=False):
    """Whose backlog a queue is, if it holds a topic's messages for one subscription."""

    # The topic may be a wildcard, or a list of several.
    topic: str
    client_id: str | None
    name: str
    # False if the broker or the client library has made the name up.
    is_named: bool = True
    # For a wildcard, the topic among those that it covers whose settings apply.
    covered: str | None = None
    # The subscriber may acknowledge in large batches, and have yet to fill its first.
    may_hold_a_batch: bool = False


# Nothing in these refers back, so the garbage collector need not walk tens of thousands of these.
class Destination(Struct, gc=False):
    name: str
    inflight: int | None = None
    consumers: int | None = None
    producers: int | None = None
    enqueued: int | None = None
    dispatched: int | None = None
    dequeued: int | None = None
    expired: int | None = None
    forwarded: int | None = None
    dead_lettered: int | None = None
    memory_bytes: int | None = None
    memory_limit_bytes: int | None = None
    stored_bytes: int | None = None
    flow_control: bool | None = None
    spilling: bool | None = None
    spilled_bytes: int | None = None
    blocked_producers: int | None = None
    blocked_seconds: float | None = None
    prefetch_capacity: int | None = None
    prefetch_saturation: float | None = None
    slow_consumers: int | None = None
    pending: int | None = None
    smallest_message_bytes: int | None = None
    average_message_bytes: int | None = None
    # From the plugin.
    redelivered: int | None = None
    refused: int | None = None
    lost: Mapping[str, int] | None = None
    spilled_messages: int | None = None
    counted_spill_bytes: int | None = None
    # From a message's arrival to its dispatch. Unknown before the first.
    average_wait_seconds: float | None = None
    longest_wait_seconds: float | None = None
    # The rate of about the last 90 s.
    enqueued_per_second: float | None = None

    @property
    def measured_average_bytes(self) -> int | None:
        """The broker says 0 before the first message."""
        return self.average_message_bytes or None


class Queue(Destination, gc=False):
    messages: int | None = None
    dlq: bool = False
    subscriber: Subscriber | None = None
    # The name of the link that takes its messages to another broker.
    link: str | None = None
    # False for one of the snapshot's `other_backlogs`.
    is_queue: bool = True
    paused: bool | None = None
    cache_enabled: bool | None = None
    cursor_full: bool | None = None
    missing_messages: int | None = None
    oldest_message_age_seconds: float | None = None
    oldest_message_age_partial: bool | None = None
    oldest_transaction_age_seconds: float | None = None
    # Holds messages, and none has left since the previous read (or there was no such read).
    stuck: bool = False
    # Artemis only.
    address: str | None = None
    routing_type: str | None = None
    holds_expired: bool | None = None
    scheduled: int | None = None
    # On Classic too, with the plugin.
    acknowledged: int | None = None
    acknowledge_attempts: int | None = None
    killed: int | None = None
    purged: int | None = None
    # Changes when the queue is deleted and made again.
    broker_id: int | None = None
    # These three help to judge the age, and whether a browse is safe.
    prioritized: bool | None = None
    has_selector: bool | None = None
    largest_message_bytes: int | None = None
    stuck_consumer_age_seconds: float | None = None
    left_behind_age_seconds: float | None = None
    progress: Progress | None = None
    cause: Cause | None = None
    dead_letter_queue: str | None = None
    # Like `enqueued_per_second`. Expired and dead-lettered messages leave too.
    dequeued_per_second: float | None = None
    # On a DLQ: how many have arrived in the last ten minutes.
    recent_dead_letters: float | None = None
    # An estimate of the deliveries that were repeated in the last five minutes, if there were any.
    recent_redispatches: float | None = None
    # The queue keeps its messages when they are acknowledged, so its depth is no backlog.
    keeps_messages: bool = False
    # The queue's extra dispatches may be a browser's, and so prove no redelivery.
    may_be_browsed: bool = False
    # The messages that newer ones have replaced, on a ring or last-value queue.
    replaced: int | None = None
    duplicates: int | None = None
    # Classic counts these neither as enqueued nor as expired.
    expired_on_arrival: int | None = None
    # The queue's dequeues may be retries that the broker has scheduled.
    retried_by_broker: bool | None = None
    # Whether failed messages have a queue to go to.
    dlq_bound: bool | None = None
    # From the plugin: for how long the broker has been dispatching one message again.
    retry_age_seconds: float | None = None
    # The same, up to the last dispatch that is known to have failed.
    failing_seconds: float | None = None
    # Dead letters for each DLQ.
    dead_letter_targets: dict[str, int] | None = None

    @property
    def held_back_seconds(self) -> float:
        """For how long some message is known to have been passed over, which no age may show."""
        stuck, left_behind = self.stuck_consumer_age_seconds, self.left_behind_age_seconds
        return max(stuck or 0, left_behind or 0, self.failing_seconds or 0)

    @property
    def is_behind(self) -> bool:
        """Whether its messages do more than pass through."""
        wait = max(self.oldest_message_age_seconds or 0, self.held_back_seconds)
        return wait >= _BEHIND_SECONDS

    @property
    def measured_largest_bytes(self) -> int | None:
        return self.largest_message_bytes or None

    @property
    def stalled(self) -> bool:
        return self.stuck and bool(self.inflight or self.prefetch_saturation)


class Topic(Destination, gc=False):
    discarded: int | None = None


class Address(Struct, gc=False):
    """An Artemis address."""

    name: str
    memory_bytes: int | None = None
    limit_ratio: float | None = None
    pages: int | None = None
    routed: int | None = None
    unrouted: int | None = None
    # "drop", "fail" or "block", while the address is full.
    full_policy: str | None = None
    # An operator has stopped its producers.
    blocked: bool | None = None
    # The number of routing types that the address takes, of anycast and multicast.
    routing_types: int = 0
    has_queues: bool = False
    # Whether it takes messages of a routing type for which it has never been seen to have a queue.
    has_type_without_queue: bool = False
    # An estimate of the messages that were routed to it and reached none of its queues.
    unqueued: int | None = None
    # Whether more unqueued messages keep coming.
    is_losing: bool = False
    # What explains them: "filters", "diverts", "other brokers" or "nothing". None if not known.
    unqueued_by: str | None = None
    # Up to how many messages an unused queue of it may hold and still be deleted.
    deletes_up_to: float = 0


class DeletedQueue(Struct, gc=False):
    """A queue that the broker has lately deleted by itself, with the messages that it last held."""

    name: str
    messages: int


class DurableSubscription(Struct, gc=False):
    topic: str
    client_id: str
    name: str
    pending: int | None = None
    active: bool | None = None
    # For how long it has been offline and has taken nothing.
    away_seconds: float | None = None


class TemporaryDestinations(Struct):
    kind: Literal["queue", "topic"]
    count: int
    messages: int | None


class Store(Struct):
    """KahaDB, summed over its instances."""

    size_bytes: int | None = None
    journal_files: int | None = None
    reads: int | None = None
    read_seconds: float | None = None
    writes: int | None = None
    write_seconds: float | None = None


class Connector(Struct):
    name: str
    connections: int | None
    limit: int | None = None
    refused: int | None = None
    # Whether it has stopped taking clients, if it is meant to take them.
    stopped: bool | None = None


class Link(Struct):
    """A configured connection to other brokers."""

    kind: str
    name: str
    up: bool | None
    peers: int | None
    errors: int | None = None


class LinkTraffic(Struct):
    kind: str
    link: str
    peer: str
    forwarded: int | None = None
    received: int | None = None
    pending: int | None = None


class GarbageCollector(Struct):
    name: str
    collections: int | None
    seconds: float | None


class Jvm(Struct):
    heap_used_bytes: int | None = None
    heap_max_bytes: int | None = None
    heap_after_gc_bytes: int | None = None
    threads: int | None = None
    open_files: int | None = None
    max_files: int | None = None
    cpu_seconds: float | None = None
    collectors: list[GarbageCollector] = []
    # What a collection could probably not free.
    heap_live_bytes: int | None = None


class Directory(Struct):
    store: Literal["temp", "kahadb", "scheduler", "journal", "paging"]
    size_bytes: int
    filesystem_free_bytes: int
    filesystem_size_bytes: int
    device: int | None = None


class XaTransactions(Struct):
    """The XA transactions that have not ended."""

    count: int
    # For how long the oldest has been seen.
    age_seconds: float | None = None
    # The same among those that are known to be prepared, and not merely open.
    prepared_seconds: float | None = None
    # By queue, for transactions that more than one scrape has seen.
    receives: dict[str, int] = {}
    sends: dict[str, int] = {}


class Plugin(Struct):
    errors: int | None


class Declared(Struct, frozen=True):
    """What a Classic broker's own file says and JMX does not."""

    broker_name: str | None = None
    # Regular expressions for queue names.
    dlqs: tuple[str, ...] = ()
    retried: tuple[str, ...] = ()
    # The parts of suppressMBean, such as `endpoint=Producer`.
    suppressed: tuple[str, ...] = ()
    counts_offline_backlogs: bool | None = None
    # Regular expressions for the queues in which a browse may meet overdue messages.
    browse_may_expire: tuple[str, ...] | None = None


class Sample(Struct):
    """Counts over the messages at the head of a DLQ."""

    sources: dict[str, int]
    causes: dict[str, int]


class HaMember(Struct):
    group: str
    member: str


class AlertSettings(Struct):
    """What the user has said about alerts; the rules read it back as metrics."""

    thresholds: dict[str, float] = {}
    critical: list[str] = []
    exempt: list[tuple[str, str]] = []  # destination, alert
    owners: dict[str, str] = {}
    destination_thresholds: dict[str, dict[str, float]] = {}
    # Of the critical destinations that have any.
    labels: dict[str, dict[str, str]] = {}


# The missing signal of an entry of custom_metrics is this, followed by the entry's name.
CUSTOM_SIGNAL = "custom metric "


class NamedMetric(Struct):
    """A metric that the catalogue does not name."""

    name: str
    type: Literal["gauge", "counter", "untyped"]
    help: str
    labels: list[str]
    # The labels' values, and the number.
    series: list[tuple[list[str], float]]


class Fact(Struct, frozen=True, gc=False):
    """A phrase about a symptom, with at most one number in it.

    The number stays apart so that the words can be a label that seldom changes.
    """

    before: str
    number: float | None = None
    decimals: int = 0
    after: str = ""
    # The facts that say what has happened make up a notification's title.
    in_title: bool = False
    names_client: bool = False

    def __str__(self) -> str:
        number = "" if self.number is None else f"{self.number:,.{self.decimals}f}"
        return self.before + number + self.after


class Verdict(Struct, gc=False):
    """One symptom of one destination: a measure beside its limit."""

    # The symptom's name, and the alert that it raises or whose exemption it follows.
    symptom: str
    alert: str
    destination: str
    owner: str | None
    # Unknown while the destination cannot be read.
    value: float | None
    # None if the destination is exempt.
    limit: float | None
    # Past its limit now, or when that could last be told.
    broken: bool
    # Broken, or never seen to be well since the exporter started.
    unresolved: bool
    # All that has been seen points to it, but it has not been watched for long enough.
    suspected: bool = False
    facts: list[Fact] = []
    # What to do next, where the cause tells more than the alert does.
    step: str | None = None
    # The labels that the user has set for the destination.
    labels: Mapping[str, str] | None = None
    policy: str | None = None
    client_id: str | None = None
    subscription: str | None = None
    # The `name` of a subscriber's or a link's backlog, and the same if that is one of the queues.
    backlog: str | None = None
    queue: str | None = None
    # Whether its destination is critical, and not exempt from the page.
    may_page: bool = False


class Growth(Struct):
    """The growth in the number of connections, or of temporary destinations."""

    what: str
    # For how long it has only risen, to well above the last week's highest. Otherwise 0.
    seconds: float
    start: int
    latest: int


class OtherTopics(Struct):
    """The sums over the topics that have no series of their own."""

    names: list[str]
    enqueued: int
    pending: int | None
    consumers: int | None

    @property
    def count(self) -> int:
        return len(self.names)


class Rises(Struct):
    """How figures of the whole broker have risen since about a minute ago."""

    seconds: float
    scheduled_messages: int
    uncommitted_exceeded: int
    # By connector, and by link.
    refused: dict[str, int]
    link_errors: dict[str, int]


class Snapshot(Struct):
    # The `broker` label.
    label: str
    taken_at: float
    duration_seconds: float = 0.0
    failure: Failure | None = None
    # The Jolokia URL, once it is known.
    url: str | None = None
    ha: HaMember | None = None
    # True on a probe of a target that Prometheus has from /sd.
    listed: bool | None = None
    # For each collector that ran: what went wrong, or None.
    collectors: dict[str, str | None] = {}
    omitted: dict[str, int] = {}
    broker: Broker | None = None
    queues: list[Queue] = []
    topics: list[Topic] = []
    # The backlogs of subscribers and links that the broker does not show as lasting queues.
    other_backlogs: list[Queue] = []
    other_topics: OtherTopics | None = None
    deleted_queues: list[DeletedQueue] = []
    addresses: list[Address] = []
    durable_subscriptions: list[DurableSubscription] = []
    temporary: list[TemporaryDestinations] = []
    store: Store | None = None
    connectors: list[Connector] = []
    links: list[Link] = []
    link_traffic: list[LinkTraffic] = []
    jvm: Jvm | None = None
    directories: list[Directory] = []
    directories_share_filesystem: bool | None = None
    alerts: AlertSettings = field(default_factory=AlertSettings)
    # For each pattern for critical or owned destinations, how many it matches, if all were read.
    setting_matches: dict[str, int] = {}
    # The error queues that get messages from a destination that the filters leave out.
    error_queues_of_excluded: list[str] = []
    # Queues that a pattern with `min_consumers` or a limit on traffic matches only by chance.
    without_expectations: list[str] = []
    # Findings about the broker's configuration. Incidents have metrics of their own.
    findings: list[Finding] = []
    # When the queues were read, or None if they were not.
    queues_read: Period | None = None
    collector_seconds: dict[str, float] = {}
    # Whether all but the broker's and the JVM's own figures were skipped, to spare the heap.
    heap_pressure: bool | None = None
    # The broker may have queues that were not read, though there was time for them.
    queues_missed: bool = False
    # By queue, for at least the queues that hold messages. None unless they are all known.
    known_consumers: dict[str, list[Consumer]] | None = None
    # By queue or topic, for those that have min_consumers and any consumer. None if unknown.
    counted_consumers: dict[str, list[Consumer]] | None = None
    # At most a few consumers are named for each queue, the worst first.
    stuck_consumers: list[StuckConsumer] = []
    xa: XaTransactions | None = None
    # What the broker would not show, though no collector fails for it, and why.
    missing_signals: dict[str, str] = {}
    plugin: Plugin | None = None
    custom_metrics: list[NamedMetric] = []
    compat_metrics: list[NamedMetric] = []
    # In lean mode, the queues that get only a few series.
    idle_queues: list[str] = []
    # What tells this broker from others of the same label, whichever exporter reads it.
    member: str = ""
    # Whether a destination that has no unresolved verdict is known to be well.
    judged: bool = False
    # For how long the broker has been watched since it, or the exporter, started.
    watched_seconds: float = 0
    verdicts: list[Verdict] = []
    rises: Rises | None = None
    growth: list[Growth] = []
    # The host with most connections, and about how many. Known only where there are many.
    busiest_client: tuple[str, int] | None = None
    deadlocked_threads: int | None = None

    @property
    def backlogs(self) -> list[Queue]:
        return self.queues + self.other_backlogs

    @property
    def not_serving(self) -> dict[str, str | None]:
        """For each reason why clients might not be able to use it, the evidence or else None.

        A reason of which nothing is known is left out.
        """
        reasons: dict[str, str | None] = {}
        if any(connector.stopped is not None for connector in self.connectors):
            names = ", ".join(each.name for each in self.connectors if each.stopped)
            reasons["connectors stopped"] = f"no client can connect to {names}" if names else None
        if (threads := self.deadlocked_threads) is not None:
            reasons["threads deadlocked"] = f"{threads} wait for each other" if threads else None
        if stores := [each for each in self.directories if each.store in ("kahadb", "journal")]:
            is_full = not all(each.filesystem_free_bytes for each in stores)
            reasons["disk full"] = "its store's disk has no room left" if is_full else None
        return reasons if self.broker and self.broker.active else {}

    @property
    def named_metrics(self) -> list[NamedMetric]:
        return self.custom_metrics + self.compat_metrics

    @property
    def up(self) -> bool:
        return self.failure is None

    @property
    def has_every_queue(self) -> bool:
        """Whether a queue that the collectors did not find can be taken not to exist."""
        return self.queues_read is not None and not self.omitted.get("deadline")
