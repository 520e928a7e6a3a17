"""What the XML reader makes of encodings, lines and DTDs."""

import codecs

import pytest

from amq_exporter.findings.audit.xml_file import ConfigError, read_xml


@pytest.fixture
def read(tmp_path):
    def read(content):
        file = tmp_path / "broker.xml"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_xml(file)

    return read


def declaring(encoding, name):
    return f'<?xml version="1.0" encoding="{encoding}"?>\n<broker name="{name}"/>'


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("above", [1, 70_000])
def test_an_element_is_on_the_line_where_its_tag_starts(read, line_end, above):
    text = "<beans>" + "\n" * above + '<broker\n a="1"\n>&#10;<x/></broker\n><y/></beans>'
    lines = [node.line for node in read(text.replace("\n", line_end)).walk()]
    assert lines == [1, above + 1, above + 3, above + 4]


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        *((encoding, "é") for encoding in ["utf8", "latin-1", "ISO8859_1", "cp437", "UTF-16BE"]),
        *((encoding, "注~\\") for encoding in ["Shift_JIS", "MS932", "EUC_JP", "ISO-2022-JP"]),
    ],
)
def test_declared_encodings(read, encoding, name):
    broker = read(declaring(encoding, name).encode(encoding))
    assert (broker.attributes, broker.line) == ({"name": name}, 2)


def test_a_byte_order_mark_before_another_encoding(read):
    content = codecs.BOM_UTF8 + declaring("ISO-8859-1", "mq").encode()
    assert read(content).attributes == {"name": "mq"}


def test_text_continues_past_comments(read):
    assert read("<name>a<!-- b -->c<![CDATA[<]]>&amp;</name>").text == "ac<&"


def test_an_external_dtd_is_not_read(read, tmp_path):
    dtd = tmp_path / "broker.dtd"
    dtd.write_text('<!ATTLIST broker useJmx CDATA "false"><!ENTITY x "y">')
    doctype = f'<!DOCTYPE broker SYSTEM "{dtd.as_uri()}">\n'
    assert read(doctype + "<broker/>").attributes == {}
    with pytest.raises(ConfigError, match=":2: not valid XML: undefined entity"):
        read(doctype + "<broker>&x;</broker>")


@pytest.mark.parametrize(
    "declaration",
    ['<!ENTITY a "b">', '<!ENTITY % a SYSTEM "other">', '<!ENTITY a SYSTEM "other" NDATA n>'],
)
def test_every_kind_of_entity_is_refused(read, declaration):
    with pytest.raises(ConfigError, match="declares entities"):
        read(f"<!DOCTYPE broker [{declaration}]><broker/>")


def test_a_broken_declaration_is_blamed_on_its_line_and_not_on_the_encoding(read):
    with pytest.raises(ConfigError, match=":1: not valid XML: XML declaration not well-formed"):
        read('<?xml version="1.0" encoding="UTF-8 "?><broker name="é"/>'.encode("latin-1"))
