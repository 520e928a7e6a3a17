"""Every story at once, on a faster clock. The rules and all that shows a verdict must agree."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from amq_exporter.findings.catalogue import KINDS
from tests.diagnosis.commands import Check
from tests.lab.exporter import faster, http_get
from tests.lab.watch import INTERVAL, Alert
from tests.status.views import Views
from tests.stories.catalogue import CURE, END, PAGE, RESTART
from tests.stories.flaky import FlakyProxy
from tests.stories.stage import OWN_DLQ, Stage
from tests.stories.status_page import findings_on

SPEED = 20
# check watches from the start, and gives its verdict shortly before the cures.
LOOK = CURE - 3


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


@pytest.mark.heavy
def test_every_story_has_its_right_outcome(lab, release):
    Play(lab, Stage(lab, release, SPEED)).check()


@pytest.mark.lengthy
@pytest.mark.brokers("classic")
def test_and_with_the_plugin(lab, release):
    Play(lab, Stage(lab, release, SPEED, plugin=True)).check()


class Play:
    def __init__(self, lab, stage):
        self.stage, broker = stage, stage.broker
        config = {"destinations": [story.settings for story in stage.stories]}
        options = {"config": config, "env": faster(SPEED)}
        exporter = lab.exporter(broker, **options)
        restarted = lab.exporter(broker, flags=["--collector.lean"], **options)
        sources = exporter, lab.exporter(lab.own(FlakyProxy(broker)), **options), restarted
        self.steady, self.flaky, self.lean = (lab.watch(each, history=1) for each in sources)
        flags = f"--broker.url={broker.address}", f"--config.file={exporter.config_file}"
        self.views = Views(exporter)
        stage.begin()
        began = time.monotonic()
        with ThreadPoolExecutor() as pool:
            check = pool.submit(Check, *flags, f"--interval={60 * LOOK / SPEED}", env=faster(SPEED))
            starting = None
            for step in range(2 * END):
                stage.tick()
                self.steady.minutes(0.5)
                self.views.note_scrape()
                self.flaky.miss() if step % 11 == 7 else self.flaky.minutes(0.5)
                if step == 2 * RESTART:
                    restarted.kill()
                    starting = pool.submit(restarted.start)
                self.lean.miss() if starting and not starting.done() else self.lean.minutes(0.5)
                if step == 2 * LOOK:
                    self.metrics, self.page = exporter.scrape(), findings_on(http_get(exporter.url))
                time.sleep(max(began + (step + 1) * INTERVAL / SPEED - time.monotonic(), 0))
        self.findings = check.result().findings
        broker.kill()  # The replays need the processor.
        stage.peer.kill()
        self.views.run_commands()

    def check(self):
        self.alerts = {watch: notified(watch) for watch in (self.steady, self.flaky, self.lean)}
        pages = [Alert(PAGE, story.queue) for story in self.stage.stories]
        self.pages = [
            dict(zip(pages, each.times_fired(*pages), strict=True)) for each in self.alerts
        ]
        wrong = [
            (story.queue, what, seen)
            for story in self.stage.stories
            for what, holds, seen in self._demands(story)
            if not holds
        ]
        assert not wrong, "\n".join(map(str, wrong))
        self._check_the_whole_broker()
        self.views.check_against(self.steady, 2 * LOOK)

    def _demands(self, story):
        queue, flavor, page = story.queue, self.stage.flavor, Alert(PAGE, story.queue)
        expected = story.expects("alerts", flavor)
        owned = {(name, story.owner) for name in expected}
        for (watch, alerts), pages in zip(self.alerts.items(), self.pages, strict=True):
            seen = alerts.get(queue, set())
            if watch is not self.lean or not story.needs_habits:
                yield "alerts", seen >= owned and bool(seen) == bool(owned), seen
            yield "pages", pages[page] == (PAGE in expected), pages[page]
            if story.cured:
                yield "resolved", queue not in {each.destination for each in watch.firing()}, ""
        if page in self.steady.fired():
            minutes = self.steady.minutes_until(page) - story.fault
            yield "in time", minutes <= story.within, minutes

        tickets = {"warning"} if expected else set()
        right = [{"critical", *tickets} if PAGE in expected else tickets]
        if expected == {PAGE}:
            right.append({"critical"})
        # An alert that is not yet due may have come already, or may not.
        if story.fault + story.within > LOOK:
            right.append(set())
        by_check = {KINDS[name].severity for name in self.findings.about(queue)} - {"info"}
        for what, found in (
            ("check", by_check),
            ("page", self.page.get(queue, {}).keys() - {"info"}),
        ):
            yield what, found in right, found
        said = " ".join(f["evidence"] for f in self.findings if f["subject"] == queue)
        if cause := story.expects("cause", flavor):
            causes = self.metrics.by("cause", "activemq_queue_cause_info", destination=queue)
            shown = " ".join(self.page.get(queue, {}).values())
            yield "cause", causes.keys() == {cause}, causes
            yield "check's cause", f"cause: {cause}" in said, said
            yield "the page's cause", f"cause: {cause}" in shown, shown
        if story.names_client:
            named = self.metrics.by(
                "client_id", "activemq_queue_stuck_consumer_info", destination=queue
            )
            yield "client", named.keys() == {f"app-{queue}"}, named
            yield "check's client", f"client: app-{queue} at 127.0.0.1:" in said, said

    def _check_the_whole_broker(self):
        dlq, alerts = self.stage.broker.dlq, self.alerts[self.steady]
        owners = {story.queue: story.owner for story in self.stage.stories}
        shared = {"outage", "plugin-bounded"} & owners.keys()
        for name, sources in ((dlq, shared), (OWN_DLQ, {"own-dlq"})):
            assert alerts[name] == {("ActiveMQDLQGrowing", owners[each]) for each in sources}
            assert self.alerts[self.lean][name] == alerts[name]
        assert alerts.keys() <= {*owners, dlq, OWN_DLQ}
        of_the_broker = {alert.name for alert in self.steady.fired() if not alert.destination}
        assert of_the_broker == {"ActiveMQManyQueuesFailing"}
        assert Alert("ActiveMQScrapesFailing") in self.flaky.fired()
