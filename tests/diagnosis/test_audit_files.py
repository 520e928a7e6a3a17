"""audit reads files as people write them."""

import re
import subprocess

import pytest

from amq_exporter.brokers.classic.causes import cause_of
from amq_exporter.findings.catalogue import KINDS
from tests.diagnosis.commands import Audit, run
from tests.lab.processes import ROOT, free_port

CLASSIC = """<beans xmlns="http://www.springframework.org/schema/beans">
  <!-- <broker useJmx="false"/> -->
  <broker xmlns="http://activemq.apache.org/schema/core" {broker}>
    <destinationPolicy><policyMap><policyEntries>
      {entries}
    </policyEntries></policyMap></destinationPolicy>
    <systemUsage><systemUsage {usage}>
      <memoryUsage><memoryUsage {memory}/></memoryUsage>
      <tempUsage><tempUsage {temp}/></tempUsage>
    </systemUsage></systemUsage>{inside}
  </broker>{beside}
</beans>"""


def classic(memory='limit="64 mb"', temp='limit="1gb"', **parts):
    blank = dict.fromkeys(["broker", "entries", "usage", "inside", "beside"], "")
    return CLASSIC.format(memory=memory, temp=temp, **{**blank, **parts})


def artemis(inside):
    core = f'<core xmlns="urn:activemq:core">{inside}</core>'
    return f'<configuration xmlns="urn:activemq">{core}</configuration>'


@pytest.mark.parametrize("limit", ["48 mb", "48MB", " 48m ", "49152 kb", "50331648", "50331648 b"])
def test_sizes_in_any_spelling(audit_text, limit):
    audit = audit_text(classic(temp=f'limit="{limit}"'))
    found = audit.findings.one("temp_below_memory")
    assert (audit.status, found["line"]) == (1, 9)
    assert found["evidence"].startswith("48 MiB against 64 MiB")


@pytest.mark.parametrize("limit", ["1.5 gb", "48 MiB", "lots", "", "9" * 5000])
def test_a_size_that_the_broker_refuses_costs_only_itself(audit_text, limit):
    found = audit_text(classic(temp=f'limit="{limit}"', broker='useJmx="false"')).findings
    assert found.above_info == {"value_invalid", "jmx_off"}
    assert found.one("value_invalid")["line"] == 9


def test_a_limit_of_zero_is_no_limit(audit_text):
    assert audit_text(classic(temp='limit="0"')).status == 0


def test_the_journal_file_is_the_temp_stores_own(audit_text):
    small = {"memory": 'limit="4mb"', "temp": 'limit="8mb"'}
    assert audit_text(classic(**small)).findings.above_info == {"temp_below_journal_file"}
    store = '<tempDataStore><pListStoreImpl journalMaxFileLength="1mb"/></tempDataStore>'
    assert audit_text(classic(inside=store, **small)).status == 0


def test_placeholders_are_unknown(audit_text):
    audit = audit_text(
        classic(
            memory='percentOfJvmHeap="70"',
            temp='limit="${temp.limit:1 mb}"',
            usage='sendFailIfNoSpace="${fail}"',
            entries='<policyEntry queue=">" producerFlowControl="false"/>',
        )
    )
    assert audit.status == 0
    assert audit.findings.subjects("value_unknown") == {"limit", "sendFailIfNoSpace"}
    assert "full_blocks" not in audit.findings.ids


@pytest.mark.parametrize(("temp", "notes"), [("100 mb", {"memoryUsage"}), ("50 gb", set())])
def test_a_heap_share_is_noted_only_where_it_could_outgrow_the_temp_store(audit_text, temp, notes):
    found = audit_text(classic('percentOfJvmHeap="70"', f'limit="{temp}"')).findings
    assert found.subjects("value_unknown") == notes


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("utf-8-sig", "é"), ("UTF-16", "é"), ("windows-1252", "€"), ("Shift_JIS", "注文")],
)
def test_encodings(audit_text, encoding, name):
    declaration = f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>\n'
    text = classic(entries=f'<policyEntry queue="{name}" producerFlowControl="false"/>')
    audit = audit_text((declaration + text).replace("\n", "\r\n").encode(encoding))
    assert audit.findings.one("flow_control_off", f'queue="{name}"')["line"] == 6


def test_prefixes_beans_and_references(audit_text):
    found = audit_text(
        """<beans xmlns:amq="http://activemq.apache.org/schema/core">
        <amq:broker advisorySupport="false" enableStatistics="false"><amq:destinationPolicy>
          <amq:policyMap><amq:policyEntries>
            <amq:policyEntry queue="a,b" deadLetterStrategy="#bin"/>
            <amq:policyEntry queue="c" deadLetterStrategy="#elsewhere"/>
            <bean class="org.apache.activemq.broker.region.policy.PolicyEntry">
              <property name="queue" value="d"/><property name="producerFlowControl" value="false"/>
            </bean>
          </amq:policyEntries></amq:policyMap>
        </amq:destinationPolicy></amq:broker>
        <bean id="bin"
          class="org.apache.activemq.broker.region.policy.DiscardingDeadLetterStrategy"
        />
        </beans>"""
    ).findings
    assert {"advisories_off", "statistics_off"} <= found.ids
    assert found.subjects("failures_discarded") == {'queue="a"', 'queue="b"'}
    assert found.about('queue="c"') == {"full_blocks"}
    assert found.subjects("value_unknown") == {"deadLetterStrategy"}
    assert found.subjects("flow_control_off") == {'queue="d"'}


def test_only_the_closest_wider_entry_is_missed(audit_text):
    entries = """<policyEntry queue=">" memoryLimit="1mb"/>
      <policyEntry queue="a.>" memoryLimit="2mb" producerFlowControl="true"/>
      <policyEntry queue="a.*.c" memoryLimit="2mb"/>
      <policyEntry queue="b" memoryLimit="2mb"/><policyEntry topic="a.b"/>"""
    found = audit_text(classic(entries=entries)).findings.one("policy_not_inherited")
    assert (found["subject"], found["line"]) == ('queue="a.*.c"', 7)
    assert found["evidence"] == 'does not get producerFlowControl from queue="a.>" on line 6'


@pytest.mark.parametrize(
    ("version", "discards"),
    [("5.19.8", False), ("5.19.9", True), ("6.1.8", False), ("6.2.7", False), ("6.2.8", True)],
)
def test_version(audit_text, version, discards):
    found = audit_text(classic(), f"--broker.version={version}").findings
    assert ("flush_discards" in found.ids) == discards


def test_limits_against_an_empty_data_directory(audit_text, tmp_path):
    flag = f"--broker.data-directory={tmp_path}"
    assert audit_text(classic(temp='limit="65mb"'), flag).status == 0
    found = audit_text(classic(temp='limit="999999 gb"'), flag).findings
    assert found.one("limit_exceeds_disk", "tempUsage")["line"] == 9


def test_a_broker_or_directory_that_is_missing_keeps_the_files_findings(audit_text, tmp_path):
    for flag in (f"--broker.url=127.0.0.1:{free_port()}", f"--broker.data-directory={tmp_path}/x"):
        audit = audit_text(classic(broker='useJmx="false"'), flag)
        assert (audit.status, len(audit.errors), audit.findings.above_info) == (2, 1, {"jmx_off"})


def test_ignore(audit_text):
    assert audit_text(classic(broker='useJmx="false"'), "--ignore=jmx_off").status == 0
    misspelt = run("audit", "any.xml", "--ignore=jmx_of")
    assert misspelt.returncode == 2
    assert "jmx_off" in misspelt.stderr


def test_artemis_defaults_includes_and_own_wildcards(audit_text):
    assert audit_text(artemis("")).findings.above_info == {"no_dead_letter_queue"}
    included = '<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="settings.xml"/>'
    assert audit_text(artemis(included)).findings.ids == {"value_unknown"}
    found = audit_text(
        artemis("""<wildcard-addresses><delimiter>/</delimiter><any-words>&gt;</any-words>
        </wildcard-addresses><address-settings><address-setting match="a/>">
        <address-full-policy>
          DROP
        </address-full-policy></address-setting>
        <address-setting match="a/b"/><address-setting match="a.b"/></address-settings>""")
    ).findings
    assert found.subjects("full_drops") == {'match="a/>"', 'match="a/b"'}


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("", ":1: not valid XML"),
        ('<beans>\n<broker password="hunter2></beans>', ":2: not valid XML"),
        ("<html/>", "has neither"),
        ("<a>" * 50_000 + "</a>" * 50_000, "has neither"),
        (b'<?xml version="1.0" encoding="UTF-8"?><broker brokerName="\xe9"/>', "encoding"),
        ('<?xml version="1.0" encoding="unheard-of"?><broker/>', "encoding"),
        (b" " * (9 << 20), "larger than"),
    ],
    ids=["empty", "broken", "other", "deep", "miscoded", "unknown-encoding", "huge"],
)
def test_files_that_cannot_be_audited(audit_text, content, complaint):
    audit = audit_text(content)
    assert audit.status == 2
    assert complaint in audit.errors[0]
    assert "hunter2" not in audit.errors[0]


def test_external_entities_are_not_read(audit_text, tmp_path):
    (tmp_path / "other").write_text("DROP")
    doctype = f'<!DOCTYPE configuration [<!ENTITY x SYSTEM "{(tmp_path / "other").as_uri()}">]>'
    audit = audit_text(doctype + artemis("<name>&x;</name>"))
    assert audit.status == 2
    assert "declares entities" in audit.errors[0]


def test_text_output_escapes_control_characters(tmp_path):
    file = tmp_path / "activemq.xml"
    file.write_text(classic(entries='<policyEntry queue="é&#x9b;2J" producerFlowControl="false"/>'))
    done = run("audit", file, env={"PYTHONIOENCODING": "ascii"})
    assert done.returncode == 1
    assert r'- line 5: queue="\xe9\x9b2J": without sendFailIfNoSpace' in done.stdout


@pytest.mark.brokers("artemis-2.40")
def test_stock_artemis_is_clean(lab):
    audit = Audit(lab.new_broker().configure().stock_config_file)
    assert (audit.status, audit.findings.ids) == (0, {"full_pages", "shared_dlq"})


@pytest.mark.heavy
def test_debians_classic_is_clean(tmp_path):
    download = ["apt-get", "download", "activemq"]
    subprocess.run(download, cwd=tmp_path, check=True, capture_output=True)
    subprocess.run(["dpkg", "-x", *tmp_path.glob("*.deb"), tmp_path], check=True)
    audit = Audit(tmp_path / "etc/activemq/instances-available/main/activemq.xml")
    # Debian ships it with JMX off, which anyone who wants metrics must change.
    assert audit.findings.above_info == {"jmx_off"}
    assert "shared_dlq" in audit.findings.ids


LIMIT = "java.lang.Throwable: Delivery[7] exceeds redelivery policy limit:RedeliveryPolicy {a = 1}"


@pytest.mark.parametrize(
    ("recorded", "shown"),
    [
        (f"{LIMIT}, cause:null", "redelivery limit reached"),
        (
            f"{LIMIT}, cause:com.shop.CardException: card 4111}}, cause:a.BError",
            "com.shop.CardException",
        ),
        ("java.lang.Throwable: Message Expired. Expiration:17", "expired"),
        ("java.io.IOException: " + "secret" * 100_000, "java.io.IOException"),
        ("card 4111 com.shop.CardException", "other"),
    ],
    ids=["rollback", "listener", "expiry", "huge", "free-text"],
)
def test_failure_causes_never_show_free_text(recorded, shown):
    assert cause_of(recorded) == shown


def test_the_manual_lists_every_finding():
    rows = re.findall(r"^\| `(\w+)` \| (\w+) \|", (ROOT / "docs/findings.md").read_text(), re.M)
    assert dict(rows) == {name: kind.severity for name, kind in KINDS.items()}
