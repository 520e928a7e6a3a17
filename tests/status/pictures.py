"""Draws the manual's pictures of the status page and of `top`, on a real broker's incidents."""

import io
import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import MONOKAI

from tests.dashboards.browser import chromium
from tests.lab.lab import Lab
from tests.lab.processes import ROOT
from tests.status.shop import stage
from tests.status.terminal import Terminal

SCREEN = (
    '<meta charset="utf-8"><pre style="display: inline-block; margin: 0; padding: 1em; '
    'font: 14px/1.4 monospace; color: {foreground}; background: {background}">{code}</pre>'
)


def draw_terminal(page, screen, file):
    console = Console(record=True, file=io.StringIO(), width=200)
    console.print(screen)
    page.set_content(console.export_html(theme=MONOKAI, code_format=SCREEN, inline_styles=True))
    page.locator("pre").screenshot(path=file)


def main(into):
    with tempfile.TemporaryDirectory() as folder, Lab(Path(folder)) as lab, chromium() as browser:
        _, exporter = stage(lab, odd_names=False)
        page = browser.new_page(viewport={"width": 1100, "height": 720})
        page.goto(exporter.url)
        page.screenshot(path=into / "status-page.png")
        page.get_by_role("link", name="orders.paid").click()
        page.screenshot(path=into / "status-backlog.png", full_page=True)
        terminal = lab.own(Terminal(f"--exporter={exporter.url}", columns=140, lines=18))
        page.goto("about:blank")
        draw_terminal(page, terminal.wait_for("q ends it"), into / "top.png")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "docs/images")
