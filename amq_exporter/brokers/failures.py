"""Why a broker cannot be read, and what to do about it."""

from typing import NamedTuple

import structlog

from amq_exporter.jolokia.errors import JolokiaError, Reason
from amq_exporter.snapshot import Failure

log = structlog.get_logger()

NO_BROKER = "no_broker"
NOT_STARTED = "not_started"
INTERNAL_ERROR = "internal_error"


class Explanation(NamedTuple):
    meaning: str
    fix: str


# The log, `check`, the status page and docs/failures.md all take their words from here.
REASONS: dict[str, Explanation] = {
    Reason.DNS: Explanation(
        "The host name does not resolve.",
        "Check the host name in the broker's URL.",
    ),
    Reason.CONNECTION_REFUSED: Explanation(
        "Nothing listens on the port.",
        "Check that the broker runs and that this is its web console's port (8161). Stock "
        "consoles listen on loopback only, and a cold standby opens no port: give it an ha_group.",
    ),
    Reason.CONNECTION_FAILED: Explanation(
        "The connection was reset, or the reply was cut short.",
        "Check the network path, whether the port wants http or https, and whether it wants a "
        "client certificate.",
    ),
    Reason.TIMEOUT: Explanation(
        "No whole answer came before the deadline.",
        "Check the broker's load and garbage collection, or raise Prometheus's scrape_timeout.",
    ),
    Reason.OUT_OF_DESCRIPTORS: Explanation(
        "The exporter has no file descriptor left.",
        "The exporter, not the broker, is at fault: raise its limit on open files (ulimit -n, or "
        "LimitNOFILE in systemd).",
    ),
    Reason.TLS: Explanation(
        "The certificate is expired, unknown or for another name, or the handshake failed.",
        "Check the certificate's dates and names, and set tls.ca_file, tls.server_name or "
        "tls.cert_file as needed. If the port speaks plain HTTP, use http://.",
    ),
    Reason.PASSWORD_FILE: Explanation(
        "The file is gone, empty or not one line of UTF-8, or its read hangs. No login is sent.",
        "Make password_file a UTF-8 file that the exporter's user can read.",
    ),
    Reason.UNAUTHORIZED: Explanation(
        "HTTP 401, or Artemis's empty 403.",
        "Set AMQ_EXPORTER_USERNAME and AMQ_EXPORTER_PASSWORD or _PASSWORD_FILE to a console "
        "login; on Artemis it needs the console's role (amq). A changed password file or a SIGHUP "
        "is tried at once.",
    ),
    Reason.FORBIDDEN: Explanation(
        "The role, the address or the attribute is not allowed.",
        "Recent Classic brokers admit only the admin role, and only from loopback: run the "
        "exporter beside the broker or widen the console's allow list. Also check "
        "jolokia-access.xml and, on Artemis, management.xml.",
    ),
    Reason.ORIGIN_REFUSED: Explanation(
        "Jolokia's policy refused each Origin that was tried.",
        "Set origin (--broker.origin) to an Origin that allow-origin in jolokia-access.xml admits.",
    ),
    Reason.THROTTLED: Explanation(
        "HTTP 429: a rate limit on Classic or in a proxy, or a locked account on Artemis.",
        "On Classic this is the console's rate limit, 100 requests a second for each address: "
        "find what else calls it from there, or raise maxRequestsPerSecond in "
        "conf/jetty-spring.properties. On Artemis, find what uses this account with a wrong "
        "password. Retry-After is honoured.",
    ),
    Reason.NOT_FOUND: Explanation(
        "HTTP 404, 405 or 410.",
        "The path is wrong or the web console has been removed. Give only host:port and the path "
        "is discovered (Classic: /api/jolokia, Artemis: /console/jolokia).",
    ),
    Reason.NOT_JOLOKIA: Explanation(
        "The answer is a web page, a redirect, other JSON, or not HTTP.",
        "This is not Jolokia. Use the web console's port, and the final URL if a proxy redirects. "
        "Amazon MQ is not supported.",
    ),
    Reason.HTTP_ERROR: Explanation(
        "Any other HTTP status.",
        "Look in the log of the broker, or of the proxy in front of it.",
    ),
    Reason.INVALID_REPLY: Explanation(
        "The JSON is broken or nested too deeply, or Jolokia refused the request.",
        "Look in the broker's log, and for a proxy that changes replies.",
    ),
    Reason.REPLY_TOO_LARGE: Explanation(
        "The reply is above max_reply_bytes.",
        "Raise max_reply_bytes, and the exporter's memory with it.",
    ),
    NO_BROKER: Explanation(
        "Jolokia answers and shows no broker.",
        "Check that JMX is on (useJmx, jmx-management-enabled), that the login may see the "
        "broker's MBeans, and the broker_name and jmx_domain settings.",
    ),
    NOT_STARTED: Explanation(
        "The broker is starting or stopping.",
        "Wait for the broker to start. If it is a standby, give it an ha_group.",
    ),
    INTERNAL_ERROR: Explanation(
        "A bug in the exporter.",
        "Report this, with the traceback from --log.level=debug.",
    ),
}
FIXES = {reason: explanation.fix for reason, explanation in REASONS.items()}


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
