"""check names the right queue in each incident, on a broker that has them all at once."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.diagnosis.commands import Check, run
from tests.lab.broker import PASSWORD
from tests.lab.processes import wait_until

# A group starts first. So one worker builds the lab, while the other runs what needs no broker.
pytestmark = pytest.mark.xdist_group("first brokers")
FOR_EVER = {"count": 1_000_000, "background": True}
SETTINGS = {
    "classic": {
        "policies": """<policyEntry topic="prices"><pendingMessageLimitStrategy>
          <constantPendingMessageLimitStrategy limit="5"/></pendingMessageLimitStrategy>
          </policyEntry>""",
    },
    "artemis": {
        "address_settings": """
          <address-setting match="payments"><max-delivery-attempts>-1</max-delivery-attempts>
          </address-setting>
          <address-setting match="ticks"><max-size-bytes>2M</max-size-bytes></address-setting>""",
    },
}


def stage_incidents(broker):
    broker.dead_letter("orders", 3)
    broker.dead_letter("refunds", 1)
    broker.send("payments", 1, poison=True)
    unlimited = {"retries": -1} if broker.flavor == "classic" else {}
    broker.consumer("payments", prefetch=1, **unlimited).receive(pause_ms=50, **FOR_EVER)
    broker.send("invoices", 5)
    broker.consumer("invoices").receive(1, then="hold")
    broker.send("ticks", 400, size=100_000, persistent=False)


def test_check_names_each_queue_and_its_trouble(lab):
    broker = lab.broker(**SETTINGS[lab.flavor])
    url = f"--broker.url={broker.address}"
    broker.send("healthy", 5)
    broker.consume("healthy", 5)
    if lab.flavor == "classic":
        clean = run("check", url, "--interval=1")
        assert clean.returncode == 0, clean.stdout
        assert "watching for 1 s" in clean.stderr
        assert "Findings: 0 critical, 0 warning" in clean.stdout
        broker.consumer("prices", "topic", prefetch=1)
        broker.send("prices", 20, "topic", persistent=False)
    stage_incidents(broker)

    file = [f"--broker.config-file={broker.config_file}"] if lab.flavor == "classic" else []
    check = Check(url, "--alerts.threshold=stall_seconds=1", "--browse", *file)
    assert "--browse will read" in check.output
    found = check.findings
    assert check.status == 1
    assert check.failed == []
    assert check.brokers[0]["version"].startswith(lab.release.partition("-")[2])
    assert found.subjects("spilling") == {"ticks"}
    assert found.subjects("consumers_retrying") == {"payments"}
    assert found.subjects("consumers_hung") == {"invoices"}
    assert found.about("healthy") == set()
    evidence = found.one("dead_letters", broker.dlq)["evidence"]
    assert "a sample of 4 came from orders (3), refunds (1)" in evidence
    if lab.flavor == "classic":
        assert "causes: redelivery limit reached (4)" in evidence
        assert found.subjects("messages_discarded_earlier") == {"prices"}
    else:
        assert {"redeliveries", "failure causes"} <= found.subjects("signal_missing")
    assert "BODY" not in check.output
    assert PASSWORD not in check.output


@pytest.mark.brokers("classic")
@pytest.mark.heavy
def test_on_a_busy_broker_check_says_what_it_can_and_cannot_tell(lab):
    broker = lab.broker()
    broker.dead_letter("orders", 2, size=10_000)
    broker.send("busy", 2000, persistent=False)
    broker.consumer("busy").receive(pause_ms=50, **FOR_EVER)
    broker.send("recovering", 1)
    recovering = broker.consumer("recovering", transacted=False, retries=-1)
    recovering.receive(then="recover", pause_ms=50, **FOR_EVER)
    broker.send("DLQ.watched")
    broker.reset_statistics("DLQ.watched")  # Or it too could have got the dead letters.
    broker.consumer("DLQ.watched", prefetch=0)
    broker.send("held", 1)
    broker.execute(broker.queue_mbean("held"), "pause")
    wait_until(lambda: recovering.counts()["redelivered"], "a redelivery")

    broker.send("failing", 2)
    failing = broker.consumer("failing", retries=-1)
    flags = f"--broker.url={broker.address}", "--collector.browse-max-bytes=5000", "--interval=4"
    flags += "--browse", f"--broker.config-file={broker.config_file}"
    with ThreadPoolExecutor() as pool:
        check = pool.submit(Check, *flags)
        while not check.done():  # Works for a while in each transaction, then rolls it back.
            failing.receive(then="hold", pause_ms=700)
            failing.receive(then="rollback")
    found = check.result().findings
    assert "transactions keep restarting" in found.one("consumers_retrying", "failing")["evidence"]
    assert found.about("recovering") == {"consumers_busy"}
    assert "cause: hung or retrying" in found.one("consumers_busy", "recovering")["evidence"]
    assert found.about("busy") == set()
    assert found.about("held") == {"queue_paused"}
    assert (
        "since the start came from orders (2)" in found.one("dead_letters", broker.dlq)["evidence"]
    )
    skipped = found.one("signal_missing", "DLQ samples")["evidence"]
    assert f"skipped {broker.dlq}: its messages are beyond the memory budget" in skipped
    assert "skipped DLQ.watched: it has consumers" in skipped
