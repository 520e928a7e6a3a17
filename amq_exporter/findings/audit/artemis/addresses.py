"""One address's merged settings: what a full address does, and where failed messages go."""

from typing import NamedTuple

from amq_exporter.findings.audit.values import Audit, byte_size, flag, one_of, whole
from amq_exporter.findings.audit.xml_file import Node

_OUTCOMES = {
    "DROP": ("full_drops", "every send returns, the message is dropped, and no counter says so"),
    "FAIL": (
        "full_fails_or_loses",
        "a synchronous send gets an exception, but asynchronous ones (the default for "
        "non-durable messages) can return and be lost",
    ),
    "BLOCK": ("full_blocks", "producers wait until there is room"),
}
_policy = one_of("PAGE", *_OUTCOMES)
_last_resort = one_of(*_OUTCOMES)


class BrokerFacts(NamedTuple):
    # Whether a key that no block sets is certain to have its default.
    complete: bool = True
    # The addresses that have a queue, if that is known.
    bound: set[str] | None = None
    disk_limit: Node | None = None


def judge_address(audit: Audit, subject: str, settings: Node, facts: BrokerFacts) -> None:
    _judge_space(audit, subject, settings, facts)
    _judge_failures(audit, subject, settings, facts)
    _judge_expiry(audit, subject, settings, facts)
    _judge_deletion(audit, subject, settings)


def _judge_space(audit: Audit, subject: str, settings: Node, facts: BrokerFacts) -> None:
    def report(key: Node, policy: str | None) -> None:
        if policy in _OUTCOMES:
            name, outcome = _OUTCOMES[policy]
            audit.report(name, subject, f"with {key.name} {policy}, {outcome}", key)

    if when_disk_full := settings.child("disk-full-policy"):
        report(when_disk_full, audit.text(when_disk_full, _last_resort, ""))
    when_full = settings.child("address-full-policy")
    policy = audit.text(when_full, _policy, "PAGE" if facts.complete else "")
    if when_full:
        report(when_full, policy)
    if policy != "PAGE":
        return
    page_limits = [
        audit.text(settings.child("page-limit-bytes"), byte_size, -1),
        audit.text(settings.child("page-limit-messages"), whole, -1),
    ]
    when_pages_full = settings.child("page-full-policy")
    if when_pages_full and any(limit and limit > 0 for limit in page_limits):
        report(when_pages_full, audit.text(when_pages_full, _last_resort, ""))
    elif None not in page_limits:
        guard = audit.text(facts.disk_limit, whole, 90)
        evidence = "they are paged"
        if guard == -1:
            evidence += ", and max-disk-usage is off"
        elif guard and not when_disk_full:
            evidence += ", and producers block when the disk reaches its limit"
        audit.report("full_pages", subject, evidence, when_full or settings)


def _judge_failures(audit: Audit, subject: str, settings: Node, facts: BrokerFacts) -> None:
    limit = settings.child("max-delivery-attempts")
    attempts = audit.text(limit, whole, 10)
    if limit and attempts is not None and attempts <= 0:
        audit.report("unlimited_delivery", subject, f"{limit.name} is {attempts}", limit)
        return
    if gap := _lack_of_queue(audit, settings, "dead-letter", facts):
        evidence = f"{gap}, so they are lost after the last attempt"
        place = settings.child("dead-letter-address") or settings
        audit.report("no_dead_letter_queue", subject, evidence, place)


def _judge_expiry(audit: Audit, subject: str, settings: Node, facts: BrokerFacts) -> None:
    if audit.text(settings.child("no-expiry"), flag, False):
        return
    for key in map(settings.child, ("expiry-delay", "max-expiry-delay")):
        expires = key and (audit.text(key, whole, -1) or 0) > 0
        if key and expires and (gap := _lack_of_queue(audit, settings, "expiry", facts)):
            audit.report(
                "messages_thrown_away", subject, f"{key.name} expires them, and {gap}", key
            )


def _judge_deletion(audit: Audit, subject: str, settings: Node) -> None:
    key = settings.child("auto-delete-queues-message-count")
    switches = (("auto-delete-queues", True), ("auto-delete-created-queues", False))
    deletes = any(audit.text(settings.child(name), flag, usual) for name, usual in switches)
    if key and deletes and audit.text(key, whole, 0):
        evidence = f"with this {key.name}, a queue with no consumer is deleted with its messages"
        audit.report("messages_thrown_away", subject, evidence, key)


def _lack_of_queue(audit: Audit, settings: Node, kind: str, facts: BrokerFacts) -> str | None:
    """Why dead letters, or expired messages, are known to have nowhere to go."""
    key = settings.child(f"{kind}-address")
    address = audit.text(key, str, "")
    creates = audit.text(settings.child(f"auto-create-{kind}-resources"), flag, False)
    if address == "" and (key or facts.complete):
        return f"there is no {kind}-address"
    if address and creates is False and facts.bound is not None and address not in facts.bound:
        return f"no queue is declared on {address}"
    return None
