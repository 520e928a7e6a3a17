"""The routing example on real Alertmanagers: who is told what, and under which title."""

import re
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

import pytest
import yaml

from amq_exporter.settings.destinations import EXEMPTIBLE
from tests.alerts.pack import ALERTS
from tests.deploy.tools import run
from tests.lab.alertmanager import Alertmanager
from tests.lab.processes import ROOT, wait_until

PAGE, TOO_OLD = "ActiveMQCriticalQueueFailing", "ActiveMQMessagesTooOld"
SLACK_BYTES = 8000
EXAMPLE = yaml.safe_load((ROOT / "alerts/alertmanager/alertmanager.yml").read_text())
NEWEST = pytest.param("newest", marks=[pytest.mark.lengthy, pytest.mark.timeout(900)])


@pytest.fixture(params=["debian", NEWEST])
def start(request, tmp_path):
    """Starts the example, with half a second for each of its minutes."""
    program = request.param == "newest" and run(ROOT / "scripts/build-alertmanager").strip()

    def faster(found):
        return f"{found[1]}: {int(found[2]) * 500 if found[3] == 'm' else 250}ms"

    def edit(text):
        return re.sub(r"(group_wait|group_interval): (\d+)([sm])", faster, text)

    with ExitStack() as stack:

        def started(**options):
            manager = Alertmanager(tmp_path / "manager", edit, program=program, **options)
            stack.callback(manager.kill)
            return manager

        yield started


def ago(seconds):
    return (datetime.now(UTC) - timedelta(seconds=seconds)).isoformat()


def alert(name, **labels):
    """Its texts are as long as real ones."""
    about = labels.get("destination", "the broker")
    return {
        "labels": {"alertname": name, "broker": "mq", **ALERTS[name]["labels"], **labels},
        "annotations": {
            "summary": "Trouble.",
            "description": f"About {about}. {'More detail. ' * 14}End of {name}.",
            "runbook_url": f"https://git.example.com/ops/blob/main/docs/runbooks/{name}.md",
            "dashboard_url": "https://grafana.example.com/d/activemq-destination?" + "v" * 150,
        },
    }


def told(manager, *alerts, receiver="activemq-ticket"):
    """Waits until the receiver has had each alert's whole description."""

    def unheard():
        text = "".join(str(note.text) for note in manager.received if note.receiver == receiver)
        return [each for each in alerts if each["annotations"]["description"] not in text]

    wait_until(lambda: not unheard(), f"notifications to {receiver}", timeout=20)


def titled(manager, title, receiver="activemq-ticket"):
    def found():
        return [n for n in manager.received if n.receiver == receiver and title in n.title]

    return wait_until(found, title, timeout=20)[-1]


def test_with_only_the_slack_hook_every_page_and_warning_arrives_whatever_its_owner(start):
    manager = start(owners=False, unreachable={"activemq-page", "payments-page", "payments-ticket"})
    names = [name for name in EXEMPTIBLE[1:] if ALERTS[name]["labels"]["severity"] != "info"]
    wanted = [
        alert(name, destination=f"{name}-of-{owner}", owner=owner)
        for name in names
        for owner in ("", "payments", "shop")
    ]
    broker_wide = ALERTS.keys() - {*EXEMPTIBLE, "ActiveMQBrokerDown"}

    manager.post([*map(alert, broker_wide), *wanted])

    told(manager, *wanted, alert("ActiveMQStoreFull"))


def test_an_owner_is_told_even_when_the_default_receivers_cannot_be(start):
    manager = start(unreachable={"activemq-page", "activemq-ticket"})
    page = alert(PAGE, destination="cards", owner="payments")
    explained = alert(TOO_OLD, destination="cards", owner="payments")
    warning = alert(TOO_OLD, destination="refunds", owner="payments")

    manager.post([alert("ActiveMQBrokerDown"), page, explained, warning])

    told(manager, page, receiver="payments-page")
    told(manager, page, warning, receiver="payments-ticket")
    assert explained["annotations"]["description"] not in str(manager.received)


def test_an_alert_is_inhibited_only_by_one_that_goes_to_all_its_receivers():
    def severities(matchers):
        found = {name: rule["labels"]["severity"] for name, rule in ALERTS.items()}
        for label, operator, value in (matcher.split() for matcher in matchers):
            found = {
                name: severity
                for name, severity in found.items()
                if (operator == "!=")
                != bool(re.fullmatch(value.strip('"'), name if label == "alertname" else severity))
            }
        return [["info", "warning", "critical"].index(severity) for severity in found.values()]

    for rule in EXAMPLE["inhibit_rules"]:
        assert "owner" in rule["equal"]
        assert min(severities(rule["source_matchers"])) >= max(severities(rule["target_matchers"]))


def test_a_later_warning_and_an_end_each_come_promptly_under_their_own_title(start):
    manager = start()
    first = alert(TOO_OLD, destination="a-first") | {"startsAt": ago(300)}
    second = alert(TOO_OLD, destination="b-second") | {"startsAt": ago(180)}
    manager.post([first])
    told(manager, first)

    manager.post([second])
    told(manager, second)
    manager.post([first | {"endsAt": ago(0)}])
    titled(manager, "[RESOLVED]")
    manager.post([second | {"endsAt": ago(0)}])
    titled(manager, "[RESOLVED] b-second")

    one, two, three, four = manager.received
    assert one.title == "[FIRING] a-first on mq: Trouble."
    assert two.title == "[FIRING] b-second on mq: Trouble."
    assert "About a-first" not in two.text
    assert two.text.endswith("\nStill firing: a-first\n")
    assert three[1:3] == (
        "[RESOLVED] a-first on mq: Trouble.",
        "Resolved: a-first\nStill firing: b-second\n",
    )
    assert "Resolved: b-second" in four.text


def test_the_title_is_the_first_line_and_the_teams_runbook_stands_beside_ours(start):
    manager = start()
    pages = [
        alert(PAGE, destination=name, runbook_url="https://wiki.example/a?b={{c}}")
        for name in ("orders: a.\u00e9", "refunds")
    ]
    for page in pages:
        about = f"{page['labels']['destination']} on mq: no consumer for 6 min, 2,070 waiting"
        page["annotations"]["description"] = f"{about}.\nIn: 2 a second.\nOut: none."

    manager.post(pages)

    told(manager, *pages, receiver="activemq-page")
    page = titled(manager, "orders", "activemq-page")
    assert page.title == "[FIRING] orders: a.\u00e9 on mq: no consumer for 6 min, 2,070 waiting"
    assert "\nYour runbook: https://wiki.example/a?b={{c}}\n" in page.text
    assert "/docs/runbooks/" in page.text
    assert titled(manager, "refunds").title.endswith(" on mq: Trouble.")


def test_the_routes_wait_no_longer_than_the_slack_templates_assume():
    for route in EXAMPLE["route"]["routes"]:
        for key in ("group_wait", "group_interval"):
            assert re.fullmatch(r"[1-5]?\ds|1m", route[key])


def test_floods_are_a_few_messages_that_fit_slack(start):
    manager = start(unreachable={"activemq-page"})
    names = [f"shop.orders.region-{number:03}" for number in range(200)]
    twenty = [alert(TOO_OLD, broker="twenty", destination=name) for name in names[:20]]
    floods = {
        "warned": [alert(TOO_OLD, broker="warned", destination=n, owner=n) for n in names],
        "paged": [alert(PAGE, broker="paged", destination=name) for name in names],
        "long": [alert(TOO_OLD, broker="long", destination=n + "&€" * 300) for n in names],
    }

    manager.post(twenty + [each for flood in floods.values() for each in flood])

    told(manager, *twenty)
    for broker in floods:
        text = titled(manager, f"and more on {broker}: Trouble. (200 alerts)").text
        assert "\nRunbook: https://" in text
        if broker == "long":
            assert "Not all 200 alerts fit here: http" in text
        else:
            assert [name for name in names if name not in text] == []
    # A group may be sent once more if the post was still being stored.
    assert len(manager.received) <= 8
    assert max(len(note.text.encode()) for note in manager.received) <= SLACK_BYTES


def test_names_stay_text_and_a_page_keeps_every_line(start):
    manager = start()
    names = ["orders #1", "a: b", "{{ x", "- [y]", "'z", "---", "#"]
    pages = [
        alert(kind, destination=name) for name in names for kind in (PAGE, "ActiveMQAddressFull")
    ]

    manager.post([*pages, alert(TOO_OLD, destination="<!here> & co")])

    told(manager, *pages, receiver="activemq-page")
    assert all(isinstance(note.text, str) for note in manager.received)
    for name in names:
        text = titled(manager, f"] {name} on mq", "activemq-page").text
        assert text.count("\nRunbook: ") == text.count("\nSince: ") == 2
    ticket = titled(manager, "‹!here> & co on mq")  # noqa: RUF001
    assert "About &lt;!here&gt; &amp; co." in ticket.text
