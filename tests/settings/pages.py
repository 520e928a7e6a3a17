"""The manual's pages, so that tests run what they show."""

import re

from tests.lab.processes import ROOT


def page(name):
    return (ROOT / "docs" / name).read_text()


def example(name, language):
    """The page's first block in that language."""
    return re.search(rf"^```{language}\n(.*?)^```", page(name), re.DOTALL | re.MULTILINE)[1]
