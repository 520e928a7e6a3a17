"""Log set-up, and text that is safe to show."""

import logging
import sys

import structlog
from structlog.typing import EventDict, Processor, WrappedLogger


def printable(text: str) -> str:
    """Escape what a terminal or a log parser would act on."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def _escape_values(_logger: WrappedLogger, _method: str, event: EventDict) -> EventDict:
    return {k: printable(v) if isinstance(v, str) else v for k, v in event.items()}


def configure_logs(level: str, log_format: str) -> None:
    renderer: Processor = structlog.processors.JSONRenderer()
    if log_format == "logfmt":
        renderer = structlog.processors.LogfmtRenderer(key_order=["time", "level", "msg"])
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso", key="time"),
            structlog.processors.format_exc_info,
            structlog.processors.EventRenamer("msg"),
            _escape_values,
            renderer,
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: structlog.PrintLogger(sys.stderr),
    )
    # aiohttp logs a malformed request with a traceback and its bytes, Authorization included.
    logging.getLogger("aiohttp").setLevel(logging.CRITICAL)
