"""Why a broker cannot be read, and what to do about it."""

import structlog

from amq_exporter.jolokia.errors import JolokiaError, Reason
from amq_exporter.snapshot import Failure

log = structlog.get_logger()

NO_BROKER = "no_broker"
NOT_STARTED = "not_started"
INTERNAL_ERROR = "internal_error"

FIXES: dict[str, str] = {
    Reason.DNS: "Check the host name in the broker's URL.",
    Reason.CONNECTION_REFUSED: (
        "Check that the broker runs and that this is its web console's port (8161). Stock "
        "consoles listen on loopback only, and a cold standby opens no port: give it an ha_group."
    ),
    Reason.CONNECTION_FAILED: "Check the network path, and whether the port wants http or https.",
    Reason.TIMEOUT: (
        "Check the broker's load and garbage collection, or raise Prometheus's scrape_timeout."
    ),
    Reason.OUT_OF_DESCRIPTORS: (
        "The exporter, not the broker, is at fault: raise its limit on open files (ulimit -n, or "
        "LimitNOFILE in systemd)."
    ),
    Reason.TLS: (
        "Check the certificate's dates and names, and set tls.ca_file, tls.server_name or "
        "tls.cert_file as needed. If the port speaks plain HTTP, use http://."
    ),
    Reason.PASSWORD_FILE: "Make password_file a UTF-8 file that the exporter's user can read.",
    Reason.UNAUTHORIZED: (
        "Set AMQ_EXPORTER_USERNAME and AMQ_EXPORTER_PASSWORD or _PASSWORD_FILE to a console "
        "login; on Artemis it needs the console's role (amq). A changed password file or a "
        "SIGHUP is tried at once."
    ),
    Reason.FORBIDDEN: (
        "Recent Classic brokers admit only the admin role, and only from loopback: run the "
        "exporter beside the broker or widen the console's allow list. Also check "
        "jolokia-access.xml and, on Artemis, management.xml."
    ),
    Reason.ORIGIN_REFUSED: (
        "Set origin (--broker.origin) to an Origin that allow-origin in jolokia-access.xml admits."
    ),
    Reason.THROTTLED: (
        "Wait; Retry-After is honoured. On Artemis, find what uses this account with a wrong "
        "password."
    ),
    Reason.NOT_FOUND: (
        "The path is wrong or the web console has been removed. Give only host:port and the path "
        "is discovered (Classic: /api/jolokia, Artemis: /console/jolokia)."
    ),
    Reason.NOT_JOLOKIA: (
        "This is not Jolokia. Use the web console's port, and the final URL if a proxy redirects. "
        "Amazon MQ is not supported."
    ),
    Reason.HTTP_ERROR: "Look in the log of the broker, or of the proxy in front of it.",
    Reason.INVALID_REPLY: "Look in the broker's log, and for a proxy that changes replies.",
    Reason.REPLY_TOO_LARGE: "Raise max_reply_bytes, and the exporter's memory with it.",
    NO_BROKER: (
        "Check that JMX is on (useJmx, jmx-management-enabled), that the login may see the "
        "broker's MBeans, and the broker_name and jmx_domain settings."
    ),
    NOT_STARTED: "Wait for the broker to start. If it is a standby, give it an ha_group.",
    INTERNAL_ERROR: "Report this, with the traceback from --log.level=debug.",
}


class BrokerError(Exception):
    """Jolokia works, but there is no broker to read."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason
        self.detail = detail


def failure(reason: str, detail: str) -> Failure:
    return Failure(str(reason), detail, FIXES[reason])


def failure_of(error: Exception) -> Failure:
    if isinstance(error, JolokiaError | BrokerError):
        return failure(error.reason, error.detail)
    if isinstance(error, TimeoutError):
        return failure(Reason.TIMEOUT, "no answer before the scrape's deadline")
    log.debug("unexpected error", exc_info=error)
    return failure(INTERNAL_ERROR, f"unexpected {type(error).__name__}")
