"""All that is remembered of one broker. It outlives failed reads, reloads and restarts."""

from collections.abc import Callable, Iterable, Sequence
from itertools import repeat
from operator import attrgetter

from amq_exporter.history.ages import AgeHistory
from amq_exporter.history.browsers import Browsers
from amq_exporter.history.idleness import Idleness
from amq_exporter.history.left_behind import BrokerRetries
from amq_exporter.history.non_destructive import NonDestructive
from amq_exporter.history.past import (
    AFTER_A_RESTART,
    LONGEST_STEP,
    LONGEST_UNREAD,
    UNKNOWN,
    ZERO,
    Counts,
    Past,
)
from amq_exporter.history.progress import Watch
from amq_exporter.history.unqueued import Deletions, Unqueued
from amq_exporter.history.whole_broker import WholeBroker
from amq_exporter.snapshot import (
    LOSS_REASONS,
    Consumer,
    Destination,
    Period,
    Queue,
    Snapshot,
    Topic,
)

# A destination that is not read may or may not be gone, and is kept this long.
_UNREAD_KEPT_SECONDS = 3600
# Some counts of failures outlive their destination, and must not pass for new when it returns.
_FAILED_KEPT_SECONDS, _MOST_FAILED_KEPT = 86400, 10_000
# These are the windows that the help texts of the metrics state.
_DLQ_WINDOW, _REDISPATCH_WINDOW, _RATE_WINDOW = 600, 300, 90
_FIND_OTHER_BACKLOGS = "consumers", "topics", "durable", "network"
_UNKNOWN_LOSSES = [None] * len(LOSS_REASONS)

Wants = Callable[[str], bool]


class Pasts(dict[str, Past]):
    """The past of each destination of one kind, by name."""

    # When all of them were last read, if that was the previous read.
    whole_at: float | None = None

    def add(self, name: str, began: float, now: float) -> Past:
        """A destination that was not there when all were read is new, and has counted from 0."""
        is_new = self.whole_at is not None
        past = Past(ZERO, began, self.whole_at or now) if is_new else Past(UNKNOWN, now, now)
        self[name] = past
        return past

    def finish(self, now: float, whole: bool) -> None:
        self.whole_at = now if whole else None
        kept = 0 if whole else _UNREAD_KEPT_SECONDS
        gone = [(past.seen_at, name) for name, past in self.items() if past.seen_at < now - kept]
        for place, (seen_at, name) in enumerate(sorted(gone, reverse=True)):
            is_recent = place < _MOST_FAILED_KEPT and seen_at > now - _FAILED_KEPT_SECONDS
            if is_recent and self[name].has_failed:
                self[name].keep_only_counts()
            else:
                del self[name]


class History:
    def __init__(self) -> None:
        self.queues, self.topics, self.addresses = Pasts(), Pasts(), Pasts()
        # The pasts of a snapshot's `other_backlogs`.
        self.others = Pasts()
        self.idleness = Idleness()
        self.began = self.now = 0.0
        self._step = 0.0
        self._failed_seconds: dict[str, float] = {}
        self._restarts: object = None
        self._filters: object = None
        self._forget_waits()

    def _forget_waits(self) -> None:
        self.whole_broker = WholeBroker()
        # When each collector first worked. Its counts lack what happened earlier.
        self.first_worked_at: dict[str, float] = {}
        self.broker_retries: dict[str, BrokerRetries] = {}
        self._ages, self._browsers, self._keeping = AgeHistory(), Browsers(), NonDestructive()
        self.unqueued, self._deletions, self._other_ages = Unqueued(), Deletions(), AgeHistory()
        self._away: dict[tuple[str, str, str], tuple[float, int]] = {}

    def of(self, queue: Queue) -> Past:
        return (self.queues if queue.is_queue else self.others)[queue.name]

    def failed_collectors(self, snapshot: Snapshot) -> set[str]:
        """The collectors that fail now, but not yet for so long that they are taken to be off."""
        failed = self._failed_seconds
        for name, why in snapshot.collectors.items():
            failed[name] = failed.get(name, 0) + self._step if why else 0
            if not why:
                self.first_worked_at.setdefault(name, self.now)
        return {n for n, why in snapshot.collectors.items() if why and failed[n] < LONGEST_UNREAD}

    def record(
        self,
        snapshot: Snapshot,
        now: float,
        attempt: int,
        restarts: object,
        wants: Wants,
        filters: object,
    ) -> None:
        """Takes in every destination that the filters let through, and notes its ages and rates.

        `restarts` and `filters` are only compared with those of the previous read.
        """
        if restarts != self._restarts:
            self._restart(snapshot, now)
        if filters != self._filters:
            self.queues.whole_at = self.topics.whole_at = self.addresses.whole_at = None
        self._step = min(now - (self.now or now), LONGEST_STEP)
        self.now, self._restarts, self._filters = now, restarts, filters
        no_room = bool(snapshot.broker and (snapshot.broker.temp.ratio or 0) >= 1)
        if read := snapshot.queues_read:
            whole = snapshot.has_every_queue and not snapshot.queues_missed
            if "age" in snapshot.collectors:
                self._ages.record(snapshot.queues, read, attempt, wants, whole)
                self._ages.note_selectors(snapshot.queues)
            self._browsers.mark(snapshot, now, self.whole_broker.shows_rollbacks)
            self._keeping.mark(snapshot)
            queues = [queue for queue in snapshot.queues if wants(queue.name)]
            if snapshot.collectors.get("queues"):
                queues = self._read_in_full(queues)
            self._record_queues(snapshot, self.queues, queues, no_room)
            self.queues.finish(now, whole)
            self._record_others(snapshot, read, attempt, whole)
            self._note_broker_retries(snapshot, queues)
            self.unqueued.mark(snapshot, now)
            self._deletions.mark(snapshot, now, whole and not snapshot.collectors.get("policies"))
        else:
            self.queues.whole_at = self.others.whole_at = None
        for topic in snapshot.topics:
            if wants(topic.name):
                past = self._record(self.topics, topic, 0, _counts_of_topic(topic), no_room)
                topic.enqueued_per_second, _ = _rates(topic, past, now)
        self.topics.finish(now, _has_worked(snapshot, "topics"))
        self._record_addresses(snapshot)
        self._record_subscriptions(snapshot)
        if snapshot.broker and snapshot.broker.flavor == "classic":
            self._count_only_connected_subscribers(snapshot)

    def _restart(self, snapshot: Snapshot, now: float) -> None:
        uptime = snapshot.broker.uptime_seconds if snapshot.broker else None
        # With a longer uptime this is another broker, or its clock has jumped, and so its counters
        # need not have started from 0.
        from_zero = uptime is not None and uptime <= now - self.now
        for pasts in (self.queues, self.topics, self.addresses, self.others):
            pasts.whole_at = None
            for past in pasts.values():
                past.restart(AFTER_A_RESTART if from_zero else UNKNOWN, now)
        self.began = now
        self._forget_waits()

    def _read_in_full(self, queues: list[Queue]) -> list[Queue]:
        """A scrape that runs out of time may get little more than a queue's depth."""
        for name in (queue.name for queue in queues if queue.enqueued is None):
            (
                self.queues.get(name) or self.queues.add(name, self.began, self.now)
            ).seen_at = self.now
        return [queue for queue in queues if queue.enqueued is not None]

    def _record_others(self, snapshot: Snapshot, read: Period, attempt: int, whole: bool) -> None:
        backlogs = [each for each in snapshot.other_backlogs if each.enqueued is not None]
        whole &= len(backlogs) == len(snapshot.other_backlogs)
        whole &= not any(map(snapshot.collectors.get, _FIND_OTHER_BACKLOGS))
        if "age" in snapshot.collectors:
            self._other_ages.record(backlogs, read, attempt, bool, whole)
        self._record_queues(snapshot, self.others, backlogs, no_room=False)
        self.others.finish(self.now, whole)

    def _note_broker_retries(self, snapshot: Snapshot, queues: list[Queue]) -> None:
        retried = {}
        for queue in queues:
            if reported := queue.retry_age_seconds:
                retries = self.broker_retries.get(queue.name) or BrokerRetries(reported, self.now)
                retried[queue.name] = retries
                queue.failing_seconds = retries.seconds(reported, self.now)
        is_whole = snapshot.plugin and not snapshot.collectors.get("queues")
        self.broker_retries = retried if is_whole else self.broker_retries | retried

    def _record_queues(
        self, snapshot: Snapshot, pasts: Pasts, queues: list[Queue], no_room: bool
    ) -> None:
        known = snapshot.known_consumers
        dlq_has_received = False
        for queue in sorted(queues, key=attrgetter("dlq"), reverse=True):
            past = pasts.get(queue.name)
            consumers = None if known is None else known.get(queue.name, ())
            # A full temp store and the queue's consumers also affect what is recorded.
            depends_on_more = no_room or consumers
            if past and not depends_on_more and past.record_if_still_idle(queue, self.now):
                continue
            counts = _counts_of_queue(queue, consumers)
            if past and past.broker_id not in (None, queue.broker_id) and queue.broker_id:
                past.counts, past.watch = ZERO, None
            if not past and queue.dead_lettered and not dlq_has_received:
                # Classic's count of dead letters outlives a queue that is deleted and made again.
                past = pasts.add(queue.name, self.began, self.now)
                past.counts = past.counts._replace(dead_lettered=None)
            depth = max((queue.messages or 0) - (queue.scheduled or 0), 0)
            past = self._record(pasts, queue, depth, counts, no_room)
            past.broker_id = queue.broker_id or past.broker_id
            if queue.dlq_bound and past.counts.dropped is not None:
                past.forget("dropped")
            _give_recent_figures(queue, past, self.now)
            past.idle_queue = None if past.readings or depends_on_more else queue
            dlq_has_received = dlq_has_received or "received" in past.runs
            if queue.messages == 0 or queue.dlq or queue.keeps_messages:
                past.watch = None
            elif past.readings and queue.dequeued is not None and "progress" in snapshot.collectors:
                past.watch = past.watch or Watch(self.now, self.now)
                latest, previous = past.readings.latest, past.readings.previous
                step = latest.since(previous)
                snapshot.stuck_consumers += past.watch.mark(queue, consumers, latest, step)

    def _record(
        self, pasts: Pasts, destination: Destination, depth: int, counts: Counts, no_room: bool
    ) -> Past:
        name, now = destination.name, self.now
        past = pasts.get(name) or pasts.add(name, self.began, now)
        lacks_room = bool(destination.blocked_producers or (no_room and destination.producers))
        notable = lacks_room or bool(destination.spilling or destination.spilled_messages)
        if isinstance(destination, Queue):
            notable = notable or bool(destination.messages or destination.retry_age_seconds)
        past.record(now, depth, counts, notable)
        past.consumers, past.inflight = destination.consumers, destination.inflight or 0
        if lacks_room:
            past.no_room_since = past.no_room_since or now
        elif destination.blocked_producers is not None or not destination.producers:
            past.no_room_since = None
        return past

    def _record_addresses(self, snapshot: Snapshot) -> None:
        """Only addresses that have failed to route a message are given a past."""
        for address in snapshot.addresses:
            if address.unrouted or address.name in self.addresses:
                pasts, name = self.addresses, address.name
                past = pasts.get(name) or pasts.add(name, self.began, self.now)
                past.record(self.now, 0, Counts(unrouted=address.unrouted), False)
                if not address.has_queues and name not in self.topics:
                    address.is_losing = "unrouted" in past.runs and past.runs["unrouted"].is_on
        self.addresses.finish(self.now, _has_worked(snapshot, "addresses"))

    def _count_only_connected_subscribers(self, snapshot: Snapshot) -> None:
        """Classic goes on counting a durable subscriber that is offline."""
        for each in snapshot.durable_subscriptions:
            past = self.topics.get(each.topic)
            if past and past.consumers and past.counted_at == self.now and each.active is False:
                past.consumers -= 1
        for past in self.topics.values() if snapshot.collectors.get("durable") else ():
            past.consumers = None

    def _record_subscriptions(self, snapshot: Snapshot) -> None:
        before = self._away
        self._away = {} if _has_worked(snapshot, "durable") else dict(before)
        for each in snapshot.durable_subscriptions:
            key = each.topic, each.client_id, each.name
            self._away.pop(key, None)
            if each.active is False and each.pending:
                since, pending = before.get(key, (self.now, 0))
                # A subscriber that polls is seldom seen, but it makes the backlog fall.
                since = since if each.pending >= pending else self.now
                self._away[key], each.away_seconds = (since, each.pending), self.now - since


def _rates(
    destination: Destination, past: Past, now: float
) -> tuple[float, float] | tuple[None, None]:
    """Messages in and out a second. An idle destination has no readings, and had none."""
    if destination.enqueued is None or not (past.readings or past.began < now):
        return None, None
    if not past.readings:
        return 0, 0
    change = past.readings.change(_RATE_WINDOW)
    seconds = change.time
    return (change.arrived / seconds, change.departed / seconds) if seconds else (None, None)


def _give_recent_figures(queue: Queue, past: Past, now: float) -> None:
    queue.enqueued_per_second, queue.dequeued_per_second = _rates(queue, past, now)
    readings = past.readings
    if queue.dlq and queue.enqueued is not None:
        received = readings.change(_DLQ_WINDOW).arrived if readings else 0
        queue.recent_dead_letters = round(received, 1)
    if not readings:
        return
    if queue.messages:
        queue.stuck = readings.latest.departed == readings.previous.departed
    if readings.latest.redispatched:
        repeats = round(readings.change(_REDISPATCH_WINDOW).redispatched, 1)
        queue.recent_redispatches = repeats if repeats > 0 else None


def _has_worked(snapshot: Snapshot, collector: str) -> bool:
    return collector in snapshot.collectors and not snapshot.collectors[collector]


def _losses(destination: Destination) -> Iterable[int | None]:
    lost = destination.lost
    return _UNKNOWN_LOSSES if lost is None else map(lost.get, LOSS_REASONS, repeat(0))


def _counts_of_topic(topic: Topic) -> Counts:
    refused, temp_full, failed, address_full = _losses(topic)
    return Counts(
        topic.enqueued,
        expired=topic.expired,
        lost_refused=refused,
        lost_temp_full=temp_full,
        lost_failed=failed,
        lost_address_full=address_full,
        discarded=topic.discarded,
    )


def _counts_of_queue(queue: Queue, consumers: Sequence[Consumer] | None) -> Counts:
    refused, temp_full, failed, address_full = _losses(queue)
    arrived, departed, expired = queue.enqueued, queue.dequeued, queue.expired
    if late := queue.expired_on_arrival:
        arrived, departed, expired = (
            None if own is None else own + late for own in (arrived, departed, expired)
        )
    return Counts(
        arrived,
        departed,
        queue.acknowledged,
        expired,
        queue.dead_lettered,
        queue.redelivered,
        _redispatched(queue, consumers),
        refused,
        temp_full,
        failed,
        address_full,
        queue.refused,
        # The plugin counts these as lost, and tells them from purges.
        dropped=queue.killed if queue.dlq_bound is False and not queue.lost else None,
        received=queue.enqueued if queue.dlq else None,
    )


def _redispatched(queue: Queue, consumers: Sequence[Consumer] | None) -> int | None:
    """Deliveries that have neither left the queue nor are still open."""
    if queue.dequeued is None:
        return None
    if queue.dispatched is not None:
        return queue.dispatched - queue.dequeued - (queue.inflight or 0)
    if queue.acknowledge_attempts is None or (queue.inflight and consumers is None):
        return None
    # Artemis counts an attempt before its commit, and one for each message that a ring replaces.
    counted = all(each.completed is not None for each in consumers or ())
    still_open = sum(each.uncommitted for each in consumers or ()) if counted else queue.inflight
    return queue.acknowledge_attempts - queue.dequeued - (still_open or 0) - (queue.replaced or 0)
