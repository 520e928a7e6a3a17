"""What a team has said of its destinations: traffic, consumers and error queues of its own."""

import pytest

from tests.diagnosis.commands import Check
from tests.lab.exporter import faster, http_get
from tests.lab.watch import Alert
from tests.stories.status_page import findings_on

PAGE, LOW, FEW = "ActiveMQCriticalQueueFailing", "ActiveMQTrafficLow", "ActiveMQTooFewConsumers"
GROWING, SHARE = "ActiveMQDLQGrowing", "ActiveMQDeadLetterRatioHigh"
RUNBOOK = "https://wiki.example/orders?a=%20&b={{x}}"
TIER = 'gold "1" {{ .x }} \\'
SETTINGS = [
    {"match": ".*", "owner": "shop", "exempt": ["ActiveMQMessagesTooOld"]},
    {"match": r"bad\.silent", "critical": True, "runbook_url": RUNBOOK, "labels": {"tier": TIER}},
    {"match": r".*\.(silent|news|gone)", "thresholds": {"max_silence_seconds": "3m"}},
    {"match": r".*\.slow", "thresholds": {"min_enqueued_per_second": 0.35}},
    {"match": r".*\.(pair|feed)", "thresholds": {"min_consumers": 2}},
]


def delete_queue(broker, name):
    operation = "removeQueue" if broker.flavor == "classic" else "destroyQueue"
    broker.execute(broker.mbean, f"{operation}(java.lang.String)", name)


def evidence(findings, subject):
    return " ".join(found["evidence"] for found in findings if found["subject"] == subject)


@pytest.mark.heavy
def test_too_little_traffic_and_too_few_consumers(lab, broker):
    kinds = {"silent": "queue", "slow": "queue", "gone": "queue", "news": "topic"}
    senders = {
        f"{twin}.{name}": broker.producer(f"{twin}.{name}", kind)
        for twin in ("bad", "good")
        for name, kind in kinds.items()
    }
    consumers = {
        f"{twin}-{name}-{number}": broker.consumer(
            f"{twin}.{name}",
            kind,
            client_id=f"{twin}-{name}-{number}",
            durable="feed" if (kind, number) == ("topic", 1) else None,
        )
        for twin in ("bad", "good")
        for name, kind in (("pair", "queue"), ("feed", "topic"))
        for number in (1, 2)
    }
    exporter = lab.exporter(broker, config={"destinations": SETTINGS})
    amounts = dict.fromkeys(senders, 15)

    def traffic():
        for name, amount in amounts.items():
            senders[name].send(amount, persistent=False)

    watch = lab.watch(exporter, history=0)
    watch.minutes(6, traffic)
    watch.incident_starts()
    for name in ("bad.silent", "bad.news", "bad.gone"):
        del amounts[name]
    amounts["bad.slow"] = 1
    senders["bad.gone"].close()
    delete_queue(broker, "bad.gone")
    consumers["bad-pair-2"].close()
    consumers["bad-feed-1"].close()
    watch.minutes(5, traffic)

    limits = {"silent": 3, "news": 3, "gone": 3, "slow": 0, "pair": 2, "feed": 2}
    alerts = {
        Alert(FEW if limit == 2 else LOW, f"bad.{name}"): limit for name, limit in limits.items()
    }
    alerts[Alert(PAGE, "bad.silent")] = 3
    assert watch.firing() == watch.fired() == alerts.keys()
    for alert, limit in alerts.items():
        # The limit may be passed in the half minute before the first scrape of the incident.
        assert limit - 0.5 <= watch.minutes_until(alert) <= limit + 2, alert
    [labelled] = watch.query('ALERTS{tier!=""}')
    assert {(each["alertname"], each["tier"], each["runbook_url"]) for each, _ in labelled} == {
        (name, TIER, RUNBOOK) for name in (PAGE, LOW)
    }
    shown = findings_on(http_get(exporter.url))
    said = {name: texts["warning"] for name, texts in shown.items() if "warning" in texts}
    assert said.keys() == {alert.destination for alert in alerts}
    assert "nothing for 5 min; usually 30 a minute" in said["bad.silent"]
    assert "only 2 a minute; usually 30 a minute" in said["bad.slow"]
    assert "no longer exists" in said["bad.gone"]
    assert "the last to leave was bad-pair-2" in said["bad.pair"]
    assert "the last to leave was bad-feed-1" in said["bad.feed"]

    for name, sender in senders.items():
        if name.startswith("good"):
            sender.send(2000, persistent=False, background=True, pause_ms=10)
    flags = f"--broker.url={broker.address}", f"--config.file={exporter.config_file}"
    findings = Check(*flags, "--interval=5", env=faster(50)).findings
    assert findings.subjects("traffic_low") == {"bad.silent", "bad.news", "bad.slow"}
    assert findings.subjects("too_few_consumers") == {"bad.pair", "bad.feed"}
    assert findings.subjects("critical_queue_failing") == {"bad.silent"}

    amounts |= {"bad.silent": 15, "bad.slow": 15, "bad.news": 15, "bad.gone": 15}
    senders["bad.gone"] = broker.producer("bad.gone")
    broker.consumer("bad.pair")
    broker.consumer("bad.feed", "topic")
    watch.minutes(3, traffic)
    assert watch.firing() == set()


ROUTES = [
    {
        "match": "invoices",
        "owner": "billing",
        "critical": True,
        "dead_letters_to": "invoices.error",
    },
    {"match": "refunds", "owner": "billing", "critical": True, "dead_letters_to": "refunds.error"},
    {"match": "mail", "owner": "post", "critical": True, "dead_letters_to": "shared.error"},
    {"match": "sms", "owner": "phone", "critical": True, "dead_letters_to": "shared.error"},
]


@pytest.mark.heavy
def test_an_applications_own_error_queue(lab, broker):
    sources = [entry["match"] for entry in ROUTES]
    clients = {name: (broker.producer(name), broker.consumer(name)) for name in sources}
    errors = {name: broker.producer(f"{name}.error") for name in ("invoices", "shared")}
    broker.send("refunds.error", 20)
    exporter = lab.exporter(broker, config={"destinations": ROUTES})

    def traffic(*failing):
        for name in failing:
            errors[name].send(10)
        for producer, consumer in clients.values():
            producer.send(10)
            consumer.receive(10)

    watch = lab.watch(exporter, history=0)
    watch.minutes(3, traffic)
    watch.incident_starts()
    watch.minutes(32, lambda: traffic("invoices", "shared"))

    [fired] = watch.query('max_over_time(ALERTS{severity!="info", alertstate="firing"}[1h])')
    assert {(each["alertname"], each["destination"], each.get("owner")) for each, _ in fired} == {
        (PAGE, "invoices", "billing"),
        (SHARE, "invoices", "billing"),
        (GROWING, "invoices.error", "billing"),
        (GROWING, "shared.error", None),
    }
    assert watch.minutes_until(Alert(PAGE, "invoices")) <= 2
    shown = findings_on(http_get(exporter.url))
    assert "100% of its messages fail and go to invoices.error" in shown["invoices"]["critical"]
    assert "source: invoices, with" in shown["invoices.error"]["warning"]
    assert "it is shared by mail, sms" in shown["shared.error"]["warning"]

    for producer, consumer in clients.values():
        producer.send(1000, background=True, pause_ms=20)
        consumer.receive(1000, background=True)
    for producer in errors.values():
        producer.send(1000, background=True, pause_ms=40)
    flags = f"--broker.url={broker.address}", f"--config.file={exporter.config_file}"
    findings = Check(*flags, "--interval=5", env=faster(50)).findings
    assert findings.subjects("critical_queue_failing") == {"invoices"}
    assert findings.subjects("dead_letters_growing") == {"invoices.error", "shared.error"}
    assert "source:" not in evidence(findings, "shared.error")
    assert not findings.subjects("no_consumers")
