"""Shares out the process's file descriptors, so that no kind of connection starves another."""

import contextlib
import errno
import resource

_ENOUGH = 65536


def raise_soft_limit() -> None:
    soft, hard = map(_capped, resource.getrlimit(resource.RLIMIT_NOFILE))
    if soft < hard:
        with contextlib.suppress(OSError, ValueError):  # macOS allows less than it states.
            _, stated = resource.getrlimit(resource.RLIMIT_NOFILE)
            resource.setrlimit(resource.RLIMIT_NOFILE, (hard, stated))


def limit() -> int:
    return _capped(resource.getrlimit(resource.RLIMIT_NOFILE)[0])


def for_connections() -> int:
    """All but a reserve for files, name look-ups and sockets that are closing."""
    return max(limit() - max(limit() // 16, 32), 2)


def for_brokers() -> int:
    """What requests to brokers can count on, however many clients there are."""
    return max(min(limit() // 4, for_connections() // 2), 1)


def for_clients() -> int:
    return for_connections() - for_brokers()


def ran_out(error: BaseException | None) -> bool:
    """Whether an error, or one that led to it, is a lack of descriptors."""
    while error:
        if isinstance(error, OSError) and error.errno in (errno.EMFILE, errno.ENFILE):
            return True
        error = error.__cause__ or error.__context__
    return False


def _capped(number: int) -> int:
    return _ENOUGH if number == resource.RLIM_INFINITY else min(number, _ENOUGH)
