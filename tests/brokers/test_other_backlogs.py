"""Subscribers, links and addresses, from the fake brokers through the judge, 30 s at a time."""

import math
from collections import Counter

import pytest

from amq_exporter import clock
from amq_exporter.brokers.wildcards import covers
from amq_exporter.history.growth import LONGEST_GROWTH, Levels
from amq_exporter.metrics.lean import thinned
from amq_exporter.metrics.render import render
from amq_exporter.status.privacy import public

PAGE = "ActiveMQCriticalQueueFailing"


@pytest.fixture
def play(monkeypatch, server, reader):
    """Gives the last snapshot, and the minute and text with which each alert began."""

    async def played(minutes, each_scrape=lambda _: None, **settings):
        ahead, began = 0, {}
        monkeypatch.setattr(clock, "at", lambda moment: moment + ahead)
        source = reader(server.address, **settings).source
        for step in range(int(2 * minutes)):
            each_scrape(step / 2)
            [snapshot] = await source.read(20)
            assert not any(snapshot.collectors.values())
            for each in (verdict for verdict in snapshot.verdicts if verdict.broken):
                text = "; ".join(map(str, each.facts))
                began.setdefault((each.alert, each.destination), (step / 2, text))
            ahead += 30
        assert max(Counter(series(snapshot)).values()) == 1
        return snapshot, began

    return played


def series(snapshot):
    lines = b"".join(render([thinned(snapshot)])).decode().splitlines()
    return [line.rpartition(" ")[0] for line in lines if not line.startswith("#")]


def pages(began):
    return {name: told for (alert, name), told in began.items() if alert == PAGE}


async def test_a_mirror_pages_and_an_ordinary_subscriber_does_not(artemis, play):
    artemis.queue("orders")
    holding = {"messages": 50, "ConsumerCount": 1, "DeliveringCount": 10}
    artemis.queue("uuid", address="chat", routing="multicast", Temporary=True, **holding)
    artemis.queue("$ACTIVEMQ_ARTEMIS_MIRROR_dr", InternalQueue=True, **holding)

    _, began = await play(12, critical="orders")

    assert ("ActiveMQConsumersStalled", "chat") in began
    [(name, (_, text))] = pages(began).items()
    assert (name, text[:22]) == ("$ACTIVEMQ_ARTEMIS_MIRROR_dr", "link dr; not forwarded")


async def test_a_filter_that_names_a_topic_keeps_its_subscriptions(artemis, play):
    holding = {"messages": 50, "ConsumerCount": 1, "DeliveringCount": 10}
    artemis.queue("app.audit", address="news", routing="multicast", **holding)
    artemis.queue("app.other", address="sport", routing="multicast", **holding)

    snapshot, began = await play(12, critical=".*", include="news")

    assert pages(began).keys() == {"news"}
    assert [queue.name for queue in snapshot.queues] == ["app.audit"]


async def test_expiry_is_no_progress_of_a_subscriber_that_has_died(classic, play):
    classic.topic("news")
    bean = classic.durable("news", "app", "audit", Active=True, DequeueCounter=1)

    def each_scrape(minute):
        if minute < 5:
            bean["DequeueCounter"] += 20
        else:
            bean.update(Active=False, PendingQueueSize=60 + 20 * (int(2 * minute) % 3))

    _, began = await play(11, each_scrape, critical="news")

    minute, text = pages(began)["news"]
    assert 9 <= minute <= 10
    assert text.startswith("subscription audit of app; no consumer for ")


@pytest.mark.parametrize(("types", "seen", "alerts"), [(2, False, 1), (2, True, 0), (1, False, 0)])
async def test_a_routing_type_that_has_never_had_a_queue(artemis, play, types, seen, alerts):
    artemis.queue("both", Filter=None)
    bindings = {"BindingNames": ["both"], "QueueNames": ["both"], "RemoteQueueNames": []}
    subscriber = seen and artemis.queue("sub", address="both", routing="multicast", Temporary=True)
    address = artemis.address("both", RoutingTypes=["ANYCAST", "MULTICAST"][:types], **bindings)

    def each_scrape(minute):
        minute == 1 and subscriber and artemis.remove(subscriber)
        address["RoutedMessageCount"] += 5 * (minute > 1)

    _, began = await play(4, each_scrape, critical="both")

    assert len(pages(began)) == alerts


async def test_series_do_not_grow_with_the_topics_beyond_the_cap(artemis, play):
    sizes = []
    for total in (30, 300):
        for number in range(total):
            artemis.queue(
                f"phone{number}.dev.{number}", address=f"dev.{number}", routing="multicast"
            )
        snapshot, _ = await play(1, max_topics=10, destinations=[{"match": ".*", "owner": "us"}])
        sizes.append(len(series(snapshot)))

    assert sizes[0] == sizes[1] < 100 + 10 * (25 + 35)
    assert len(public(snapshot).durable_subscriptions) == 10
    assert len(public(snapshot).topics) == 300


@pytest.mark.parametrize(
    ("wildcard", "name", "covered"),
    [
        ("a.>", "a.b.c", True),
        ("a.#", "a", True),
        ("a.*", "a.b.c", False),
        ("*.b.#.e", "a.b.c.d.e", True),
        ("a,b.*", "b.c", True),
        ("a.>", "ab.c", False),
    ],
)
def test_what_a_wildcard_covers(wildcard, name, covered):
    assert covers(wildcard, name) == covered


def days_with_a_ticket(leak_from_day):
    """Office hours, on which each host opens a few connections, and from some day a leak."""
    levels, days = Levels("connections"), set()
    for second in range(0, 10 * 86400, 120):
        day, hour = divmod(second / 3600, 24)
        peak = 0 if day % 7 >= 5 else 400 + 10 * (day % 3)
        leaked = int(max(second - 86400 * leak_from_day, 0) / 60)
        usual = int(100 + peak * max(math.sin((hour - 6) / 12 * math.pi), 0))
        if levels.growth(second, usual + leaked, 5 + leaked).seconds > LONGEST_GROWTH:
            days.add(day)
    return days


def test_connections_that_follow_the_working_day_are_no_leak():
    assert days_with_a_ticket(leak_from_day=99) == set()
    assert days_with_a_ticket(leak_from_day=8) == {8, 9}


async def test_a_subscriber_that_hangs_after_a_round_number_of_messages_pages(classic, play):
    classic.topic("news")
    sizes = {"PrefetchSize": 100, "PendingQueueSize": 0, "DispatchedQueueSize": 0}
    bean = classic.durable("news", "app", "audit", Active=True, DequeueCounter=800, **sizes)

    def hangs(minute):
        bean["DequeueCounter"] += 20 * (minute < 5)
        bean["DispatchedQueueSize"] = max(int(minute) - 4, 0)

    _, began = await play(12, hangs, critical="news")

    assert list(pages(began)) == ["news"]


async def test_an_empty_wildcard_subscription_keeps_its_topics_settings(artemis, play):
    artemis.queue("own", address="news.sport", routing="multicast", ConsumerCount=1)
    bean = artemis.queue("all", address="news.#", routing="multicast", ConsumerCount=1)

    def expires(minute):
        bean["MessagesAdded"] += 50 * (minute > 2)
        bean["MessagesExpired"] += 50 * (minute > 2)

    _, began = await play(12, expires, critical=r"news\.sport")

    assert list(pages(began)) == ["news.#"]


@pytest.mark.parametrize("start", range(1, 20))
def test_an_application_that_starts_with_many_connections_is_no_leak(start):
    levels = Levels("connections")
    numbers = [5 + min(max(minute - start, 0) * 25, 100) + minute // 10 for minute in range(240)]

    assert not any(levels.growth(60 * at, n, n).seconds for at, n in enumerate(numbers))


@pytest.mark.parametrize(("per_hour", "minutes"), [(100, 30), (1000, 30), (12, 250)])
def test_a_steady_leak_is_found_once_it_is_large(per_hour, minutes):
    levels = Levels("connections")
    numbers = [5 + minute * per_hour // 60 for minute in range(minutes + 1)]

    *_, last = [levels.growth(60 * at, n, n).seconds for at, n in enumerate(numbers)]

    assert last > LONGEST_GROWTH


@pytest.mark.parametrize("at", [0, 1])
async def test_one_read_in_the_middle_of_a_batch_does_not_make_a_subscriber_hung(classic, play, at):
    classic.topic("news")
    sizes = {"PrefetchSize": 100, "PendingQueueSize": 0, "DispatchedQueueSize": 7}
    bean = classic.durable("news", "app", "audit", Active=True, DequeueCounter=100, **sizes)

    def gathers(minute):
        bean["DequeueCounter"] = 100 if minute < at else 123 if minute == at else 150

    _, began = await play(20, gathers, critical="news")

    assert not began


@pytest.mark.parametrize(
    ("settings", "more", "short"),
    [
        ({}, [], set()),
        ({"max_destinations": 1}, [], set()),
        ({}, [{"match": r".*\.audit", "owner": "ops"}], set()),
        ({}, [{"match": r".*\.audit", "thresholds": {"min_consumers": 3}}], {"news.audit"}),
        (
            {},
            [{"match": ["news", "news.audit"], "thresholds": {"min_consumers": 2}}],
            {"news.audit"},
        ),
    ],
)
async def test_a_topics_minimum_of_consumers_is_not_each_subscriptions(
    artemis, play, settings, more, short
):
    for name in ("news.audit", "news.billing"):
        artemis.queue(name, address="news", routing="multicast", ConsumerCount=1)
    entries = [*more, {"match": "news.*", "thresholds": {"min_consumers": 2}}]

    _, began = await play(5, destinations=entries, **settings)

    assert {name for alert, name in began if alert == "ActiveMQTooFewConsumers"} == short


async def test_a_virtual_topics_queue_that_the_filter_admits_is_a_known_source(classic, play):
    classic.topic("VirtualTopic.news")
    classic.queue("Consumer.app.VirtualTopic.news")
    entries = [{"match": r"Consumer\..*", "dead_letters_to": "errors"}]

    snapshot, _ = await play(0.5, destinations=entries, include=r"VirtualTopic\..*")

    assert [queue.name for queue in snapshot.queues] == ["Consumer.app.VirtualTopic.news"]
    assert not snapshot.error_queues_of_excluded


async def test_a_topic_has_a_rate_of_arrivals_from_its_second_read(classic, play):
    busy, _ = classic.topic("news"), classic.topic("idle")

    def publishes(_):
        busy["EnqueueCount"] += 60

    first, _ = await play(0.5, publishes)
    later, _ = await play(3, publishes)

    assert {topic.enqueued_per_second for topic in first.topics} == {None}
    rates = {topic.name: topic.enqueued_per_second for topic in later.topics}
    assert rates == {"news": pytest.approx(2, rel=0.05), "idle": 0}


async def test_a_virtual_topics_queue_that_the_filter_admits_stays_exact_on_a_large_broker(
    classic, play
):
    classic.topic("VirtualTopic.news")
    bean = classic.queue("Consumer.app.VirtualTopic.news")
    for number in range(250):
        classic.queue(f"other.{number}")

    def grows(_):
        bean["QueueSize"] = bean["EnqueueCount"] = bean["EnqueueCount"] + 1

    snapshot, _ = await play(2, grows, include=r"VirtualTopic\..*")

    assert [queue.messages for queue in snapshot.queues] == [4]
