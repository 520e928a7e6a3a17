"""The status page in Chromium, on a real broker's incidents."""

import pytest
from playwright.sync_api import expect

from amq_exporter.logs import printable
from tests.dashboards.browser import chromium
from tests.diagnosis.commands import Top
from tests.status.shop import ODD, stage

PHONE = {"width": 375, "height": 700}
QUEUES = 10_000


@pytest.mark.heavy
@pytest.mark.brokers("classic-6.3")
def test_the_page_in_a_browser(lab):
    """One test, because the incidents and the queues take most of its time to make."""
    broker, exporter = stage(lab)
    with chromium() as browser:
        page, requested, complaints = browser.new_page(viewport=PHONE), [], []
        page.on("request", lambda request: requested.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.message))
        page.clock.install()
        page.goto(exporter.url)
        assert requested == [f"{exporter.url}/"]

        shows_the_incidents_on_a_phone(page)
        page.set_viewport_size({"width": 1200, "height": 800})
        works_by_keyboard(page)
        refreshes_in_place(page, broker, exporter)
        broker.create_queues(f"bulk.{number:05}" for number in range(QUEUES))
        exporter.wait_for("activemq_queue_messages", f"bulk.{QUEUES - 1:05}", value=0)
        # From here on, a page that asked the broker would show it as down.
        broker.kill()
        pages_without_scripts(browser.new_page(java_script_enabled=False), exporter)
        assert len(Top(f"--exporter={exporter.url}").rows) == QUEUES + 10
        assert all(url.startswith(f"{exporter.url}/") for url in requested)
        assert complaints == []

        exporter.kill()
        page.clock.fast_forward(5000)
        expect(page.get_by_role("alert")).to_contain_text("The exporter does not answer")


def names(page):
    return page.locator("tbody .by-name a")


def cells(page, name):
    row = page.locator("tbody tr", has=page.get_by_role("link", name=name, exact=True))
    return row.locator("td")


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def shows_the_incidents_on_a_phone(page):
    assert page.title() == "1 unread · 1 critical · 2 warning · amq-exporter"
    first, *warned, fourth = names(page).all_inner_texts()[:4]
    assert (first, fourth) == ("orders.paid", "ActiveMQ.DLQ")
    assert set(warned) == {printable(ODD), "invoices"}
    state, _, depth, arriving, leaving, wait, *rest = cells(page, "orders.paid").all_text_contents()
    assert (state, depth, leaving, rest) == ("critical", "823", "0", ["0", "shop"])
    assert 1.3 < float(arriving) < 2.1
    assert wait.endswith(" min / 5 min")
    assert page.locator("h2").all_inner_texts() == ["mq-1", 'a&b "<i>"']
    assert page.locator("#summary .state").all_inner_texts() == ["up", "down"]
    assert (page.locator("img, i, script").count(), fits(page)) == (1, True)

    page.get_by_role("link", name="onerror").click()
    expect(page.locator("h2")).to_have_text(printable(ODD))
    assert "Messages overflow to disk" in page.inner_text("main")
    assert (page.locator("img, i, script").count(), fits(page)) == (1, True)
    page.get_by_role("link", name="All backlogs").click()


def tab_to(page, target):
    expect(target).to_be_visible()
    for _ in range(40):
        page.keyboard.press("Tab")
        if target.evaluate("(element) => element === document.activeElement"):
            return
    raise AssertionError(f"Tab does not reach {target}")


def works_by_keyboard(page):
    tab_to(page, page.get_by_role("link", name="In/s"))
    page.keyboard.press("Enter")
    expect(page.locator("[aria-sort=descending]")).to_have_text("In/s")
    tab_to(page, page.get_by_role("searchbox"))
    page.keyboard.type("SHOP crit")
    expect(names(page)).to_have_text(["orders.paid"])
    tab_to(page, names(page))
    page.keyboard.press("Enter")

    expect(page.get_by_text("Cause: no consumer", exact=True)).to_be_visible()
    expect(page.get_by_role("img", name="depth went from 0 to 823")).to_be_visible()
    assert page.locator("polyline.line-depth").bounding_box()["height"] > 100
    settings = [row.split("\t") for row in page.locator(".settings tbody tr").all_inner_texts()]
    assert ["max_age_seconds", "5 min", r"the entry orders\.paid of destinations"] in settings
    assert ["stall_seconds", "8 min", "the broker's thresholds"] in settings
    page.get_by_role("link", name="All backlogs").click()


def refreshes_in_place(page, broker, exporter):
    page.locator("summary").click()
    names(page).first.focus()
    broker.send("orders.paid", 1000, persistent=False)
    exporter.scrape()
    page.clock.fast_forward(5000)
    expect(cells(page, "orders.paid").nth(2)).to_have_text("1,823")
    expect(names(page).first).to_be_focused()
    expect(page.get_by_text("flush_discards")).to_be_visible()


def pages_without_scripts(page, exporter):
    page.goto(exporter.url)
    assert page.inner_text("caption").startswith(f"{QUEUES + 10:,} backlogs: 1 critical")
    assert (names(page).count(), names(page).first.inner_text()) == (50, "orders.paid")
    assert page.locator("#summary .state").first.inner_text() == "up"
    assert len(page.content()) < 100_000
    page.get_by_role("searchbox").fill("bulk.099")
    page.keyboard.press("Enter")
    expect(page.locator("caption")).to_contain_text("100 backlogs")
    page.get_by_role("link", name="Next").click()
    expect(names(page).last).to_have_text("bulk.09999")
