"""What happens under one policy entry when space runs out: block, fail or lose."""

from amq_exporter.findings.audit.classic.beans import bean
from amq_exporter.findings.audit.classic.policies import Policy
from amq_exporter.findings.audit.values import Audit, flag, whole
from amq_exporter.findings.audit.xml_file import Node

_FAILS = (
    "a synchronous send gets an exception, but an asynchronous one (the default for "
    "non-persistent messages) returns and its message is lost"
)


def judge_space(
    audit: Audit, document: Node, policy: Policy, usage: Node | None, persistent: bool | None
) -> None:
    entry, is_queue = policy.entry, policy.kind.lower().endswith("queue")
    discards = False if is_queue else _judge_pending_limit(audit, document, policy)
    flow_control = audit.attribute(entry, "producerFlowControl", flag, True)
    cursor_property = "pendingQueuePolicy" if is_queue else "pendingSubscriberPolicy"
    cursor = bean(audit, document, entry, cursor_property)
    if discards is not False or not cursor or None in (flow_control, persistent):
        return
    memory_cursor = policy.kind.startswith("temp") or cursor.name[:2].lower() == "vm"
    # A queue with a memory cursor takes the broker's usage settings in place of its own.
    overruled = is_queue and memory_cursor
    fails = _fail_setting(audit, None if overruled else entry, usage)
    if fails is None:
        return
    name, evidence = _outcome(is_queue, memory_cursor or not persistent, bool(flow_control), fails)
    audit.report(name, policy.subject, evidence, entry)
    if overruled and not fails and (own := _fail_setting(audit, entry, usage)):
        evidence = f"{own} has no effect on a queue with a memory cursor"
        audit.report("send_fail_ignored", policy.subject, evidence, entry)


def _outcome(is_queue: bool, in_memory: bool, flow_control: bool, fails: str) -> tuple[str, str]:
    if is_queue and in_memory and not flow_control:
        return "memory_unbounded", (
            "messages stay in memory and flow control is off, so they grow past memoryUsage "
            "towards the end of the heap"
        )
    if fails and (is_queue or (in_memory and flow_control)):
        return "full_fails_or_loses", f"with {fails}, {_FAILS}"
    if not is_queue:
        despite = f"; {fails} makes only persistent sends fail, on a full store" if fails else ""
        return "full_blocks", f"one stuck subscriber blocks the topic's producers{despite}"
    if not flow_control:
        return "flow_control_off", (
            "without sendFailIfNoSpace, producers still block when the temp or persistent store "
            "is full"
        )
    return "full_blocks", "producers wait until consumers make room"


def _fail_setting(audit: Audit, entry: Node | None, usage: Node | None) -> str | None:
    """The setting that makes sends fail, "" if none does, or None if that is unknown."""
    unknown = False
    for name, parse in (("sendFailIfNoSpace", flag), ("sendFailIfNoSpaceAfterTimeout", whole)):
        owner = entry if entry and name in entry.attributes else usage
        value = audit.attribute(owner, name, parse, 0) if owner else None
        if owner and value and value > 0:
            return name if owner is entry else f"{name} on line {owner.line}"
        unknown = unknown or value is None
    return None if unknown else ""


def _judge_pending_limit(audit: Audit, document: Node, policy: Policy) -> bool | None:
    """Whether the topic discards rather than waits."""
    strategy = bean(audit, document, policy.entry, "pendingMessageLimitStrategy")
    if not strategy:
        return None
    if strategy.name == "constantPendingMessageLimitStrategy":
        limit = audit.attribute(strategy, "limit", whole, -1)
        if limit is None or limit < 0:
            return None if limit is None else False
        kept = f"{limit:,} waiting messages"
    elif strategy.name == "prefetchRatePendingMessageLimitStrategy":
        kept = "a multiple of its prefetch"
    elif strategy.name:
        audit.report("value_unknown", strategy.name, "is not one of Classic's own", strategy)
        return None
    else:
        return False
    evidence = f"beyond {kept}, a non-durable subscriber loses messages and no producer is told"
    audit.report("pending_limit_discards", policy.subject, evidence, strategy)
    return True
