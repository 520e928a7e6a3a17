"""Reading the broker plugin's report, against the fake."""

REDELIVERED = "activemq_queue_redelivered_total"


def install(classic, report):
    return classic.add(
        f"{classic.mbean},service=AmqExporter", {"Destinations": report, "Errors": 0}
    )


async def test_without_the_plugin_its_counts_are_absent_and_nothing_fails(classic, exporter):
    classic.queue("orders", 1)
    metrics = await exporter.scrape()

    assert metrics.get(REDELIVERED, "orders") is None
    assert metrics.get("activemq_scrape_collector_success", collector="plugin") == 1


async def test_names_are_text_and_a_queue_without_a_line_has_counted_nothing(classic, exporter):
    classic.queue("a&b c", 1)
    classic.queue("idle")
    install(classic, "queue=a%26b+c&redelivered=7&dead_lettered=2&dlq.D%26Q=2&from_the_future=1\n")
    metrics = await exporter.scrape()

    assert metrics.by("destination", REDELIVERED) == {"a&b c": 7, "idle": 0}
    assert metrics.by("dlq", "activemq_queue_dead_letter_target_total") == {"D&Q": 2}


async def test_a_plugin_that_stops_making_sense_costs_only_its_own_counts(classic, exporter):
    classic.queue("orders", 1)
    bean = install(classic, "queue=orders&redelivered=7\n")
    await exporter.scrape()
    bean["Destinations"] = "queue=orders&redelivered=many\n"
    metrics = await exporter.scrape()

    assert metrics.get("activemq_scrape_collector_success", collector="plugin") == 0
    assert metrics.get(REDELIVERED, "orders") is None
    assert metrics.get("activemq_queue_dead_lettered_total", "orders") is None
    assert metrics.get("activemq_queue_messages", "orders") == 1


async def test_the_cap_keeps_queues_that_lose_or_retry(classic, server, reader):
    for name in ("a", "b", "loses", "retries"):
        classic.queue(name)
    install(classic, "queue=loses&lost.failed=1\nqueue=retries&retry_ms=5000\n")
    metrics = await reader(server.address, max_destinations=2).scrape()

    assert set(metrics.by("destination", REDELIVERED)) == {"loses", "retries"}


async def test_past_retries_do_not_hide_that_the_consumer_is_gone(classic, exporter):
    classic.queue("orders", 3)
    install(classic, "queue=orders&retry_ms=600000\n")
    await exporter.scrape()
    metrics = await exporter.scrape()

    assert set(metrics.by("cause", "activemq_queue_cause_info")) == {"no consumer"}
