"""Made-up snapshots, and the status of them."""

import time

from amq_exporter.history.broker import History
from amq_exporter.settings import BrokerSettings
from amq_exporter.snapshot import Broker, Queue, Snapshot, Verdict
from amq_exporter.status.model import Query
from amq_exporter.status.survey import Source, survey


def snapshot(label="mq", age=0, **fields):
    usual = {"broker": Broker("classic", label, active=True), "judged": True}
    return Snapshot(label, time.time() - age, **({} if "failure" in fields else usual) | fields)


def queue(name, messages=0, **fields):
    return Queue(name, messages=messages, enqueued=messages, **fields)


def verdict(symptom, name, value=2, limit=1, **fields):
    broken = None not in (value, limit) and value > limit
    state = {"broken": broken, "unresolved": broken} | fields
    return Verdict(symptom.name, symptom.alert, name, None, value, limit, **state)


def surveyed(*snapshots, settings=None, names_clients=False, **query):
    """A name in place of a snapshot is a broker that has not been scraped."""
    settings = BrokerSettings.model_validate({"url": "mq:8161", **(settings or {})})
    sources = [
        Source(each, settings)
        if isinstance(each, str)
        else Source(each.label, settings, [each], [History()])
        for each in snapshots
    ]
    return survey(sources, Query(**query), names_clients)
