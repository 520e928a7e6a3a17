"""What the file tells the collectors, because JMX does not."""

import re
from collections.abc import Iterator

from amq_exporter.findings.audit.classic.beans import bean
from amq_exporter.findings.audit.classic.policies import WILDCARDS, read_policies
from amq_exporter.findings.audit.classic.retries import read_retries
from amq_exporter.findings.audit.includes import is_include
from amq_exporter.findings.audit.values import Audit, flag, whole
from amq_exporter.findings.audit.wildcards import PatternTree
from amq_exporter.findings.audit.xml_file import Node
from amq_exporter.snapshot import Declared

# Classic's default expireMessagesPeriod.
_SWEEP_MILLIS = 30_000


def read_declared(document: Node, broker: Node) -> Declared:
    audit = Audit()  # What it finds has been reported already.
    dlqs: list[str] = []
    overdue: list[str] = []
    for policy in read_policies(audit, document, broker):
        if strategy := bean(audit, document, policy.entry, "deadLetterStrategy"):
            own = list(_dlqs(audit, document, strategy, policy.kind.lower().removeprefix("temp")))
            dlqs += own
            if audit.attribute(strategy, "expiration", whole, 0) != 0:
                overdue += own or [".*"]
        period = audit.attribute(policy.entry, "expireMessagesPeriod", whole, _SWEEP_MILLIS)
        if policy.kind == "queue" and not 0 < (period or 0) <= _SWEEP_MILLIS:
            overdue.append(_as_regex(policy.pattern or ">"))
    # If any policy could not be read, any queue may hold overdue messages.
    if audit.findings or any(map(is_include, broker.walk())):
        overdue.append(".*")
    retries = {
        policy.pattern: most
        for policy, most in read_retries(audit, document, broker)
        if policy.kind == "queue" and policy.pattern
    }
    # A narrower entry can switch the retries off again.
    exceptions = {pattern: "" for pattern, most in retries.items() if most != 0}
    patterns = PatternTree(WILDCARDS, exceptions)
    for spared in [pattern for pattern in retries if pattern not in exceptions]:
        for wider in patterns.covering(spared):
            exceptions[wider] += rf"(?!{_as_regex(spared)}\Z)"
    retried = [unless + _as_regex(pattern) for pattern, unless in exceptions.items()]
    management = bean(audit, document, broker, "managementContext")
    suppressed = audit.attribute(management, "suppressMBean", str, "") or ""
    return Declared(
        broker.attributes.get("brokerName", "localhost"),
        tuple(dict.fromkeys(dlqs)),
        tuple(dict.fromkeys(retried)),
        tuple(filter(None, map(str.strip, suppressed.split(",")))),
        audit.attribute(broker, "keepDurableSubsActive", flag, True),
        tuple(dict.fromkeys(overdue)),
    )


def _dlqs(audit: Audit, document: Node, strategy: Node, kind: str) -> Iterator[str]:
    if strategy.name == "individualDeadLetterStrategy":
        usual = f"ActiveMQ.DLQ.{kind.capitalize()}."
        prefix = audit.attribute(strategy, f"{kind}Prefix", str, usual)
        suffix = audit.attribute(strategy, f"{kind}Suffix", str, "")
        if prefix is not None and suffix is not None and (prefix or suffix):
            yield f"{re.escape(prefix)}.+{re.escape(suffix)}"
    elif strategy.name == "sharedDeadLetterStrategy":
        queue = bean(audit, document, strategy, "deadLetterQueue")
        # Spring also turns a plain name into a queue.
        name = audit.attribute(queue, "physicalName", str, "") or audit.attribute(
            strategy, "deadLetterQueue", str, ""
        )
        if name and not name.startswith("#"):
            yield re.escape(name.removeprefix("queue://"))


def _as_regex(pattern: str) -> str:
    head, any_words, _ = pattern.partition(">")
    words = head.removesuffix(".").split(".")
    fixed = r"\.".join("[^.]*" if word == "*" else re.escape(word) for word in words)
    return (fixed + r"(\..*)?" if head else ".*") if any_words else fixed
