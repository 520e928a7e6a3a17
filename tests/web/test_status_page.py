"""The status page, rendered from snapshots."""

import time
from html.parser import HTMLParser

from amq_exporter.snapshot import Broker, Failure, Finding, Snapshot, Usage
from amq_exporter.web.status import Entry, render_page

MARKUP = "<script>\"'&amp;{{ 7 * 7 }}$version"


class Page(HTMLParser):
    def __init__(self, *entries):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(render_page(entries))

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.texts.append(data)

    def attributes(self, wanted):
        return [attributes for tag, attributes in self.tags if tag == wanted]


def scraped(name, **fields):
    return Entry(name, [Snapshot(name, time.time(), **fields)], {})


def found(severity="warning", evidence="evidence", **fields):
    return Finding(f"some_{severity}", severity, "Title", evidence, "Mend it.", **fields)


def test_every_field_is_text():
    page = Page(scraped(MARKUP, findings=[found(subject=MARKUP, evidence=MARKUP, line=MARKUP)]))
    assert not page.attributes("script")
    assert sum(text.count(MARKUP) for text in page.texts) == 4


def test_the_probe_link_names_the_target():
    assert {"href": "probe?target=a%26b%22"} in Page(Entry('a&b"', [], {})).attributes("a")


def test_brokers_in_trouble_come_first():
    page = Page(
        scraped("well", findings=[found("info")]),
        Entry("unread", [], {}),
        scraped("warned", findings=[found()]),
        scraped("gone", failure=Failure("dns", "no such host", "Check it.")),
    )
    expected = ["gone", "warned", "unread", "well"]
    assert [text for text in page.texts if text in expected] == expected
    assert "1 note" in page.texts


def test_long_texts_and_lists_are_cut():
    page = Page(scraped("mq", findings=[found(evidence="\x1b" + "x" * 700, line=3)] * 1011))
    assert page.texts.count(r"line 3: \x1b" + "x" * 599 + "…") == 100
    assert "and 911 more" in page.texts


def test_known_usages_are_meters():
    page = Page(scraped("mq", broker=Broker("classic", "mq", memory=Usage(0.5, 1 << 20))))
    assert [meter["value"] for meter in page.attributes("meter")] == ["0.5"]
    assert "50% of 1 MiB" in page.texts


def test_no_brokers():
    assert "No broker is configured, and none has been probed lately." in Page().texts
