"""The status page, rendered from snapshots."""

from html.parser import HTMLParser
from urllib.parse import parse_qsl

from amq_exporter.snapshot import Broker, DurableSubscription, Failure, Finding, Usage
from amq_exporter.status.model import Point, Query
from amq_exporter.web.pages import render_page
from amq_exporter.web.plots import plots
from tests.status.snapshots import queue, snapshot, surveyed

MARKUP = "<script>\"'&amp;{{ 7 * 7 }}$version#%41+"


class Page(HTMLParser):
    def __init__(self, *snapshots, settings=None, **query):
        super().__init__()
        self.tags, self.texts = [], []
        status = surveyed(*snapshots, settings=settings, **query)
        self.feed(render_page(status, Query(**query)).decode())

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.texts.append(data)

    def attributes(self, wanted):
        return [attributes for tag, attributes in self.tags if tag == wanted]

    def links(self, having):
        queries = (link["href"][1:] for link in self.attributes("a") if link["href"][0] == "?")
        return [dict(parse_qsl(query)) for query in queries if having in query]


def found(severity="warning", evidence="evidence", **fields):
    return Finding(f"some_{severity}", severity, "Title", evidence, "Mend it.", **fields)


def test_every_field_is_text_and_a_row_leads_to_its_own_page():
    now = snapshot(
        MARKUP,
        findings=[found(subject=MARKUP, evidence=MARKUP, line=MARKUP)],
        queues=[queue(MARKUP)],
        durable_subscriptions=[DurableSubscription(MARKUP, MARKUP, MARKUP)],
    )
    settings = {"destinations": [{"match": "<script>.*", "owner": MARKUP}]}
    table = Page(now, settings=settings, search=MARKUP)
    pages = [Page(now, settings=settings, **link) for link in table.links("name=")]

    assert [len(page.attributes("h2")) for page in pages] == [1, 1]
    assert [len(page.attributes("script")) for page in (table, *pages)] == [1, 1, 1]
    assert sum(text.count(MARKUP) for text in table.texts) == 11
    assert MARKUP in [field.get("value") for field in table.attributes("input")]
    assert f"{MARKUP}x" in Page(now, name=f"{MARKUP}x").texts


def test_the_probe_link_names_the_target():
    assert {"href": "probe?target=a%26b%22"} in Page('a&b"').attributes("a")


def test_brokers_in_trouble_come_first():
    page = Page(
        snapshot("well", findings=[found("info")]),
        "unread",
        snapshot("warned", findings=[found()]),
        snapshot("gone", failure=Failure("dns", "no such host", "Check it.")),
    )
    expected = ["gone", "warned", "unread", "well"]
    assert [text for text in page.texts if text in expected] == 2 * expected
    assert "1 note" in page.texts


def test_long_texts_and_lists_are_cut():
    page = Page(snapshot(findings=[found(evidence="\x1b" + "x" * 700, line=3)] * 1061))
    assert page.texts.count(r"line 3: \x1b" + "x" * 599 + "…") == 50
    assert "and 1,011 more" in page.texts


def test_paging_and_sorting_keep_the_search():
    page = Page(snapshot(queues=[queue(f"q{n}") for n in range(5)]), search="q", limit=2, page=2)
    kept = {"search": "q", "limit": "2"}
    assert "Page 2 of 3" in page.texts
    assert page.links("page=") == [kept | {"page": "3"}]
    assert page.links("reverse=") == [kept | {"reverse": "true"}]
    assert page.links("sort=depth") == [kept | {"sort": "depth"}]


def test_destinations_without_a_row_are_counted():
    page = Page(
        snapshot("a", omitted={"cap": 1000, "filter": 0}), snapshot("b", omitted={"cap": 5})
    )
    assert "Destinations left out: 1,005 (cap)." in "".join(page.texts)


def test_known_usages_are_meters():
    page = Page(snapshot(broker=Broker("classic", "mq", memory=Usage(0.5, 1 << 20))))
    assert [meter["value"] for meter in page.attributes("meter")] == ["0.5"]
    assert "50% of 1 MiB" in page.texts


def test_a_plot_has_time_across_and_leaves_out_what_is_unknown():
    history = [Point(120, None, None, None), Point(30, None, 4, None), Point(0, None, 1, None)]
    [plot] = plots(history)
    assert (plot.title, plot.top, plot.seconds) == ("Messages a second", 5, 120)
    assert [line.points for line in plot.lines] == ["0.0,20.0 75.0,20.0 100.0,80.0"]
    assert not list(plots(history[-1:]))


def test_no_brokers():
    assert "No broker is configured, and none has been probed lately." in Page().texts
