"""A topic's subscribers are backlogs like any queue."""

import socket

import pytest

from tests.diagnosis.commands import Check
from tests.lab.exporter import faster
from tests.lab.watch import Alert

PAGE = "ActiveMQCriticalQueueFailing"
SETTINGS = [
    {"match": r"(VirtualTopic\.)?(bad|good)\..*", "critical": True, "owner": "shop"},
    {"match": "archive", "owner": "records", "critical": False},
    {"match": "ordinary", "owner": "news"},
]


def alerts(watch):
    [found] = watch.query('max_over_time(ALERTS{severity!="info", alertstate="firing"}[2h])')
    return [labels for labels, _ in found if "destination" in labels]


def subscribe(broker, twin):
    """By the client's id: the topic to send to, and the subscriber."""
    wildcard = f"{twin}.wild.{'>' if broker.flavor == 'classic' else '#'}"
    kinds = {
        "durable": (f"{twin}.durable", f"{twin}.durable", "topic", "audit"),
        "plain": (f"{twin}.plain", f"{twin}.plain", "topic", None),
        "dead": (f"{twin}.dead", f"{twin}.dead", "topic", "audit.v2"),
        "wild": (f"{twin}.wild.eu", wildcard, "topic", None),
    }
    if broker.flavor == "classic":
        topic = f"VirtualTopic.{twin}.orders"
        kinds["virtual"] = topic, f"Consumer.billing.{topic}", "queue", None
    return {
        f"{twin}-{name}": (
            topic,
            broker.consumer(source, kind, durable=durable, client_id=f"{twin}-{name}"),
        )
        for name, (topic, source, kind, durable) in kinds.items()
    }


@pytest.mark.heavy
def test_subscribers_that_hang_or_die(lab, broker):
    clients = subscribe(broker, "bad") | subscribe(broker, "good")
    senders = {name: broker.producer(topic, "topic") for name, (topic, _) in clients.items()}
    for topic in ("good.plain", "ordinary"):
        broker.consumer(topic, "topic", durable="archive", client_id=f"of-{topic}").close()
    ordinary = broker.producer("ordinary", "topic")
    exporter = lab.exporter(broker, config={"destinations": SETTINGS})
    working = set(clients)

    def traffic():
        ordinary.send(5)
        for name, sender in senders.items():
            sender.send(5)
            name in working and clients[name][1].receive(5)

    watch = lab.watch(exporter, history=0)
    watch.minutes(4, traffic)
    watch.incident_starts()
    working = {name for name in clients if name.startswith("good")}
    clients["bad-dead"][1].close()
    watch.minutes(7, traffic)

    wildcard = "bad.wild.>" if broker.flavor == "classic" else "bad.wild.#"
    failing = {topic for name, (topic, _) in clients.items() if name not in working}
    failing = failing - {"bad.wild.eu"} | {wildcard}
    fired = alerts(watch)
    assert {(each["destination"], each["owner"]) for each in fired} == {
        (t, "shop") for t in failing
    }
    assert all(4 <= watch.minutes_until(Alert(PAGE, topic)) <= 6 for topic in failing)
    pages = {each["destination"]: each for each in fired if each["alertname"] == PAGE}
    assert (pages["bad.dead"]["subscription"], pages["bad.dead"]["client_id"]) == (
        "audit.v2",
        "bad-dead",
    )
    metrics = exporter.scrape()
    for name, (topic, _) in clients.items():
        topic = wildcard if name == "bad-wild" else topic
        pieces = metrics.select("activemq_symptom_detail", destination=topic, alert=PAGE)
        text = "".join(piece.labels["text"] for piece in pieces)
        assert (name in text) == (name not in working), text
    assert metrics.get("activemq_backlog_messages", "bad.plain") == 70

    flags = f"--broker.url={broker.address}", f"--config.file={exporter.config_file}"
    findings = Check(*flags, "--interval=6", env=faster(170)).findings
    assert findings.subjects("critical_queue_failing") == failing
    assert "subscription audit of bad-durable" in str(findings)

    clients["bad-dead"] = (
        "",
        broker.consumer("bad.dead", "topic", durable="audit.v2", client_id="bad-dead"),
    )
    for name in clients.keys() - working:
        clients[name][1].receive(70)
    working = set(clients)
    watch.minutes(2, traffic)
    assert watch.firing() == set()


@pytest.mark.heavy
@pytest.mark.brokers("classic")
def test_a_hung_consumer_of_a_wildcard_queue_is_named(lab, broker):
    broker.create_queues(["orders.eu", "orders.us"])
    broker.consumer("orders.>", client_id="everywhere")
    broker.send("orders.eu", 3)
    exporter = lab.exporter(broker)
    watch = lab.watch(exporter, history=11)

    assert watch.fired() == {Alert("ActiveMQConsumersStalled", "orders.eu")}
    named = exporter.scrape().select("activemq_queue_stuck_consumer_info")
    assert [(s.labels["destination"], s.labels["client_id"]) for s in named] == [
        ("orders.eu", "everywhere")
    ]


@pytest.mark.heavy
@pytest.mark.brokers("classic")
def test_a_subscriber_that_acknowledges_in_batches_is_quiet_from_its_first(lab, broker):
    options = {"transacted": False, "dups_ok": True, "prefetch": 100}
    clients = [
        (broker.producer(topic, "topic"), broker.consumer(topic, "topic", **options))
        for topic in ("seasoned", "new")
    ]
    clients[0][0].send(60)
    clients[0][1].receive(60, "hold")
    exporter = lab.exporter(broker)
    watch = lab.watch(exporter, history=0)
    watch.minutes(12, lambda: [(each.send(), taker.receive(1, "hold")) for each, taker in clients])

    assert {alert.destination for alert in watch.fired()} == {"new"}
    assert "If it uses DUPS_OK_ACKNOWLEDGE, this is no fault." in exporter.scrape().text


def leave_an_mqtt_session(port, client, topic):
    """MQTT 3.1.1: connects with a session that lasts, subscribes at least once, and is gone."""

    def packet(kind, body):
        return bytes([kind, len(body)]) + body

    def text(value):
        return len(value).to_bytes(2) + value.encode()

    with socket.create_connection(("127.0.0.1", port), timeout=60) as connection:
        replies = connection.makefile("rb")
        connection.sendall(packet(0x10, text("MQTT") + bytes([4, 0, 0, 60]) + text(client)))
        assert replies.read(4) == bytes([0x20, 2, 0, 0])
        connection.sendall(packet(0x82, bytes([0, 1]) + text(topic) + bytes([1])))
        assert replies.read(5) == bytes([0x90, 3, 0, 1, 1])


@pytest.mark.heavy
@pytest.mark.brokers("artemis-2.40")
def test_a_dead_mqtt_or_shared_subscriber_takes_its_topics_settings(lab, broker):
    leave_an_mqtt_session(broker.port, "gateway", "bad/mqtt")
    leave_an_mqtt_session(broker.port, "phone", "ordinary")
    broker.consumer(r"bad.shared::audit\.v2", "topic").close()
    for topic in ("bad.mqtt", "bad.shared", "ordinary"):
        broker.send(topic, 20, "topic")
    watch = lab.watch(lab.exporter(broker, config={"destinations": SETTINGS}), history=17)

    pages = [each for each in alerts(watch) if each["severity"] == "critical"]
    assert {each["destination"] for each in alerts(watch)} == {"bad.mqtt", "bad.shared"}
    assert {(p["subscription"], p.get("client_id"), p["owner"]) for p in pages} == {
        ("bad.mqtt", "gateway", "shop"),
        ("audit.v2", None, "shop"),
    }


def test_very_many_topics_are_summed_but_for_those_that_matter(lab, broker):
    names = [f"device.{number:03}" for number in range(300)]
    add = {"operation": "addTopic"}
    if broker.flavor == "artemis":
        add = {"operation": "createAddress"}
    routing = ["MULTICAST"] * (broker.flavor == "artemis")
    broker.post(
        [{"type": "exec", "mbean": broker.mbean, "arguments": [n, *routing], **add} for n in names]
    )
    entries = [
        {"match": r"device\.298", "owner": "vip"},
        {"match": r"device\..*", "owner": "fleet", "thresholds": {"max_age_seconds": 60}},
    ]
    exporter = lab.exporter(broker, config={"destinations": entries, "max_topics": 20})
    exporter.scrape()
    broker.consumer("device.299", "topic", durable="cloud", client_id="gateway").close()
    broker.send("device.299", 3, "topic")
    broker.send("device.250", 7, "topic")
    for _ in range(4):
        metrics = exporter.scrape()
        exporter.step(30)

    shown = {s.labels["destination"] for s in metrics.samples if "destination" in s.labels}
    assert {name for name in shown if name.startswith("device")} == {*names[:20], *names[-2:]}
    assert metrics.get("activemq_other_topics") == 278
    assert metrics.get("activemq_other_topics_enqueued_total") >= 7
