"""`make screenshots`: draws each dashboard on a real Classic broker's incidents, for the manual."""

import tempfile
from pathlib import Path

from tests.dashboards.boards import BOARDS
from tests.dashboards.browser import SCREEN, Viewer, chromium
from tests.dashboards.history import History
from tests.dashboards.incidents import SIDECAR_BROKER, TROUBLED_CLUSTER, stage
from tests.lab.lab import Lab
from tests.lab.processes import CACHE, ROOT

FOR_THE_MANUAL = ROOT / "docs/images/dashboards"
WHOLE_PAGES = CACHE / "screenshots"
TROUBLED = {"cluster": TROUBLED_CLUSTER, "broker": SIDECAR_BROKER}
CHOICES = {"broker": TROUBLED, "destination": TROUBLED | {"destination": "stuck"}}
HEIGHTS = {"queues": 620, "fleet": 1000, "redelivery": 890, "spill": 1010, "destination": 1020}


def main():
    with tempfile.TemporaryDirectory() as folder, Lab(Path(folder)) as lab, chromium() as browser:
        samples = stage(lab).in_two_clusters()
        viewer = Viewer(browser, lab.own(History(lab.folder, samples)))
        for board in BOARDS:
            chosen, name = CHOICES.get(board, {}), f"{board}.png"
            page = viewer.open(board, unfold=True, **chosen).page
            page.screenshot(path=WHOLE_PAGES / name, full_page=True)
            top = {"x": 0, "y": 0, **SCREEN, "height": HEIGHTS.get(board, SCREEN["height"])}
            page.screenshot(path=FOR_THE_MANUAL / name, full_page=True, clip=top)
    print(f"The tops are in {FOR_THE_MANUAL}, and the whole pages in {WHOLE_PAGES}.")


if __name__ == "__main__":
    main()
