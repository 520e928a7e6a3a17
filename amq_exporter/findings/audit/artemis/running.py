"""Address settings as a running broker reports them, judged like those in a file."""

from collections import defaultdict
from collections.abc import Mapping

from amq_exporter.findings.audit.artemis.addresses import BrokerFacts, judge_address
from amq_exporter.findings.audit.values import Audit
from amq_exporter.findings.audit.xml_file import Node
from amq_exporter.findings.wording import listed
from amq_exporter.snapshot import Finding, Snapshot

_ELEMENTS = {
    "addressFullMessagePolicy": "address-full-policy",
    "diskFullMessagePolicy": "disk-full-policy",
    "pageFullMessagePolicy": "page-full-policy",
    "pageLimitBytes": "page-limit-bytes",
    "pageLimitMessages": "page-limit-messages",
    "maxDeliveryAttempts": "max-delivery-attempts",
    "autoCreateDeadLetterResources": "auto-create-dead-letter-resources",
    "deadLetterAddress": "dead-letter-address",
    "DLA": "dead-letter-address",  # Up to 2.31.
}


def judge_running(
    snapshot: Snapshot, by_address: Mapping[str, Mapping[str, object]]
) -> list[Finding]:
    bound = {queue.address or "" for queue in snapshot.queues}
    facts = BrokerFacts(bound=None if any(snapshot.omitted.values()) else bound)
    alike = defaultdict(list)
    for address, settings in sorted(by_address.items()):
        given = tuple(
            (element, str(settings[key]))
            for key, element in _ELEMENTS.items()
            if settings.get(key) is not None
        )
        alike[given].append(address)
    audit = Audit()
    for given, addresses in alike.items():
        merged = Node("", 0, children=[Node(name, 0, text=text) for name, text in given])
        judge_address(audit, listed(addresses), merged, facts)
    # The harmless outcomes depend on the disk's limit, which is not among these settings.
    return [found for found in audit.findings if found.severity != "info"]
