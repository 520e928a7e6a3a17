"""The recipes of docs/security.md, on real brokers in a state that needs every operation."""

import ast
import json
import re
import urllib.request

import pytest

from tests.faults.fixtures import failed_collectors, reason
from tests.faults.proxy import Proxy
from tests.lab.processes import ROOT, free_port
from tests.settings.pages import example, page
from tests.web.requests import basic

MONITOR = {"username": "exporter", "password": "pä$s#1"}


def documented_operations():
    table = page("broker-calls.md").partition("## Attributes")[0]
    return set(re.findall(r"^\| `(\w+)` \| (?:Classic|Artemis|both) ", table, re.M))


def test_the_page_lists_every_operation_in_the_source():
    called = {
        node.args[1].value.partition("(")[0]
        for file in (ROOT / "amq_exporter").rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "Exec"
    }
    assert called == documented_operations()


async def operations_used(lab, broker, reader, **login):
    """Scrapes a broker with a message held and a queue spilling; nothing may fail."""
    broker.send("held")
    broker.consumer("held").receive(then="hold")
    broker.send("ticks", count=400, size=100_000, persistent=False)
    broker.consumer("ticks", prefetch=0)
    proxy = lab.own(Proxy(broker))
    metrics = await reader(proxy.address, **login).scrape()

    assert (reason(metrics), failed_collectors(metrics)) == (None, set())
    missing = metrics.by("signal", "activemq_signal_missing").keys()
    assert missing == ({"deadlocks"} if broker.flavor == "artemis" else set())
    assert metrics.get("activemq_queue_spilling", "ticks") == 1
    assert metrics.get("activemq_queue_oldest_message_age_seconds", "held") is not None
    assert metrics.get("activemq_jvm_heap_used_bytes")
    sent = [item for request in proxy.requests for item in json.loads(request.body)]
    assert {item["type"] for item in sent} == {"search", "read", "exec"}
    return {item["operation"] for item in sent if item["type"] == "exec"}


@pytest.mark.brokers("classic")
async def test_the_jolokia_policy(lab, reader, tmp_path):
    policy = tmp_path / "jolokia-access.xml"
    policy.write_text(example("security.md", "xml"))
    broker = lab.new_broker(jolokia={"policyLocation": policy.as_uri()})
    peer = f'uri="static:(tcp://127.0.0.1:{free_port()})"'
    link = f'<networkConnectors><networkConnector name="link" {peer}/></networkConnectors>'
    broker.configure(elements=link).start()

    assert await operations_used(lab, broker, reader) == {
        "connectionCount",
        "cursorSize",
        "findDeadlockedThreads",
    }
    with pytest.raises(RuntimeError, match="forbidden"):
        broker.execute(broker.queue_mbean("held"), "browse()")
    with pytest.raises(RuntimeError, match="forbidden"):
        broker.purge("held")
    with pytest.raises(RuntimeError, match="forbidden"):
        broker.jolokia(type="write", mbean=broker.mbean, attribute="MemoryLimit", value=1)
    with pytest.raises(RuntimeError, match="forbidden"):
        broker.read("java.lang:type=Runtime", "InputArguments")
    connector = f"{broker.mbean},connector=networkConnectors,networkConnectorName=link"
    with pytest.raises(RuntimeError, match="forbidden"):
        broker.read(connector, "Password")


def add_monitor_role(etc):
    def edit(name, change):
        (etc / name).write_text(change((etc / name).read_text()))

    edit("artemis-users.properties", lambda text: text + "\nexporter = p\\u00e4$s#1\n")
    edit("artemis-roles.properties", lambda text: text + "\nmonitor = exporter\n")
    edit("artemis.profile", lambda text: text.replace("ROLES='amq'", "ROLES='amq,monitor'"))
    readers = r'(method="(?:list|get|is)\*" roles="amq)"'
    edit("management.xml", lambda text: re.sub(readers, r'\1,monitor"', text))


def status_as_monitor(broker, **request):
    headers = basic(*MONITOR.values()) | {
        "Origin": "http://localhost",
        "Content-Type": "application/json",
    }
    with urllib.request.urlopen(
        urllib.request.Request(broker.url, json.dumps(request).encode(), headers)
    ) as response:
        return json.load(response)["status"]


@pytest.mark.brokers("artemis-2.40")
async def test_the_artemis_role(lab, reader):
    broker = lab.new_broker().configure()
    add_monitor_role(broker.instance / "etc")
    broker.start()

    used = await operations_used(lab, broker, reader, **MONITOR)
    assert used == {
        "findDeadlockedThreads",
        "getAddressSettingsAsJSON",
        "listConsumers",
        "listPreparedTransactions",
    }
    call = {"type": "exec", "mbean": broker.queue_mbean("held")}
    assert status_as_monitor(broker, operation="removeAllMessages()", **call) == 403
    assert status_as_monitor(broker, operation="browse()", **call) == 403
    assert status_as_monitor(broker, operation="listDeliveringMessages", **call) == 200
