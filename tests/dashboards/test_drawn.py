"""The dashboards as a person sees them at 1440 px, on real incidents."""

from urllib.parse import parse_qs, urlsplit

import pytest

from tests.dashboards.boards import BOARDS
from tests.dashboards.browser import Viewer, chromium
from tests.dashboards.incidents import AWKWARD, POD, SIDECAR_BROKER, TROUBLED_CLUSTER
from tests.lab.processes import ROOT

pytestmark = [pytest.mark.heavy, pytest.mark.lengthy("artemis-2.57"), pytest.mark.timeout(900)]
PLACE = ("cluster", "instance", "broker")


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def view(browser):
    viewers = []

    def of(history):
        viewers.append(Viewer(browser, history))
        return viewers[-1]

    yield of
    for viewer in viewers:
        viewer.page.close()


@pytest.fixture
def clusters(loaded, incident, release):
    return loaded(f"{release} in clusters", incident.in_two_clusters())


def landing(history, link):
    """The brokers or destinations that a link leads to, as its page's own query finds them."""
    address = urlsplit(link)
    chosen = {
        name.removeprefix("var-"): values
        for name, values in parse_qs(address.query, keep_blank_values=True).items()
        # The page of one destination offers no All, so there it is a queue's name.
        if values not in (["All"], ["$__all"]) or name == "var-destination"
    }
    board = address.path.removeprefix("/d/activemq-")
    query = "destination/Backlog/messages" if board == "destination" else "fleet/Brokers/role"
    assert board in BOARDS
    assert {"from", "to"} <= chosen.keys()
    return board, [series["metric"] for series in history.run(query, **chosen)]


def wrong_links(viewer, history):
    links = [(line["href"], line["labels"]) for line in viewer.line_links()]
    for table in viewer.tables().values():
        for row in table["rows"]:
            shown = {title.lower(): text for title, text in row["text"].items()}
            if "about" in shown and not shown["about"].startswith(("the ", "group ")):
                shown["destination"] = shown["about"]
            if runbook := row["links"].pop("Alert", None):
                assert runbook == f"docs/runbooks/{shown['alert']}.md"
                assert (ROOT / runbook).exists()
            if link := row["links"].pop("Broker", None):
                links.append((link, {label: shown[label] for label in PLACE if label in shown}))
            links += [(link, shown) for link in row["links"].values() if link]
    assert links
    wrong = []
    for link, labels in dict(links).items():
        board, found = landing(history, link)
        named = {
            label: labels[label]
            for label in (*PLACE, "destination")
            if labels.get(label, "All") != "All"
            or (label in labels and board == label == "destination")
        }
        is_right = found and all(named.items() <= each.items() for each in found)
        if not is_right or ("destination" in named) != (board == "destination"):
            wrong.append((link, named, found))
    return wrong


@pytest.mark.parametrize("place", ["history", "clusters"], ids=["hosts", "clusters"])
def test_every_dashboard_draws_fits_and_links_to_the_right_data(request, place, view, release):
    history = request.getfixturevalue(place)
    viewer = view(history)
    for board in BOARDS:
        chosen = {"destination": "stuck"} if board == "destination" else {}
        viewer.open(board, unfold=True, **chosen)
        tables = viewer.tables()

        assert viewer.errors() == [], board
        assert tables, board
        assert [title for title, table in tables.items() if table["too_wide"]] == []
        assert [text for table in tables.values() for text in table["cut"]] == []
        assert viewer.cut_titles() == []
        assert wrong_links(viewer, history) == []


def click_on_first_screen(viewer, alert, about, **cells):
    rows = viewer.open("fleet").tables()["Firing alerts"]["rows"]
    cells |= {"Alert": alert, "About": about}
    [row] = [r for r in rows if cells.items() <= r["text"].items()]
    assert any(r["on_first_screen"] and r["text"]["About"] == about for r in rows)
    assert row["text"]["Broker"] == SIDECAR_BROKER
    viewer.follow(row["links"]["About"])
    assert viewer.errors() == []
    return row["text"]


def figure(viewer, title):
    return float(viewer.first_screen(title).split()[0].rstrip("%"))


def test_fleet_names_each_incident_and_one_click_shows_its_evidence(incident, clusters, view):
    viewer = view(clusters)

    row = click_on_first_screen(viewer, "ActiveMQSpillOnset", "ticks")
    assert (row["Instance"], row["Cluster"]) == (POD, TROUBLED_CLUSTER)
    assert figure(viewer, "Spilled") == pytest.approx(50, rel=0.1)
    assert figure(viewer, "Consumers") == 0

    click_on_first_screen(viewer, "ActiveMQRedeliveryDivergence", "retried")
    assert figure(viewer, "Redelivered") > 0.05 > figure(viewer, "Completed")

    click_on_first_screen(viewer, "ActiveMQDLQGrowing", incident.dlq, Owner="checkout")
    sources = viewer.tables()["Dead letters from and to it"]["rows"]
    assert figure(viewer, "Messages") > 70
    assert "orders" in [source["text"]["Destination"] for source in sources]

    row = click_on_first_screen(viewer, "ActiveMQMessagesTooOld", "stuck")
    [client] = viewer.tables()["Stuck clients"]["rows"]
    assert row["Cause"] == "all consumers hung"
    assert "127.0.0.1" in client["text"]["Address"]


@pytest.mark.brokers("classic-6.3")
def test_a_full_temp_store_leads_to_who_filled_it(full_temp_store, view):
    viewer = view(full_temp_store[0])

    click_on_first_screen(viewer, "ActiveMQSpillOnset", "earlier")
    click_on_first_screen(viewer, "ActiveMQTempStoreFull", "the broker")
    first = viewer.tables()["Queues that hold messages"]["rows"][0]

    assert figure(viewer, "Temp (Classic)") >= 100
    assert first["on_first_screen"]
    assert (first["text"]["Destination"], first["text"]["Spilled"][-3:]) == ("earlier", "MiB")
    assert viewer.open("spill").first_screen("Soonest full (estimate)") == "Full now"


@pytest.mark.brokers("classic-6.3")
def test_choices_narrow_a_page_and_only_the_broker_s_travel_on(clusters, view):
    viewer = view(clusters)

    def listed(title, column):
        return {row["text"][column] for row in viewer.tables()[title]["rows"]}

    viewer.open("queues", owner="billing")
    assert listed("All queues", "Destination") == {"stuck"}
    viewer.open("fleet", owner="billing")
    assert listed("Firing alerts", "About") == {"stuck", "the broker", "group pair"}
    viewer.open("destination", cluster=TROUBLED_CLUSTER, destination="All")
    assert figure(viewer, "Messages") == 2
    viewer.open("destination", cluster=TROUBLED_CLUSTER, destination=AWKWARD)
    assert figure(viewer, "Messages") == 3
    viewer.follow(viewer.navigation()["Spill"])
    assert figure(viewer, "Destinations spilling") == 1
    viewer.follow(viewer.navigation()["Queues"])
    assert listed("All queues", "Cluster") == {TROUBLED_CLUSTER}


@pytest.mark.brokers("classic-6.3")
def test_without_data_nothing_reads_as_healthy(history, view):
    viewer = view(history).open("fleet", instance="nowhere")

    assert viewer.errors() == []
    assert {viewer.first_screen(title) for title in ("Warnings", "Fullest store")} == {"-"}


def alert_storm():
    """Made-up samples: a full store blocks 60 queues, and on `shared` two owners fill one DLQ."""

    def alert(name, severity, labels):
        state = f'alertstate="firing",severity="{severity}"'
        return f'ALERTS{{alertname="ActiveMQ{name}",{state},{labels}}}'

    full, shared = (f'instance="pod",broker="{name}"' for name in ("full", "shared"))
    series = [
        *(alert("ProducersBlocked", "critical", f'{full},destination="q{n}"') for n in range(60)),
        alert("TempStoreFull", "critical", full),
        *(
            alert("DLQGrowing", "warning", f'{shared},destination="DLQ",owner="{owner}"')
            for owner in ("billing", "checkout")
        ),
        *(f"activemq_up{{{broker}}}" for broker in (full, shared)),
        # This outlives its exporter.
        'activemq:threshold:temp_high_ratio{instance="gone",broker="gone"}',
    ]
    return {name: {0: 1, 1: 1} for name in series}


def test_an_alert_storm_hides_neither_its_cause_nor_an_owner(loaded, view):
    viewer = view(loaded("storm", alert_storm()))

    tables = viewer.open("fleet").tables()
    first = tables["Firing alerts"]["rows"][0]["text"]
    assert (first["Alert"], first["Severity"]) == ("ActiveMQTempStoreFull", "critical")
    assert {row["text"]["Broker"] for row in tables["Brokers"]["rows"]} == {"full", "shared"}

    rows = viewer.open("broker", broker="shared").tables()["Firing alerts"]["rows"]
    shown = {row["text"]["Owner"]: row["text"]["Severity"] for row in rows}
    assert shown == {"billing": "warning", "checkout": "warning"}
