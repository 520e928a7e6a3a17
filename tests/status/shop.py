"""A real broker with a quarter of an hour of incidents behind it, for tests and for pictures."""

from tests.lab.processes import free_port

ODD = "<img src=x onerror=document.title=1></b><script>[red]&amp;%s #ü/+\x1b[2J" + "w" * 99
DESTINATIONS = [
    {"match": r"orders\..*", "critical": True, "owner": "shop"},
    {"match": r"orders\.paid", "thresholds": {"max_age_seconds": "5m"}},
    {"match": "invoices|refunds", "owner": "billing"},
    {"match": "emails|prices", "owner": "marketing"},
    {"match": r"audit\.archive", "exempt": "all"},
]


def stage(lab, odd_names=True, minutes=14):
    """The broker, and an exporter that has watched it and a broker that is down."""
    broker = lab.broker()
    brokers = [
        {"name": "mq-1", "url": broker.address},
        {"name": 'a&b "<i>"' if odd_names else "mq-2", "url": f"127.0.0.1:{free_port()}"},
    ]
    config = {
        "brokers": brokers,
        "destinations": DESTINATIONS,
        "thresholds": {"stall_seconds": "8m"},
    }
    exporter = lab.exporter(config=config)
    names = "orders.paid", "orders.new", "emails", "invoices"
    producers = {name: broker.producer(name, client_id=f"web-{name}") for name in names}
    consumers = {name: broker.consumer(name, client_id=f"app-{name}") for name in names}
    broker.consumer("prices", "topic", durable="cache", client_id="storefront").close()
    exporter.scrape()
    broker.send("prices", 4, "topic")
    broker.send("audit.archive", 120)
    broker.send(ODD if odd_names else "ticks", 400, size=100_000, persistent=False)
    broker.dead_letter("refunds", 2)
    producers["invoices"].send(5)
    consumers["invoices"].receive(then="hold")
    for step in range(2 * minutes):
        count = 40 + step * 7 % 23
        for name, sent, taken in (
            ("orders.paid", count, count * (step < 12)),
            ("orders.new", count, count),
            ("emails", 15 + 200 * (step == 2 * minutes - 6), 30 if step > 2 * minutes - 6 else 15),
        ):
            producers[name].send(sent, persistent=False)
            if taken:
                consumers[name].receive(taken)
        if step == 11:
            consumers["orders.paid"].close()
        exporter.step(30)
        exporter.scrape()
    return broker, exporter
