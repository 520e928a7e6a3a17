"""Real replies with one thing wrong: only that thing is lost."""

import pytest

from tests.faults.fixtures import DEPTHS, depths, failed_collectors, reason

THROWN = "java.lang.IllegalStateException"


def change_orders(change):
    def in_item(request, item):
        if "QueueSize" in request.get("attribute", ()) and item["status"] == 200:
            change(next(bean for bean in item["value"].values() if bean["Name"] == "orders"))

    return lambda exchange: exchange.rewrite(in_item)


def fail_pattern(pattern, **error):
    def in_item(request, item):
        if request["mbean"].endswith(pattern):
            item.pop("value", None)
            item.update(error)

    return lambda exchange: exchange.rewrite(in_item)


@pytest.mark.parametrize(
    ("value", "failed"),
    [
        (f"ERROR: boom (class {THROWN})", {"queues"}),
        ({".error": True, "error": "boom", "error_type": THROWN}, {"queues"}),
        ("Unsupported", {"queues"}),
        ("[Object limit exceeded]", {"queues"}),
        (f"ERROR: boom on queue InstanceNotFound (class {THROWN})", {"queues"}),
        ("ERROR: No such attribute: X (class javax.management.AttributeNotFoundException)", set()),
        (-1, set()),
        (None, set()),
        ("3", set()),
        (True, set()),
        (float("nan"), set()),
        (2**70, set()),
    ],
    ids=str,
)
async def test_a_value_that_is_no_count_is_absent(proxy, reader, value, failed):
    proxy.fail(change_orders(lambda bean: bean.update(QueueSize=value)), only="QueueSize")
    metrics = await reader(proxy.address).scrape()
    assert depths(metrics) == {"invoices": 5}
    assert metrics.get("activemq_queue_enqueued_total", "orders") == 3
    assert failed_collectors(metrics) == failed


async def test_an_attribute_that_an_old_broker_lacks(proxy, reader):
    proxy.fail(change_orders(lambda bean: bean.pop("ExpiredCount")), only="QueueSize")
    metrics = await reader(proxy.address).scrape()
    assert metrics.by("destination", "activemq_queue_expired_total") == {"invoices": 0}
    assert (depths(metrics), failed_collectors(metrics)) == (DEPTHS, set())


async def test_a_queue_that_vanishes_in_the_middle_of_a_read(proxy, reader):
    gone = {".error": True, "error_type": "javax.management.InstanceNotFoundException"}
    proxy.fail(change_orders(lambda b: b.update(dict.fromkeys(b, gone))), only="QueueSize")
    metrics = await reader(proxy.address).scrape()
    assert (depths(metrics), failed_collectors(metrics)) == ({"invoices": 5}, set())
    assert not metrics.select("activemq_queue_dlq", destination="orders")


@pytest.mark.parametrize("status", [400, 403, 500])
async def test_refused_queues_are_never_an_empty_success(proxy, reader, status):
    error = "cannot read the queue called No such attribute InstanceNotFoundException"
    proxy.fail(fail_pattern("=Queue,destinationName=*", status=status, error=error))
    metrics = await reader(proxy.address).scrape()
    assert depths(metrics) == {}
    assert "queues" in failed_collectors(metrics)
    assert metrics.get("activemq_broker_active") == 1


async def test_queues_that_the_login_is_not_shown(proxy, reader):
    proxy.fail(fail_pattern("=Queue,destinationName=*", status=404))
    metrics = await reader(proxy.address).scrape()
    assert "queues" in failed_collectors(metrics)
    assert metrics.get("activemq_destinations_omitted", reason="hidden") == len(DEPTHS)


async def test_a_broker_that_the_login_is_not_shown(proxy, reader):
    proxy.fail(fail_pattern("brokerName=*", value=[]))
    assert reason(await reader(proxy.address).scrape()) == "no_broker"


async def test_a_broker_that_is_still_starting_is_logged_quietly(proxy, reader, logs):
    exporter = reader(proxy.address)

    def unregistered(request, item):
        if "Slave" in request.get("attribute", ()):
            item.update(status=404, value=None)

    proxy.fail(lambda exchange: exchange.rewrite(unregistered))
    assert reason(await exporter.scrape()) == "not_started"
    proxy.heal()
    assert depths(await exporter.scrape()) == DEPTHS
    assert [entry["log_level"] for entry in logs] == ["info", "info"]


@pytest.mark.parametrize(
    ("written", "name"),
    [(rb"a\u001;b", "a\x1bb"), (rb"a\ud800b", "a\ufffdb"), (b"a\xffb", "a\ufffdb")],
)
async def test_one_name_that_breaks_the_json_loses_nothing(proxy, reader, written, name):
    def fault(exchange):
        exchange.reply(200, exchange.upstream()[1].replace(b'"orders"', b'"%s"' % written))

    proxy.fail(fault, only="QueueSize")
    assert depths(await reader(proxy.address).scrape()) == {name: 3, "invoices": 5}
