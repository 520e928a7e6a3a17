"""Keeps long computations off the event loop, which every broker and `/-/healthy` share."""

import asyncio
from collections.abc import Callable
from typing import ParamSpec, TypeVar

# A busy queue takes about 60 microseconds, so work on fewer holds the loop for about 12 ms.
MANY = 200

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


async def off_loop(
    size: int,
    work: Callable[Arguments, Result],
    *arguments: Arguments.args,
    **keywords: Arguments.kwargs,
) -> Result:
    """Runs `work` in a thread if `size`, the number of things that it goes through, is large."""
    if size < MANY:
        return work(*arguments, **keywords)
    return await asyncio.to_thread(work, *arguments, **keywords)
