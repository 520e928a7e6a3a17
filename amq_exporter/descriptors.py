"""Shares out the process's file descriptors, so that no kind of connection starves another."""

import contextlib
import errno
import resource

# Far more than the exporter uses. It stands in for a limit that is higher or infinite.
_ENOUGH = 65536


def raise_soft_limit() -> None:
    soft, hard = map(_capped, resource.getrlimit(resource.RLIMIT_NOFILE))
    if soft < hard:
        with contextlib.suppress(OSError, ValueError):  # macOS allows less than it states.
            _, stated = resource.getrlimit(resource.RLIMIT_NOFILE)
            resource.setrlimit(resource.RLIMIT_NOFILE, (hard, stated))


def limit() -> int:
    return _capped(resource.getrlimit(resource.RLIMIT_NOFILE)[0])


def share() -> int:
    """A quarter of the descriptors that files do not need.

    Clients of our port get two quarters, requests to brokers one, and kept connections one.
    """
    for_files = max(limit() // 16, 32)
    return max((limit() - for_files) // 4, 1)


def ran_out(error: BaseException | None) -> bool:
    """Whether an error, or one that led to it, is a lack of descriptors."""
    while error:
        if isinstance(error, OSError) and error.errno in (errno.EMFILE, errno.ENFILE):
            return True
        error = error.__cause__ or error.__context__
    return False


def _capped(number: int) -> int:
    return _ENOUGH if number == resource.RLIM_INFINITY else min(number, _ENOUGH)
