"""The generated tables are current and complete, and the rest of the manual stays short."""

import re

import pytest

from amq_exporter.brokers.failures import FIXES
from amq_exporter.cli.options import CONFIG_FILE, OPTIONS, PREFIX
from amq_exporter.jolokia.errors import Reason
from amq_exporter.settings.web_file import HEADERS
from tests import reviewed
from tests.manual.references import GENERATED, PAGES, current
from tests.settings.pages import page

# Words as `wc -w` counts them, outside the generated tables.
WORDS = {each.name: len(GENERATED.sub("", each.read_text()).split()) for each in PAGES}


@pytest.mark.parametrize("file", PAGES, ids=lambda file: file.name)
def test_the_generated_tables_are_current(file):
    assert file.read_text() == current(file.read_text()), "run make generate"
    assert file.read_text().count("<!--") == 2 * len(GENERATED.findall(file.read_text()))


def test_every_option_and_header_is_among_the_settings():
    plain = [each for each in (CONFIG_FILE, *OPTIONS) if not each.key.startswith("collectors.")]
    names = [f"`--{each.name}`" for each in plain if each.flag]
    names += [f"{each.variable.removeprefix(PREFIX)}`" for each in plain]
    assert [name for name in (*names, *HEADERS) if name not in page("settings.md")] == []


def test_every_reason_has_a_fix():
    assert set(Reason) <= set(FIXES)


def test_the_costly_attributes_are_ones_that_a_scrape_reads():
    read = set(reviewed.COMPAT.split()).union(*reviewed.ATTRIBUTES.values())
    assert {name for names, *_ in reviewed.COSTLY_ATTRIBUTES for name in names.split()} <= read


def test_the_readme_links_to_every_page():
    linked = set(re.findall(r"\(docs/([\w-]+\.md)", PAGES[0].read_text()))
    assert linked == WORDS.keys() - {"README.md"}


def test_the_manual_can_be_read_in_an_hour():
    assert sum(WORDS.values()) < 12_000
    assert WORDS["limits.md"] <= 1000
