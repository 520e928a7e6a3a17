"""The manual's pages, so that tests run what they show."""

import re

from tests.lab.processes import ROOT


def page(name):
    return (ROOT / "docs" / name).read_text()


def examples(name, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page(name), re.DOTALL | re.MULTILINE)


def example(name, language):
    """The page's first block in that language."""
    return examples(name, language)[0]
