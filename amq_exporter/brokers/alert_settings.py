"""What the user has said about each destination's alerts."""

from amq_exporter.settings import BrokerSettings
from amq_exporter.snapshot import AlertSettings, Snapshot


def alert_settings(settings: BrokerSettings, snapshot: Snapshot) -> AlertSettings:
    """For each key the first matching entry that sets it wins, and then the older settings."""
    said = AlertSettings(thresholds=settings.thresholds.model_dump(exclude_none=True))
    if not (settings.critical or settings.exempt or settings.destinations):
        return said
    names = {d.name for d in (*snapshot.queues, *snapshot.topics)}
    names |= {address.name for address in snapshot.addresses}
    names |= {subscription.topic for subscription in snapshot.durable_subscriptions}
    overrides = [e.thresholds.model_dump(exclude_none=True) for e in settings.destinations]
    for name in sorted(names):
        owner = critical = exempt = None
        thresholds: dict[str, float] = {}
        for entry, own in zip(settings.destinations, overrides, strict=True):
            if entry.match.match(name):
                owner = owner or entry.owner
                critical = entry.critical if critical is None else critical
                exempt = entry.exempt if exempt is None else exempt
                thresholds = own | thresholds
        if exempt is None:
            exempt = [alert for alert, patterns in settings.exempt.items() if patterns.match(name)]
        said.exempt += [(name, alert) for alert in dict.fromkeys(exempt)]
        if settings.critical.match(name) if critical is None else critical:
            said.critical.append(name)
        if owner:
            said.owners[name] = owner
        if thresholds:
            said.destination_thresholds[name] = thresholds
    return said
