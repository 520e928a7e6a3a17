"""Settings that throw messages away: what audit says of them, and what real brokers do."""

import pytest

from amq_exporter.findings.audit.configuration import read_configurations
from amq_exporter.findings.audit.wildcards import PatternTree, Wildcards
from tests.diagnosis.commands import Audit
from tests.diagnosis.test_audit_files import artemis, classic
from tests.diagnosis.test_claims_artemis import setting
from tests.lab.processes import wait_until

LOSES = "messages_thrown_away"
VIRTUAL_TOPIC = (
    "<destinationInterceptors><virtualDestinationInterceptor><virtualDestinations>"
    '<virtualTopic name="VirtualTopic.>" selectorAware="true"/>'
    "</virtualDestinations></virtualDestinationInterceptor></destinationInterceptors>"
)


@pytest.mark.parametrize(
    "text",
    [
        classic().replace("<systemUsage >", "").replace("</systemUsage>", "", 1),
        classic().replace('<tempUsage><tempUsage limit="1gb"/>', '<tempUsage limit="1gb">'),
        classic(entries="<policyEntry/>").replace("<policyMap>", "").replace("</policyMap>", ""),
    ],
    ids=["systemUsage", "tempUsage", "destinationPolicy"],
)
def test_a_block_without_its_inner_element_is_not_passed_over(audit_text, text):
    audit = audit_text(text)
    assert (audit.status, audit.findings.above_info) == (1, {"value_invalid"})


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (classic(), None),
        (
            classic(
                inside=f"{VIRTUAL_TOPIC}<plugins><virtualSelectorCacheBrokerPlugin/></plugins>"
            ),
            None,
        ),
        (
            classic(
                inside='<plugins><bean class="com.example.Cache" persistent="false"/></plugins>'
            ),
            None,
        ),
        (classic(broker='deleteAllMessagesOnStartup="false"'), None),
        (classic(broker='offlineDurableSubscriberTimeout="-1"'), None),
        (classic(broker='deleteAllMessagesOnStartup="TRUE"'), LOSES),
        (classic(inside="<plugins><forcePersistencyModeBrokerPlugin/></plugins>"), LOSES),
        (classic(beside='<bean><property name="dropOnResourceLimit" value="true"/></bean>'), LOSES),
        (classic(broker='persistent="false"'), "lost_at_a_restart"),
        (artemis('<queue name="a" ring-size="-1" last-value="false"/>'), None),
        (artemis('<queue name="a" ring-size="5"/>'), "discards_by_design"),
        (artemis(setting("#", config_delete_queues="FORCE")), LOSES),
        (artemis(setting("#", auto_delete_queues=0, auto_delete_queues_message_count=-1)), None),
        (artemis(setting("#", expiry_delay=500, expiry_address="none")), LOSES),
        (artemis(setting("#", expiry_delay=500, no_expiry="true")), None),
    ],
    ids=lambda value: "" if value and "<" in value else value,
)
def test_only_a_value_that_discards_is_reported(audit_text, text, found):
    kinds = {LOSES, "lost_at_a_restart", "discards_by_design"}
    assert audit_text(text).findings.ids & kinds == {found} - {None}


STORE = '<kahaDB id="store" ignoreMissingJournalfiles="true"/>'
USES_STORE = '<broker persistenceAdapter="#store"/>'
# The first broker, the second, the beans beside them, and the lines of each broker's findings.
SHARED_FILES = {
    "its own": ('<broker persistent="false"/>', "<broker/>", "", [[2], []]),
    "a bean": (USES_STORE, "<broker/>", STORE, [[4], []]),
    "a bean that neither names": ("<broker/>", "<broker/>", STORE, [[4], [4]]),
    "a shorthand": ('<broker p:persistenceAdapter-ref="store "/>', "<broker/>", STORE, [[4], []]),
    "an element": (USES_STORE, "<broker/>", '<memoryPersistenceAdapter id="store"/>', [[4], []]),
    "a placeholder": (USES_STORE, '<broker persistenceAdapter="#${x}"/>', STORE, [[4], [4]]),
    "a chosen bean": (USES_STORE, '<broker persistenceAdapter="#{${x}}"/>', STORE, [[4], [4]]),
    "a choice": (USES_STORE, '<broker persistenceAdapter="#{a ? b : store}"/>', STORE, [[4], [4]]),
    "a bean of text": (USES_STORE, '<broker brokerName="#{hostName}"/>', STORE, [[4], []]),
    "an expression": (USES_STORE, '<broker brokerName="#{env.HOST}"/>', STORE, [[4], []]),
    "a placeholder, and the other's alias": (
        '<broker id="first" persistent="false"/>',
        '<broker persistenceAdapter="#${x}"/>',
        '<alias name="first" alias="main"/>',
        [[2], []],
    ),
    "an alias": (
        "<broker/>",
        '<broker><persistenceAdapter ref="disk"/></broker>',
        f'{STORE}<alias name="store" alias="disk"/>',
        [[], [4]],
    ),
    "a parent": (
        USES_STORE,
        '<broker parent="usual"/>',
        f'{STORE}<bean id="usual" abstract="true" p:persistenceAdapter-ref="store"/>',
        [[4], [4]],
    ),
    "profiles": (
        USES_STORE,
        "<broker/>",
        f'<beans profile="a">{STORE}</beans><beans profile="b"><kahaDB id="store"/></beans>',
        [[4], []],
    ),
    "the other's selector cache": (
        f"<broker>{VIRTUAL_TOPIC}</broker>",
        "<broker><plugins><virtualSelectorCacheBrokerPlugin/></plugins></broker>",
        "",
        [[2], []],
    ),
}


@pytest.mark.parametrize("case", SHARED_FILES)
def test_each_broker_in_a_file_has_only_its_own_discards(tmp_path, case):
    *parts, lines = SHARED_FILES[case]
    file = tmp_path / "activemq.xml"
    start = '<beans xmlns:p="http://www.springframework.org/schema/p">'
    file.write_text("\n".join([start, *parts, "</beans>"]))
    found = [each.findings for each in read_configurations(file)]
    kinds = LOSES, "lost_at_a_restart"
    assert [[f.line for f in findings if f.id in kinds] for findings in found] == lines


def test_dead_letters_are_not_said_to_go_where_there_is_no_queue(audit_text):
    found = audit_text(artemis(setting("#", dead_letter_address="DLQ"))).findings.ids
    assert found & {"no_dead_letter_queue", "shared_dlq"} == {"no_dead_letter_queue"}


def test_the_closest_patterns_come_first():
    patterns = PatternTree(Wildcards("#"), ["#", "a.#", "a.*", "*.b", "a.b", "a.#.c", "b.#"])
    assert patterns.covering("a.b") == ["a.b", "*.b", "a.*", "a.#", "#"]
    assert patterns.covering("a.#") == ["a.#", "#"]
    assert patterns.covering("a.x.y.c") == ["a.#.c", "a.#", "#"]


@pytest.mark.heavy
@pytest.mark.brokers("artemis")
def test_artemis_loses_what_audit_says(lab):
    queues = {"live": 'purge-on-no-consumers="true"', "off": 'enabled="false"', "kept": ""}
    broker = lab.broker(
        elements="<address-queue-scan-period>100</address-queue-scan-period>",
        address_settings=setting("quotes", expiry_delay=1, expiry_address="")
        + setting("jobs", auto_delete_queues="true", auto_delete_queues_message_count=-1),
        addresses="".join(
            f'<address name="{name}"><anycast><queue name="{name}" {keys}/></anycast></address>'
            for name, keys in queues.items()
        ),
    )
    for name in (*queues, "quotes", "jobs"):
        assert broker.send(name, 3)["sent"] == 3
    broker.consumer("jobs").close()

    wait_until(lambda: broker.read(broker.mbean, "TotalMessageCount") == 3, "all but one to go")
    assert broker.read(broker.queue_mbean("kept"), "MessageCount") == 3
    assert Audit(broker.config_file).findings.subjects(LOSES) == {
        *('name="live"', 'name="off"', 'match="quotes"', 'match="jobs"')
    }


@pytest.mark.heavy
@pytest.mark.brokers("classic")
def test_classic_loses_what_audit_says(lab):
    broker = lab.broker(attributes='deleteAllMessagesOnStartup="true"', elements=VIRTUAL_TOPIC)
    broker.consumer("Consumer.A.VirtualTopic.news").close()
    broker.send("VirtualTopic.news", 3, "topic")
    assert broker.read(broker.queue_mbean("Consumer.A.VirtualTopic.news"), "QueueSize") == 0
    broker.send("orders", 3)
    broker.restart()

    assert broker.read(broker.mbean, "Queues") == []
    assert Audit(broker.config_file).findings.subjects(LOSES) == {"broker", 'name="VirtualTopic.>"'}
