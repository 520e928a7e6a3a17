from enum import StrEnum


class Reason(StrEnum):
    DNS = "dns"
    CONNECTION_REFUSED = "connection_refused"
    CONNECTION_FAILED = "connection_failed"
    TIMEOUT = "timeout"
    OUT_OF_DESCRIPTORS = "out_of_descriptors"
    TLS = "tls"
    PASSWORD_FILE = "password_file"
    UNAUTHORIZED = "unauthorized"
    FORBIDDEN = "forbidden"
    ORIGIN_REFUSED = "origin_refused"
    THROTTLED = "throttled"
    NOT_FOUND = "not_found"
    NOT_JOLOKIA = "not_jolokia"
    HTTP_ERROR = "http_error"
    INVALID_REPLY = "invalid_reply"
    REPLY_TOO_LARGE = "reply_too_large"


class JolokiaError(Exception):
    """A request failed. The detail never quotes the reply, which could echo the login."""

    def __init__(self, reason: Reason, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason
        self.detail = detail


class ItemError(JolokiaError):
    """The agent answered, but one item of the bulk failed."""
