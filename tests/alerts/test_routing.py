"""The routing example on a real Alertmanager: whatever else fires, each queue reaches its owner."""

import re

from amq_exporter.settings.destinations import EXEMPTIBLE
from tests.alerts.pack import ALERTS
from tests.lab.alertmanager import Alertmanager
from tests.lab.processes import wait_until


def alert(name, **labels):
    about = labels.get("destination", "the broker")
    return {
        "labels": {"alertname": name, "broker": "mq", **ALERTS[name]["labels"], **labels},
        "annotations": {
            "summary": "Trouble.",
            "description": f"About {about}.",
            "runbook_url": "x",
        },
    }


def test_no_inhibition_hides_a_queue_and_owners_get_their_own(tmp_path):
    wanted = [name for name in EXEMPTIBLE[1:] if ALERTS[name]["labels"]["severity"] != "info"]
    broker_wide = ALERTS.keys() - {*EXEMPTIBLE, "ActiveMQBrokerDown"}
    manager = Alertmanager(
        tmp_path / "manager", lambda text: re.sub(r"wait: \w+", "wait: 1s", text)
    )
    try:
        manager.post(
            [
                *map(alert, broker_wide),
                *(alert(name, destination=f"queue-of-{name}") for name in wanted),
                alert("ActiveMQCriticalQueueFailing", destination="cards", owner="payments"),
                alert("ActiveMQMessagesTooOld", destination="cards", owner="payments"),
                alert("ActiveMQMessagesTooOld", destination="refunds", owner="payments"),
                alert("ActiveMQSpillOnset", destination="refunds", owner="payments"),
                alert("ActiveMQSpillOnset", destination="<!here> & co", owner="payments"),
            ]
        )

        def owned():
            return {(n.receiver, n.title) for n in manager.received if "payments" in n.receiver}

        def unheard_of():
            return [n for n in wanted if f"About queue-of-{n}." not in str(manager.received)]

        wait_until(lambda: len(owned()) == 2 and not unheard_of(), "the notifications", timeout=20)
    finally:
        manager.kill()

    assert owned() == {
        ("payments-page", "[FIRING] cards on mq: Trouble."),
        ("payments-ticket", "[FIRING] refunds, ‹!here> & co on mq: Trouble. (3 alerts)"),  # noqa: RUF001
    }
    assert "About &lt;!here&gt; &amp; co.\nSince: " in "".join(n.text for n in manager.received)
