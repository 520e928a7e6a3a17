"""The steps of reaching a broker, and which of them a snapshot shows to have passed or failed."""

from typing import Literal

from msgspec import Struct

from amq_exporter.settings import BrokerSettings
from amq_exporter.snapshot import Snapshot

STEPS = ("connection", "tls", "path", "login", "policy", "broker", "role")
# For each reason: the step that failed, and how many steps are proven by getting that far.
_STOPS = {
    "dns": ("connection", 0),
    "connection_refused": ("connection", 0),
    "connection_failed": ("connection", 0),
    "timeout": ("connection", 0),
    "out_of_descriptors": ("connection", 0),
    "password_file": ("login", 0),
    "tls": ("tls", 1),
    "not_found": ("path", 2),
    "not_jolokia": ("path", 2),
    "http_error": ("path", 2),
    "invalid_reply": ("path", 2),
    "reply_too_large": ("broker", 2),
    "unauthorized": ("login", 2),
    "throttled": ("policy", 2),  # Classic limits the rate before it looks at the login.
    "forbidden": ("policy", 2),
    "origin_refused": ("policy", 4),
    "no_broker": ("broker", 5),
    "not_started": ("broker", 5),
}


class Step(Struct):
    name: str
    result: Literal["ok", "failed", "unknown"]
    detail: str | None = None


def connection_steps(snapshot: Snapshot, settings: BrokerSettings, origin: str) -> list[Step]:
    failed, proven, why = None, len(STEPS), None
    if snapshot.failure:
        failed, proven = _STOPS.get(snapshot.failure.reason, ("broker", 0))
        why = snapshot.failure.detail
        if snapshot.url and snapshot.failure.reason == "timeout":  # Jolokia has answered.
            failed, proven = "broker", STEPS.index("broker")
    elif snapshot.broker and not snapshot.broker.active:
        failed, proven, why = "role", STEPS.index("role"), "standby"
    details = _details(snapshot, settings, origin)
    steps = [
        Step(name, "ok", details[name]) if index < proven else Step(name, "unknown")
        for index, name in enumerate(STEPS)
    ]
    return [Step(step.name, "failed", why) if step.name == failed else step for step in steps]


def _details(snapshot: Snapshot, settings: BrokerSettings, origin: str) -> dict[str, str]:
    url, broker = settings.url, snapshot.broker
    tls = "certificate not checked" if settings.tls.insecure_skip_verify else "certificate verified"
    path = snapshot.url or "Jolokia answers"
    if snapshot.url and url.path and not snapshot.url.startswith(str(url)):
        path += f", not {url.path}"
    version = broker and (broker.version or "of unknown version")
    return {
        "connection": url.address,
        "tls": tls if url.scheme == "https" else "not used",
        "path": path,
        "login": settings.login_name or "none needed",
        "policy": f"admits Origin {origin}",
        "broker": f"{broker.flavor.capitalize()} {version}, called {broker.name}"
        if broker
        else "several in one JVM",
        "role": "active" if broker else "see each broker",
    }
