"""Every story at once, at 60 times its speed. Rules, check and the status page must agree."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from amq_exporter.findings.catalogue import KINDS
from tests.diagnosis.commands import Check
from tests.lab.exporter import http_get
from tests.lab.processes import wait_until
from tests.lab.watch import Alert
from tests.stories.catalogue import PAGE
from tests.stories.flaky import FlakyProxy
from tests.stories.stage import OWN_DLQ, Stage
from tests.stories.status_page import findings_on

SPEED = 60
MINUTES = 22
# check cannot be replayed, so for the broken queues its thresholds are as short as its look.
SHORT = {"stall_seconds": 2, "max_age_seconds": 2}


def run(stage, steady, flaky, lean):
    """The stories run by the clock, so the scrapes keep pace with it."""
    stage.begin()
    for step in range(2 * MINUTES):
        due = time.monotonic() + 30 / SPEED
        stage.tick()
        steady.minutes(0.5)
        lean.minutes(0.5)
        flaky.miss() if step % 11 == 7 else flaky.minutes(0.5)
        time.sleep(max(due - time.monotonic(), 0))


def notified(watch):
    """For each destination, the alerts above info that it had, and their owners."""
    firing = 'ALERTS{alertstate="firing", severity!="info", destination!=""}'
    [series] = watch.query(f"max_over_time({firing}[1h])")
    found = {}
    for labels, _ in series:
        found.setdefault(labels["destination"], set()).add(
            (labels["alertname"], labels.get("owner"))
        )
    return found


def named_clients(stage, exporter):
    """A client is named after half a real minute, which no replay can shorten."""

    def name_of(story):
        info = "activemq_queue_stuck_consumer_info"
        return wait_until(
            lambda: exporter.scrape().select(info, destination=story.queue),
            f"the client of {story.queue}",
            timeout=90,
            interval=30 / SPEED,
        )

    return {story.queue: name_of(story) for story in stage.stories if story.names_client}


def look(lab, stage):
    """The findings of check, and those of the status page, while the stories go on."""
    short = [{"match": s.queue, "thresholds": SHORT} for s in stage.stories if s.alerts]
    config = {"destinations": short + [story.settings for story in stage.stories]}
    exporter = lab.exporter(stage.broker, config=config)
    (lab.folder / "check.yml").write_text(yaml.safe_dump(config))
    flags = f"--broker.url={stage.broker.address}", f"--config.file={lab.folder}/check.yml"
    with ThreadPoolExecutor() as pool:
        check = pool.submit(Check, *flags, "--interval=5")
        while not check.done():
            stage.tick()
            exporter.scrape()
            time.sleep(30 / SPEED)
    return check.result().findings, findings_on(http_get(exporter.url))


@pytest.mark.heavy
@pytest.mark.timeout(600)
def test_every_story_has_its_right_outcome(lab, release):
    play(lab, Stage(lab, release, SPEED))


@pytest.mark.heavy
@pytest.mark.brokers("classic")
@pytest.mark.timeout(600)
def test_and_with_the_plugin(lab, release):
    play(lab, Stage(lab, release, SPEED, plugin=True))


def play(lab, stage):
    broker, flavor = stage.broker, stage.flavor
    config = {"destinations": [story.settings for story in stage.stories]}
    exporter = lab.exporter(broker, config=config)
    steady = lab.watch(exporter)
    flaky = lab.watch(lab.exporter(lab.own(FlakyProxy(broker)), config=config))
    lean = lab.watch(lab.exporter(broker, config=config, flags=["--collector.lean"]))

    run(stage, steady, flaky, lean)
    clients = named_clients(stage, exporter)
    findings, page = look(lab, stage)
    broker.kill()  # The replays need the processor.

    alerts, alerts_when_flaky, alerts_when_lean = map(notified, (steady, flaky, lean))
    [causes, sources] = steady.query(
        "activemq_queue_cause_info", "activemq:dead_letter_blame:increase10m"
    )
    causes = {labels["destination"]: labels["cause"] for labels, _ in causes}
    paging = [Alert(PAGE, story.queue) for story in stage.stories]
    pages_when_flaky = dict(zip(paging, flaky.times_fired(*paging), strict=True))
    wrong = []

    def expect(holds, story, *what):
        if not holds:
            wrong.append((story.queue, *what))

    for story in stage.stories:
        queue, expected = story.queue, story.expects("alerts", flavor)
        owned = {(name, story.owner) for name in expected}
        for each in (alerts, alerts_when_flaky, alerts_when_lean):
            seen = each.get(queue, set())
            expect(seen >= owned and bool(seen) == bool(owned), story, "alerts", seen)
            expect(((PAGE, story.owner) in seen) == (PAGE in expected), story, "page", seen)
        worst = {KINDS[name].severity for name in findings.about(queue)} - {"info"}
        severities = (
            {"critical", "warning"} if PAGE in expected else {"warning"} if expected else set()
        )
        expect(worst == severities, story, "check", findings.about(queue))
        if PAGE in expected and (PAGE, story.owner) in alerts.get(queue, ()):
            expect(steady.minutes_until(Alert(PAGE, queue)) <= 19, story, "late")
            expect(pages_when_flaky[Alert(PAGE, queue)] == 1, story, "paged again")
        if cause := story.expects("cause", flavor):
            expect(causes.get(queue) == cause, story, "cause", causes.get(queue))
            said = " ".join(f["evidence"] for f in findings if f["subject"] == queue)
            allowed = [f"cause: {each}" for each in (cause, story.cause_at_a_glance) if each]
            expect(any(each in said for each in allowed), story, "check's cause", said)
            shown = page.get(queue, {}).get("critical" if PAGE in expected else "warning", "")
            expect(f"cause: {cause}" in shown, story, "the page's cause", shown)
        if not expected:
            expect(page.get(queue, {}).keys() <= {"info"}, story, "the page", page.get(queue))
        if story.names_client:
            named = clients[queue]
            pairs = {
                (s.labels["client_id"], s.labels["remote_address"].partition(":")[0]) for s in named
            }
            expect(pairs == {(f"app-{queue}", "127.0.0.1")}, story, "client", pairs)
            expect(f"client app-{queue} at 127.0.0.1:" in said, story, "check's client", said)
    assert not wrong, "\n".join(map(str, wrong))

    shared = {"outage", "plugin-bounded"} if flavor == "classic" else {"outage"}
    routes = {labels["destination"]: labels["dlq"] for labels, _ in sources}
    assert routes == {**dict.fromkeys(shared, broker.dlq), "own-dlq": OWN_DLQ}
    owners = {story.queue: story.owner for story in stage.stories}
    for dlq in (broker.dlq, OWN_DLQ):
        assert alerts[dlq] == {
            ("ActiveMQDLQGrowing", owners[q]) for q in routes if routes[q] == dlq
        }
        assert alerts_when_lean[dlq] == alerts[dlq]
    assert alerts_when_lean.keys() == alerts.keys()
    assert alerts.keys() <= {*owners, broker.dlq, OWN_DLQ}
    assert {alert.name for alert in steady.fired() if not alert.destination} == {
        "ActiveMQManyQueuesFailing"
    }
    assert Alert("ActiveMQScrapesFailing") in flaky.fired()
