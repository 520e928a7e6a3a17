"""One configuration in each way that Spring, templates and older releases let it be written."""

import re

import pytest

from amq_exporter.findings.audit.configuration import read_configurations
from amq_exporter.findings.audit.limits import Limit, Limits, judge_limits
from amq_exporter.snapshot import Directory
from tests.diagnosis.test_audit_files import artemis, classic

BEANS = """<beans xmlns="http://www.springframework.org/schema/beans"
  xmlns:p="http://www.springframework.org/schema/p" xmlns:c="http://www.springframework.org/schema/c"
  xmlns:util="http://www.springframework.org/schema/util"
  xmlns:amq="http://activemq.apache.org/schema/core">{}</beans>"""
DROP = '<bean id="drop" class="x.DiscardingDeadLetterStrategy"/>'
ENTRY = """<bean id="entry" class="x.PolicyEntry" p:queue="&gt;"
  p:producerFlowControl="false" p:deadLetterStrategy-ref="drop"/>"""
MAP = '<bean id="map" class="x.PolicyMap" p:defaultEntry-ref="entry"/>'
BROKER = """<bean class="x.BrokerService" p:persistent="false" p:useJmx="false"
  p:destinationPolicy-ref="map"/>"""
SPELLINGS = {
    "p attributes": [DROP, ENTRY, MAP, BROKER],
    "dashed names": [
        DROP,
        ENTRY.replace("producerFlowControl", "producer-flow-control"),
        MAP,
        BROKER,
    ],
    "name and alias": [
        '<bean name="a, b" class="x.DiscardingDeadLetterStrategy"/><alias name="b" alias="drop"/>',
        *(ENTRY, MAP, BROKER),
    ],
    "a parent": [
        *(DROP, ENTRY, MAP),
        BROKER.replace('p:useJmx="false"', 'p:useJmx="true" id="base" abstract="true"'),
        '<bean parent="base"><property name="useJmx"><value>false</value></property></bean>',
    ],
    "a shared list": [
        *(DROP, ENTRY, BROKER),
        '<util:list id="all"><description>All</description><ref bean="entry"/></util:list>',
        '<bean id="map" class="x.PolicyMap"><property name="policyEntries" ref="all"/></bean>',
    ],
    "a destination bean": [
        *(DROP, BROKER, ENTRY.replace('p:queue="&gt;"', 'p:destination-ref="q"')),
        '<bean id="q" class="x.ActiveMQQueue"><constructor-arg value="orders"/></bean>',
        '<bean id="map" class="x.PolicyMap" p:policyEntries-ref="entry"/>',
    ],
    "a merged list": [
        *(DROP, BROKER, ENTRY.replace('p:queue="&gt;"', 'p:destination="queue://orders"')),
        '<bean id="base" class="x.PolicyMap"><property name="policyEntries">'
        '<list><ref bean="entry"/></list></property></bean>',
        '<bean id="map" parent="base"><property name="policyEntries">'
        '<list merge="true"><amq:policyEntry topic="news"/></list></property></bean>',
    ],
    "properties in an element": [
        *(DROP, ENTRY, MAP),
        '<amq:broker destinationPolicy-ref="map"><amq:persistent>false</amq:persistent>'
        '<property name="useJmx" value="false"/></amq:broker>',
    ],
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spring_beans(audit_text, spelling):
    found = audit_text(BEANS.format("".join(SPELLINGS[spelling]))).findings
    assert found.above_info == {"memory_unbounded", "failures_discarded", "jmx_off"}
    assert "value_unknown" not in found.ids
    assert found.one("jmx_off")


def test_a_path_of_properties_changes_one_default(audit_text):
    broker = """<bean class="x.BrokerService">
      <property name="systemUsage.tempUsage.limit" value="50000000"/></bean>"""
    found = audit_text(BEANS.format(broker)).findings
    assert "against 1 GiB" in found.one("temp_below_memory")["evidence"]


@pytest.mark.parametrize(
    "beans",
    [
        '<bean id="map" parent="map"/>',
        '<alias name="map" alias="map"/>',
        f'<beans profile="a">{MAP}</beans><beans profile="b">{MAP}</beans>',
        '<bean id="map" factory-bean="maker" factory-method="make"/>',
    ],
)
def test_a_bean_that_cannot_be_followed_is_unknown(audit_text, beans):
    found = audit_text(BEANS.format(beans + BROKER)).findings
    assert (found.above_info, found.subjects("value_unknown")) == (
        {"jmx_off"},
        {"destinationPolicy"},
    )


def test_a_value_from_another_bean_is_unknown(audit_text):
    broker = """<bean class="x.BrokerService" p:useJmx-ref="no"><property name="advisorySupport">
      <util:constant static-field="java.lang.Boolean.FALSE"/></property></bean>"""
    audit = audit_text(BEANS.format(broker))
    assert audit.status == 0
    assert audit.findings.subjects("value_unknown") == {"useJmx", "advisorySupport"}


def test_every_branch_of_an_artemis_template_is_judged_and_nothing_assumed(audit_text):
    block = (
        '<address-setting match="#"><address-full-policy>{}</address-full-policy></address-setting>'
    )
    branches = (
        "{% if a %}" + block.format("PAGE") + "{% else %}" + block.format("DROP") + "{% endif %}"
    )
    assert audit_text(artemis(branches)).findings.above_info == {"full_drops"}
    inserted = audit_text(artemis("<address-settings>{{ all }}</address-settings>"))
    assert inserted.findings.ids == {"value_unknown"}


def test_two_entries_for_one_pattern(audit_text):
    twice = '<policyEntry queue="a,&gt;"/>\n<policyEntry queue="&gt;"/><policyEntry topic="a"/>'
    assert audit_text(classic(entries=twice)).findings.one("policy_duplicated")["line"] == 6
    block = '<address-setting match="a"/>'
    assert audit_text(artemis(block * 2)).findings.one("policy_duplicated", 'match="a"')


def test_templates_are_notes(audit_text):
    entries = (
        '{% if a %}<policyEntry queue="&gt;"/>{% else %}<policyEntry queue="&gt;"/>{% endif %}'
    )
    audit = audit_text(classic(temp='limit="{{ temp | default(secret) }}"', entries=entries))
    assert (audit.status, audit.findings.subjects("value_unknown")) == (
        0,
        {"limit", "policyEntries"},
    )
    assert "secret" not in str(audit.findings)


RETRIES = """<plugins><redeliveryPlugin><redeliveryPolicyMap><redeliveryPolicyMap>
  <redeliveryPolicyEntries><redeliveryPolicy queue="a.*,b.&gt;" maximumRedeliveries="3"/>
  </redeliveryPolicyEntries>
  <defaultEntry><redeliveryPolicy maximumRedeliveries="{}"/></defaultEntry>
</redeliveryPolicyMap></redeliveryPolicyMap></redeliveryPlugin></plugins>"""


@pytest.mark.parametrize(("most", "findings"), [(-1, {"unlimited_delivery"}), (6, set())])
def test_broker_side_retries(audit_text, most, findings):
    assert audit_text(classic(inside=RETRIES.format(most))).findings.above_info == findings


def test_what_the_file_tells_the_collectors(tmp_path):
    entries = """<policyEntry queue="a"><deadLetterStrategy><sharedDeadLetterStrategy>
        <deadLetterQueue><queue physicalName="errors"/></deadLetterQueue>
      </sharedDeadLetterStrategy></deadLetterStrategy></policyEntry>
      <policyEntry queue="b"><deadLetterStrategy>
        <individualDeadLetterStrategy queuePrefix="" queueSuffix=".failed"/>
      </deadLetterStrategy></policyEntry>"""
    file = tmp_path / "activemq.xml"
    file.write_text(classic(entries=entries, inside=RETRIES.format(0)))
    [configuration] = read_configurations(file)

    def matching(patterns):
        names = ["a", "a.x", "a.x.y", "b", "b.x.y", "bb", "errors", "x.failed", "xfailed"]
        return [name for name in names if any(re.fullmatch(each, name) for each in patterns)]

    assert matching(configuration.declared.dlqs) == ["errors", "x.failed"]
    assert matching(configuration.declared.retried) == ["a.x", "b", "b.x.y"]

    file.write_text(classic(inside=RETRIES.format(6).replace('"3"', '"0"')))
    assert "a.x" not in (retried := matching(read_configurations(file)[0].declared.retried))
    assert "a.x.y" in retried


def test_artemis_1_declares_its_dlq_under_jms_and_the_stock_block_is_let_be(audit_text):
    blocks = """<address-setting match="#"><dead-letter-address>jms.queue.DLQ</dead-letter-address>
      </address-setting><address-setting match="activemq.management#"/>"""
    jms = '<jms xmlns="urn:activemq:jms"><queue name="DLQ"/></jms></configuration>'
    assert audit_text(artemis(blocks)).findings.above_info == {"no_dead_letter_queue"}
    found = audit_text(artemis(blocks).replace("</configuration>", jms)).findings
    assert (found.above_info, {each["subject"] for each in found}) == (set(), {'match="#"'})


@pytest.mark.parametrize(("temp_device", "subjects"), [(1, ["storeUsage + tempUsage"]), (2, [])])
def test_two_volumes_of_one_size_are_two_volumes(temp_device, subjects):
    limits = Limits(store=Limit(6 << 30), temp=Limit(6 << 30))
    disks = [
        Directory(n, 0, 10 << 30, 10 << 30, d) for n, d in (("kahadb", 1), ("temp", temp_device))
    ]
    assert [found.subject for found in judge_limits(limits, None, disks, "5.17.2")] == subjects
