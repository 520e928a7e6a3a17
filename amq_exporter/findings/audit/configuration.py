"""Findings about a broker's configuration: from its file, from JMX, or from both."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from amq_exporter.findings.audit.artemis import audit_artemis
from amq_exporter.findings.audit.classic import SWITCHES, audit_classic
from amq_exporter.findings.audit.classic.beans import brokers, resolved, without_other_brokers
from amq_exporter.findings.audit.classic.declared import read_declared
from amq_exporter.findings.audit.discards import CLASSIC, judge_discards
from amq_exporter.findings.audit.includes import Document, is_include
from amq_exporter.findings.audit.limits import Limits, judge_limits
from amq_exporter.findings.audit.values import Audit
from amq_exporter.findings.audit.xml_file import ConfigError, Node
from amq_exporter.findings.catalogue import finding
from amq_exporter.findings.wording import listed
from amq_exporter.snapshot import Broker, Declared, Finding, Flavor, Snapshot


@dataclass(frozen=True)
class Configuration:
    """All that is kept of one broker in a file."""

    flavor: Flavor
    name: str | None
    findings: list[Finding]
    limits: Limits | None = None
    declared: Declared | None = None
    included: Sequence[Path] = ()


# A file's brokers, or why it could not be read.
Loaded = Sequence[Configuration] | str


def read_configurations(file: Path) -> list[Configuration]:
    document = Document(file)
    found = [_artemis(document, core) for core in document.root.all("core")]
    found += [_classic(document, broker) for broker in brokers(Audit(), document.root)]
    if not found:
        unread = next(filter(is_include, document.root.walk()), None)
        hint = f"; the include on line {unread.line} is not read: {unread.text}" if unread else ""
        raise ConfigError(f"{file}: has neither Classic's <broker> nor Artemis's <core>{hint}")
    return found


def _artemis(document: Document, core: Node) -> Configuration:
    audit, name = Audit(), core.child("name")
    audit_artemis(audit, core, document.root.child("jms"))
    return Configuration(
        "artemis", name.text.strip() if name else None, audit.findings, included=document.included
    )


def _classic(document: Document, given: Node) -> Configuration:
    audit, root = Audit(), document.root
    audit.note_gaps(given)
    if not (broker := resolved(audit, root, given, "broker")):
        return Configuration("classic", None, audit.findings, included=document.included)
    limits, declared = audit_classic(audit, broker, root), read_declared(root, broker)
    # A broker's parts can be beans of their own, anywhere in the file.
    judge_discards(audit, without_other_brokers(audit, root, given), CLASSIC)
    return Configuration(
        "classic", declared.broker_name, audit.findings, limits, declared, document.included
    )


def declared_in(loaded: Loaded) -> list[Declared]:
    return [] if isinstance(loaded, str) else [each.declared for each in loaded if each.declared]


def load(file: Path) -> Loaded:
    try:
        return read_configurations(file)
    except ConfigError as error:
        return str(error)


def choose(configurations: Sequence[Configuration], broker: Broker) -> Configuration:
    """The part of a file that describes a running broker."""
    candidates = [c for c in configurations if c.flavor == broker.flavor]
    if len(candidates) > 1:
        candidates = [c for c in candidates if c.name == broker.name]
    if not candidates:
        raise ConfigError(f"the file has no {broker.flavor} broker called {broker.name}")
    return candidates[0]


def judge_configuration(
    snapshot: Snapshot, file: Configuration | None, version: str | None = None
) -> list[Finding]:
    broker = snapshot.broker if snapshot.broker and snapshot.broker.active else None
    found = list(file.findings) if file else []
    limits = file.limits if file else None
    if not file and broker and broker.flavor == "classic" and broker.persistent:
        limits = Limits()
    if limits:
        version = snapshot.broker.version if snapshot.broker else version
        found += judge_limits(limits, broker, snapshot.directories, version)
    if broker:
        stated = {each.id for each in found}
        if file:  # Only the file shows whether sends fail.
            stated.add("flow_control_off")
        found += [each for each in _over_jmx(snapshot, broker) if each.id not in stated]
    return found


def judge_loaded(snapshot: Snapshot, loaded: Loaded) -> list[Finding]:
    """A file that is unreadable, or another broker's, costs only its own findings."""
    if isinstance(loaded, str):
        problem = loaded
    elif not loaded or not snapshot.broker:
        return judge_configuration(snapshot, loaded[0] if len(loaded) == 1 else None)
    else:
        try:
            return judge_configuration(snapshot, choose(loaded, snapshot.broker))
        except ConfigError as error:
            problem = str(error)
    return [finding("config_unreadable", None, problem), *judge_configuration(snapshot, None)]


def _over_jmx(snapshot: Snapshot, broker: Broker) -> Iterator[Finding]:
    states = {
        "advisorySupport": broker.advisories_enabled,
        "enableStatistics": broker.statistics_enabled,
    }
    for switch, state in states.items():
        if state is False:
            name, consequence = SWITCHES[switch]
            yield finding(name, switch, consequence)
    if unchecked := [queue.name for queue in snapshot.queues if queue.flow_control is False]:
        evidence = (
            "on a full store producers block, or fail if sendFailIfNoSpace is set, which JMX "
            "does not show"
        )
        yield finding("flow_control_off", listed(unchecked), evidence)
    if lossy := [q.name for q in snapshot.queues if q.killed and q.dlq_bound is False]:
        evidence = "messages were killed or purged, and no dead-letter queue is bound"
        yield finding("no_dead_letter_queue", listed(lossy), evidence)
    if dropping := [a.name for a in snapshot.addresses if a.full_policy == "drop"]:
        yield finding("full_drops", listed(dropping), "the policy is DROP")
