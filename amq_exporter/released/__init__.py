"""Keeps the import paths of version 0.1 working. Nothing else in the package uses them."""

import importlib
import sys
from collections.abc import Sequence
from functools import partial
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

_PACKAGE = "amq_exporter."
_AUDIT = (
    "artemis artemis.addresses artemis.running classic classic.beans classic.dead_letters "
    "classic.policies classic.space configuration limits values wildcards xml_file"
)
_LIVE = "availability baseline dead_letters incidents signals stalls"

# The old path gives the very module that stands at the new one.
MOVED = {
    "brokers.ages": "brokers.browsed_age",
    "brokers.artemis.age": "brokers.artemis.browse",
    "brokers.classic.age": "brokers.classic.browse",
    "brokers.faults": "scrape.fault_log",
    "brokers.reader": "released.stages",
    "brokers.source": "scrape.endpoint",
    "brokers.survey": "released.stages",
    "settings.load": "cli.load",
    "settings.options": "cli.options",
    "web.fleet": "scrape.fleet",
    **{f"findings.{name}": f"findings.audit.{name}" for name in _AUDIT.split()},
    **{f"findings.{name}": f"findings.live.{name}" for name in _LIVE.split()},
}
# By today's module: names that it has lost, and where they are now.
RENAMED = {
    "brokers.artemis": {"ArtemisReader": "released.stages:ArtemisReader"},
    "brokers.artemis.addresses": {"fill": "released.stages:fill_addresses"},
    "brokers.artemis.browse": {"Age": "released.stages:Age"},
    "brokers.artemis.queues": {"collect_paused": "brokers.artemis.paused:collect"},
    "brokers.browsed_age": {
        "Ages": "released.stages:Ages",
        "Sighting": "brokers.browsed_age:OldestSeen",
    },
    "brokers.classic": {"ClassicReader": "released.stages:ClassicReader"},
    "brokers.classic.browse": {
        "Age": "released.stages:Age",
        "BROWSE_PAGE": "brokers.browse_guard:BROWSE_PAGE",
        "message_bytes": "brokers.browse_guard:message_bytes",
        "room_to_browse": "released.stages:room_to_browse",
    },
    "brokers.classic.scan": {
        "BUSY_SHARE": "brokers.two_passes:BUSY_SHARE",
        "FEW_QUEUES": "brokers.two_passes:FEW_BEANS",
        "RENEWED_SHARE": "brokers.two_passes:RENEWED_SHARE",
        "Scan": "brokers.classic.scan:TwoPassRead",
    },
    "brokers.selection": {"alert_settings": "brokers.alert_settings:alert_settings"},
    "brokers.inspection": {"InspectedSource": "scrape.inspected_endpoint:InspectedEndpoint"},
    "cli.check_triage": {"Visit": "cli.check_triage:CheckedBroker"},
    "findings.live.incidents": {
        "DEFAULT_THRESHOLDS": "findings.live.thresholds:DEFAULT_THRESHOLDS"
    },
    "findings.live.baseline": {"Backlog": "released.stages:Backlog"},
    "jolokia.reads": {"Reads": "jolokia.paced_reads:PacedReads"},
    "scrape.endpoint": {"BrokerSource": "scrape.endpoint:Endpoint"},
    "settings": {"load_settings": "cli.load:load_settings"},
    "settings.model": {"COLLECTORS": "brokers.registry:HELP"},
    "web.status_findings": {"WINDOW": "findings.live.baseline:WINDOW"},
}


def _old_name(module: str, name: str) -> object:
    if name not in RENAMED[module]:
        raise AttributeError(f"module {_PACKAGE + module!r} has no attribute {name!r}")
    home, _, new_name = RENAMED[module][name].partition(":")
    return getattr(importlib.import_module(_PACKAGE + home), new_name)


class _Redirect(Loader):
    def exec_module(self, module: ModuleType) -> None:
        new = MOVED[module.__name__.removeprefix(_PACKAGE)]
        sys.modules[module.__name__] = importlib.import_module(_PACKAGE + new)


class _Finder(MetaPathFinder):
    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        name = fullname.removeprefix(_PACKAGE) if fullname.startswith(_PACKAGE) else None
        if name in MOVED:
            return ModuleSpec(fullname, _Redirect())
        if name not in RENAMED or not (spec := PathFinder.find_spec(fullname, path, target)):
            return None
        assert spec.loader
        execute, lookup = spec.loader.exec_module, partial(_old_name, name)

        def execute_with_old_names(module: ModuleType) -> None:
            execute(module)
            vars(module)["__getattr__"] = lookup

        spec.loader.exec_module = execute_with_old_names  # type: ignore[method-assign]
        return spec


def install() -> None:
    sys.meta_path.insert(0, _Finder())
