"""What the user has said about each destination's alerts."""

import asyncio

from amq_exporter.brokers.subscribers import note_topics
from amq_exporter.settings import BrokerSettings
from amq_exporter.snapshot import AlertSettings, Snapshot

_MANY_TOPICS = 200


async def match_destinations(settings: BrokerSettings, snapshot: Snapshot) -> None:
    """Matches the names that are new in a thread, so that later lookups cannot hold others up."""
    matcher, names = settings.matcher, _names(snapshot)
    names.update(each.name for each in snapshot.durable_subscriptions)
    names.update(each.name for each in snapshot.other_backlogs if each.link)
    if matcher.keys() >= names:
        counts = matcher.count(names)
    else:
        counts = await asyncio.to_thread(matcher.count, names)
    mark_error_queues(settings, snapshot)
    if len(snapshot.topics) > _MANY_TOPICS:
        await asyncio.to_thread(note_topics, snapshot, matcher)
    else:
        note_topics(snapshot, matcher)
    failed = any(snapshot.collectors.get(name) for name in ("topics", "addresses"))
    all_hidden = snapshot.omitted.get("hidden") and not snapshot.queues
    if snapshot.has_every_queue and not failed and not all_hidden:
        snapshot.setting_matches = counts


def mark_error_queues(settings: BrokerSettings, snapshot: Snapshot) -> None:
    """After the collectors, which would take these for places where the broker puts messages."""
    if names := settings.matcher.error_queues:
        for queue in snapshot.queues:
            queue.dlq |= queue.name in names
        sources = (settings.matcher[each.name] for each in (*snapshot.queues, *snapshot.topics))
        targets = (source.options.dead_letters_to for source in sources if not source.wanted)
        snapshot.error_queues_of_the_unwanted = sorted(set(filter(None, targets)))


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


def _names(snapshot: Snapshot) -> set[str]:
    names = {each.name for each in (*snapshot.queues, *snapshot.topics)}
    names.update(address.name for address in snapshot.addresses)
    return names | {subscription.topic for subscription in snapshot.durable_subscriptions}
