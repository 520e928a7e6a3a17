"""What the user has said about each destination's alerts."""

import asyncio

from amq_exporter.brokers.subscribers import note_topics
from amq_exporter.off_loop import MANY, off_loop
from amq_exporter.settings import BrokerSettings
from amq_exporter.settings.destinations import EXPECTATIONS
from amq_exporter.settings.matcher import Matcher
from amq_exporter.snapshot import AlertSettings, Queue, Snapshot


async def match_destinations(settings: BrokerSettings, snapshot: Snapshot) -> None:
    """Matches the names that are new in a thread, so that later lookups cannot hold others up."""
    matcher, size = settings.matcher, len(snapshot.queues) + len(snapshot.topics)
    names = await off_loop(size, _names_to_match, snapshot)
    # A name that is new has to be matched against every pattern.
    is_quick = size < MANY and matcher.keys() >= names
    counts = matcher.count(names) if is_quick else await asyncio.to_thread(matcher.count, names)
    await off_loop(size, mark_destinations, snapshot, matcher)
    failed = any(snapshot.collectors.get(name) for name in ("topics", "addresses"))
    all_hidden = snapshot.omitted.get("hidden") and not snapshot.queues
    if snapshot.has_every_queue and not failed and not all_hidden:
        snapshot.setting_matches = counts


def mark_destinations(snapshot: Snapshot, matcher: Matcher) -> None:
    """Notes what the settings imply, before the filters and the cap take destinations away.

    It runs after the collectors, which would take an error queue for one of the broker's own DLQs.
    """
    for queue in snapshot.queues if matcher.error_queues else ():
        queue.dlq |= queue.name in matcher.error_queues
    note_topics(snapshot, matcher)
    if matcher.error_queues:
        sources = (matcher[each.name] for each in (*snapshot.queues, *snapshot.topics))
        targets = (source.options.dead_letters_to for source in sources if not source.wanted)
        snapshot.error_queues_of_excluded = sorted(set(filter(None, targets)))
    if matcher.has_expectations:
        snapshot.without_expectations = [
            queue.name for queue in snapshot.queues if _is_matched_by_chance(queue, matcher)
        ]


def _is_matched_by_chance(queue: Queue, matcher: Matcher) -> bool:
    """Whether the traffic and the consumers that its settings expect are meant for another.

    A pattern for an application's queues often matches its DLQs, where silence is good. Artemis
    makes up the name of a subscription's queue, which its topic's pattern may match too.
    """
    if queue.dlq or queue.holds_expired:
        return True
    if not (queue.subscriber and queue.address) or queue.name == queue.address:
        return False
    matched = matcher[queue.name]
    own = matched.patterns - matcher[queue.address].patterns
    expecting = (e for e in matched.entries if e.thresholds.model_fields_set & EXPECTATIONS)
    return all(own.isdisjoint(entry.match) for entry in expecting)


def alert_settings(settings: BrokerSettings, snapshot: Snapshot) -> AlertSettings:
    said = AlertSettings(thresholds=settings.thresholds.model_dump(exclude_none=True))
    matcher = settings.matcher
    for name in sorted(_names(snapshot)) if matcher.entries else ():
        matched = matcher[name]
        options = matched.options
        if options.exempt:
            said.exempt += [(name, alert) for alert in options.exempt]
        if options.critical:
            said.critical.append(name)
            if matched.labels:
                said.labels[name] = matched.labels
        if options.owner:
            said.owners[name] = options.owner
        if matched.thresholds:
            said.destination_thresholds[name] = matched.thresholds
    return said


def _names_to_match(snapshot: Snapshot) -> set[str]:
    names = _names(snapshot)
    names.update(each.name for each in snapshot.durable_subscriptions)
    return names | {each.name for each in snapshot.other_backlogs if each.link}


def _names(snapshot: Snapshot) -> set[str]:
    names = {each.name for each in (*snapshot.queues, *snapshot.topics)}
    names.update(address.name for address in snapshot.addresses)
    return names | {subscription.topic for subscription in snapshot.durable_subscriptions}
