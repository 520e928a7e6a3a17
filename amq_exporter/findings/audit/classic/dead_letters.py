"""Where failed messages go."""

from amq_exporter.findings.audit.classic.beans import bean, members
from amq_exporter.findings.audit.classic.policies import Policy
from amq_exporter.findings.audit.values import Audit, flag, whole
from amq_exporter.findings.audit.xml_file import Node

_SHARED = ("", "sharedDeadLetterStrategy")
_DISCARDING = ("discarding", "discardingDeadLetterStrategy")


def judge_dead_letters(audit: Audit, document: Node, broker: Node, policies: list[Policy]) -> None:
    for plugin in filter(None, members(audit, document, broker, "plugins")):
        _judge_plugin(audit, plugin)
    for policy in policies:
        strategy = bean(audit, document, policy.entry, "deadLetterStrategy")
        # The default is reported for queues only: it matters little to most topics.
        if strategy and (strategy.name or policy.kind == "queue"):
            _judge_strategy(audit, policy, strategy)


def _judge_plugin(audit: Audit, plugin: Node) -> None:
    if plugin.name == "discardingDLQBrokerPlugin":
        if audit.attribute(plugin, "dropAll", flag, True):
            audit.report("failures_discarded", plugin.name, "drops every dead letter", plugin)
        elif only := audit.attribute(plugin, "dropOnly", str, ""):
            audit.report("failures_discarded", plugin.name, f"drops those of {only}", plugin)
    elif plugin.name == "redeliveryPlugin":
        switch = "sendToDlqIfMaxRetriesExceeded"
        if audit.attribute(plugin, switch, flag, True) is False:
            audit.report("failures_discarded", plugin.name, f"{switch} is false", plugin)


def _judge_strategy(audit: Audit, policy: Policy, strategy: Node) -> None:
    def report(name: str, evidence: str) -> None:
        audit.report(name, policy.subject, evidence, strategy)

    if strategy.name in _DISCARDING:
        report("failures_discarded", "its dead-letter strategy keeps nothing")
        return
    if strategy.name not in (*_SHARED, "individualDeadLetterStrategy"):
        audit.report("value_unknown", strategy.name, "is not one of Classic's own", strategy)
        return
    if audit.attribute(strategy, "processNonPersistent", flag, False) is False:
        report("non_persistent_failures_vanish", "after the last retry they reach no DLQ")
    if audit.attribute(strategy, "expiration", whole, 0) == 0:
        report("dlq_never_expires", "they hold on to store space until someone removes them")
    own_queue = strategy.child("deadLetterQueue") or "deadLetterQueue" in strategy.attributes
    if strategy.name in _SHARED and not own_queue:
        report("shared_dlq", "dead letters go to ActiveMQ.DLQ")
    elif strategy.name in _SHARED and {"*", ">"} & set(policy.pattern or ""):
        report("shared_dlq", "all that it matches use one deadLetterQueue")
