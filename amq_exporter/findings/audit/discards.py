"""Single settings with which a broker throws messages away and tells nobody."""

import re
from typing import NamedTuple

from amq_exporter.findings.audit.values import Audit, is_placeholder
from amq_exporter.findings.audit.xml_file import Node

_LOSES, _BY_DESIGN, _CRASH = "messages_thrown_away", "discards_by_design", "lost_at_a_restart"
_ON, _OFF, _POSITIVE = "true|1|yes|on", "false|0|no|off", r"\+?0*[1-9]\d*"
_OWN_CLASSES = "org.apache.activemq."


class Discard(NamedTuple):
    # A regular expression for the values that have this outcome.
    values: str
    finding: str
    outcome: str


_UNSYNCED = "a power cut loses messages whose sends had returned"
_IN_MEMORY = "no message outlives a restart"
_NO_CONSUMER = Discard(_ON, _LOSES, "messages are purged or dropped while there is no consumer")
_RING = Discard(_POSITIVE, _BY_DESIGN, "a new message pushes the oldest out")
_LAST_VALUE = Discard("(?!false$).+", _BY_DESIGN, "a new message replaces one with the same key")
_FORCED = Discard("force", _LOSES, "a queue that leaves this file is deleted with its messages")

# fmt: off
CLASSIC = {
    "deleteAllMessagesOnStartup": Discard(_ON, _LOSES, "every start deletes all stored messages"),
    "deleteAllScheduledMessagesOnStartup": Discard(_ON, _LOSES, "every start deletes all delayed messages"),
    "offlineDurableSubscriberTimeout": Discard(_POSITIVE, _LOSES, "a subscription that stays offline is deleted with its messages"),
    "ignoreMissingJournalfiles": Discard(_ON, _LOSES, "the broker starts without the messages of a missing or corrupt file"),
    "purgeRecoveredXATransactionStrategy": Discard("rollback|commit", _LOSES, "a start settles prepared transactions, whatever their manager has decided"),
    "dropOnResourceLimit": Discard(_ON, _LOSES, "a consumer's queue that is full misses messages"),
    "selectorAware": Discard(_ON, _LOSES, "a consumer's queue misses what is sent while it is not connected"),
    "processExpired": Discard(_OFF, _BY_DESIGN, "expired messages are deleted"),
    "zeroExpirationOverride": Discard(_POSITIVE, _BY_DESIGN, "messages that were sent with no expiry get one, and the non-persistent ones then vanish"),
    "ttlCeiling": Discard(_POSITIVE, _BY_DESIGN, "messages expire sooner than their senders asked"),
    "expiration": Discard(_POSITIVE, _BY_DESIGN, "dead letters expire"),
    "persistenceFlag": Discard(_OFF, _LOSES, "persistent messages are made non-persistent"),
    "persistent": Discard(_OFF, _CRASH, _IN_MEMORY),
    "memoryPersistenceAdapter": Discard("", _CRASH, _IN_MEMORY),
    "inMemoryJobSchedulerStore": Discard("", _CRASH, "no delayed message outlives a restart"),
    "journalDiskSyncStrategy": Discard("never|periodic", _CRASH, _UNSYNCED),
    "enableJournalDiskSyncs": Discard(_OFF, _CRASH, _UNSYNCED),
}
ARTEMIS = {
    "purge-on-no-consumers": _NO_CONSUMER,
    "default-purge-on-no-consumers": _NO_CONSUMER,
    "config-delete-queues": _FORCED,
    "config-delete-addresses": _FORCED,
    "queue enabled": Discard(_OFF, _LOSES, "what is sent to it is dropped"),
    "ring-size": _RING,
    "default-ring-size": _RING,
    **dict.fromkeys(["last-value", "last-value-key", "last-value-queue"], _LAST_VALUE),
    **dict.fromkeys(["default-last-value-key", "default-last-value-queue"], _LAST_VALUE),
    "slow-consumer-policy": Discard("kill", _BY_DESIGN, "a slow non-durable subscriber loses what waited for it"),
    "persistence-enabled": Discard(_OFF, _CRASH, _IN_MEMORY),
    "durable": Discard(_OFF, _CRASH, _IN_MEMORY),
    **dict.fromkeys(["journal-datasync", "journal-sync-transactional", "journal-sync-non-transactional"], Discard(_OFF, _CRASH, _UNSYNCED)),
}
# fmt: on


def judge_discards(audit: Audit, nodes: list[Node], table: dict[str, Discard]) -> None:
    if any(node.name == "virtualSelectorCacheBrokerPlugin" for node in nodes):
        table = {name: discard for name, discard in table.items() if name != "selectorAware"}
    known = set(nodes)
    for owner in nodes:
        if not owner.attributes.get("class", _OWN_CLASSES).startswith(_OWN_CLASSES):
            continue
        for name, value, place in _settings(owner):
            discard = table.get(name) or table.get(f"{owner.name} {name}")
            if not discard or place not in known or is_placeholder(value):
                continue
            if re.fullmatch(discard.values, value, re.I):
                evidence = f"with {name} {value[:40]}".rstrip() + f", {discard.outcome}"
                audit.report(discard.finding, _subject(owner), evidence, place)


def _settings(owner: Node) -> list[tuple[str, str, Node]]:
    """Attributes, elements that hold a value, and Spring's properties."""
    found = [(name.removeprefix("p:"), value, owner) for name, value in owner.attributes.items()]
    for child in owner.children:
        name = child.attributes.get("name", "") if child.name == "property" else child.name
        found.append(
            (name, child.attributes.get("value", (child.child("value") or child).text), child)
        )
    names = {name for name, *_ in found}
    if owner.name.startswith("forcePersistencyMode") and "persistenceFlag" not in names:
        found.append(("persistenceFlag", "false", owner))
    return [(name, value.strip(), place) for name, value, place in found]


def _subject(owner: Node) -> str:
    keys = (key for key in ("match", "name", "queue", "topic") if key in owner.attributes)
    return next((f'{key}="{owner.attributes[key]}"' for key in keys), owner.name)
