"""A configuration in several files."""

import pytest

from amq_exporter.web.status_findings import ConfigFile
from tests.diagnosis.commands import Audit
from tests.diagnosis.test_audit_files import artemis, classic

DROPS = """<address-settings xmlns="urn:activemq:core"><address-setting match="#">
  <address-full-policy>DROP</address-full-policy></address-setting></address-settings>"""


def include(href):
    return f'<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="{href}"/>'


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        file = tmp_path / "etc" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file

    return write


@pytest.mark.parametrize(
    "href",
    ["a b/x.xml", "./a%20b/x.xml", "${artemis.instance}/etc/a b/x.xml", "file:FOLDER/a b/x.xml"],
)
def test_a_finding_in_an_included_file_has_both_places(write, href):
    folder = write("a b/x.xml", DROPS).parent.parent
    main = write("broker.xml", artemis("\n\n" + include(href.replace("FOLDER", str(folder)))))
    found = Audit(main).findings.one("full_drops")
    assert found["line"] == 3
    assert found["evidence"].endswith("(in a b/x.xml, line 2)")


@pytest.mark.parametrize(
    "link", [include("parts/broker.xml"), '<import resource="parts/broker.xml"/>']
)
def test_a_whole_broker_can_be_in_another_file(write, link):
    write("parts/entry.xml", '<policyEntry queue="q" producerFlowControl="false"/>')
    write("parts/broker.xml", classic(entries=include("entry.xml")))
    found = Audit(write("activemq.xml", f"<beans>{link}</beans>")).findings
    assert found.above_info == {"flow_control_off"}


@pytest.mark.parametrize(
    ("href", "why"),
    [
        ("../outside.xml", "outside"),
        ("link.xml", "outside"),
        ("http://127.0.0.1:1/x.xml", "outside"),
        ("missing.xml", "no file"),
        ("broker.xml", "includes itself"),
        ("broken.xml", "not valid XML"),
        ("nul%00.xml", "no file that can be opened"),
    ],
)
def test_what_is_not_followed_is_a_note_with_the_reason(write, href, why):
    main = write("broker.xml", artemis(include(href)))
    (main.parent / "link.xml").symlink_to(write("../outside.xml", DROPS))
    write("broken.xml", DROPS[:-3])
    [found] = Audit(main).findings
    assert found["id"] == "value_unknown"
    assert why in found["evidence"]


def test_includes_that_multiply_are_bounded(write):
    for level in range(30):
        write(f"{level}.xml", f"<a>{include(f'{level + 1}.xml') * 10}</a>")
    found = Audit(write("broker.xml", artemis(include("0.xml")))).findings
    assert any("more than 200" in each["evidence"] for each in found)


async def test_the_server_sees_a_change_in_an_included_file(write):
    file = ConfigFile(write("broker.xml", artemis(include("x.xml"))))
    seen = []
    for text in (None, DROPS, DROPS.replace("DROP", "BLOCK")):
        if text:
            write("x.xml", text)
        await file.refresh()
        await file.refresh()
        seen.append({found.id for found in file.loaded[0].findings} - {"no_dead_letter_queue"})
    assert seen == [{"value_unknown"}, {"full_drops"}, {"full_blocks"}]
