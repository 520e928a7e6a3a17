"""Draws the dashboards in Chromium with Grafana's own libraries, on a History's Prometheus."""

import contextlib
import functools
import json
import shutil
import urllib.parse
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.deploy.tools import apt_install, installed, run
from tests.lab.processes import ROOT

SOURCES = Path(__file__).parent / "renderer"
ICONS = "node_modules/@grafana/ui/dist/public/img/icons"
BLANK_ICON = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"/>'
SCREEN = {"width": 1440, "height": 900}
BUNDLING = (
    "--bundle --minify --jsx=automatic --log-level=error --loader:.woff=empty "
    "--loader:.woff2=dataurl --loader:.ttf=empty --external:monaco-editor "
    "--alias:react-router-dom-v5-compat=react-router-dom --alias:@grafana/assistant=./absent.js "
    '--define:process.env.NODE_ENV="production" --define:global=window'
)
# Each table's rows, with what a cell says and where it leads, and what does not fit.
READ_TABLES = """() => Object.fromEntries([...document.querySelectorAll("[data-panel]")].flatMap(
  (panel) => [...panel.querySelectorAll("[role=grid]")].map((grid) => {
    const headers = [...grid.querySelectorAll("[role=columnheader]")];
    const titles = headers.map((cell) => cell.textContent);
    const edge = Math.min(grid.getBoundingClientRect().bottom, innerHeight);
    const rows = [...grid.querySelectorAll("[role=row]")]
      .map((row) => [...row.querySelectorAll("[role=gridcell]")]).filter((cells) => cells.length);
    const left = (part) => part.getBoundingClientRect().left;
    const isCut = (cell) => [cell, ...cell.querySelectorAll("*")].some((part) => part.clientWidth
      && (part.scrollWidth > part.clientWidth + 1 || left(part) < left(cell) - 1));
    const byTitle = (cells, value) =>
      Object.fromEntries(cells.map((cell, index) => [titles[index], value(cell)]));
    return [panel.dataset.panel, {
      too_wide: grid.scrollWidth > grid.clientWidth + 1,
      cut: [...headers, ...rows.flat()].filter(isCut).map((cell) => cell.textContent),
      rows: rows.map((cells) => ({
        text: byTitle(cells, (cell) => cell.textContent),
        links: byTitle(cells, (cell) => cell.querySelector("a")?.getAttribute("href")),
        on_first_screen: cells[0].getBoundingClientRect().bottom <= edge + 1,
      })),
    }];
  })))"""
READ_LINE_LINKS = """() => [...document.querySelectorAll("[data-links]")].flatMap(
  (graph) => JSON.parse(graph.dataset.links))"""
READ_CUT_TITLES = """() => [...document.querySelectorAll("[data-panel] h2")]
  .filter((title) => title.scrollWidth > title.clientWidth).map((title) => title.textContent)"""
DRAWN = "() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


@functools.cache
def _bundle():
    packages = (SOURCES / "package.json").read_text()

    def install(folder):
        apt_install("npm=npm")
        folder.mkdir()
        (folder / "package.json").write_text(packages)
        run("npm", "install", "--legacy-peer-deps", "--ignore-scripts", "--no-audit", cwd=folder)

    folder = installed("renderer", packages, install)
    shutil.copytree(SOURCES, folder, dirs_exist_ok=True)
    run("node_modules/.bin/esbuild", "app.jsx", "--outdir=out", *BUNDLING.split(), cwd=folder)
    return folder / "out"


@contextlib.contextmanager
def chromium():
    apt_install("chromium=chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser
        browser.close()


class Viewer:
    """A page on Prometheus's own address, whose other requests are answered from files."""

    def __init__(self, browser, history):
        self._history, self._bundle = history, _bundle()
        self.page = browser.new_page(viewport=SCREEN, locale="en-US")
        self.page.set_default_timeout(120_000)
        self.page.route(lambda url: "/api/v1/" not in url, self._serve)
        self._crashes = []
        self.page.on("pageerror", lambda error: self._crashes.append(error.stack))
        self.page.on("console", lambda m: m.type == "error" and self._crashes.append(m.text))

    def _serve(self, route):
        path = urllib.parse.urlsplit(route.request.url).path
        _, kind, *rest = path.split("/")
        # Icons take room from titles and headings.
        if icon := path.partition("/img/icons/")[2]:
            file = self._bundle.parent / ICONS / icon
            # The package lacks some, such as the one that shows while a variable loads slowly.
            shape = file.read_text() if file.exists() else BLANK_ICON
            route.fulfill(body=shape, content_type="image/svg+xml")
        elif kind == "d":
            route.fulfill(path=SOURCES / "index.html")
        elif kind in ("dashboards", "renderer"):
            folder = self._bundle if kind == "renderer" else ROOT / "grafana/dashboards"
            route.fulfill(path=folder / rest[0])
        else:
            route.fulfill(status=204)

    def open(self, board, unfold=False, **variables):
        span = {"from": self._history.start * 1000, "to": self._history.end * 1000}
        chosen = {f"var-{name}": value for name, value in variables.items()}
        query = urllib.parse.urlencode(span | chosen)
        return self.follow(f"/d/activemq-{board}?{query}{'#unfold' if unfold else ''}")

    def follow(self, link):
        self._crashes.clear()
        self.page.goto("about:blank")
        self.page.goto(self._history.prometheus.url + link)
        self.page.wait_for_function("window.drawing?.done()")
        self.page.evaluate(DRAWN)
        return self

    def errors(self):
        shown = self.page.get_by_text("An unexpected error happened").all_inner_texts()
        return self._crashes + self.page.evaluate("drawing.errors") + shown

    def tables(self):
        return self.page.evaluate(READ_TABLES)

    def line_links(self):
        return self.page.evaluate(READ_LINE_LINKS)

    def navigation(self):
        return {a.inner_text(): a.get_attribute("href") for a in self.page.locator("nav a").all()}

    def cut_titles(self):
        return self.page.evaluate(READ_CUT_TITLES)

    def first_screen(self, title):
        """A panel's text below its title, if all of it is in view."""
        panel = self.page.locator(f"[data-panel={json.dumps(title)}]")
        box = panel.bounding_box()
        assert box["y"] + box["height"] <= SCREEN["height"], f"{title} is not on the first screen"
        return panel.inner_text().removeprefix(title).strip()
