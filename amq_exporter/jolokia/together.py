"""Two reads at the same time."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

First = TypeVar("First")
Second = TypeVar("Second")


async def together(
    first: Coroutine[Any, Any, First], second: Coroutine[Any, Any, Second]
) -> tuple[First, Second]:
    """Raises the first read's error at once, and the second's when the first has ended.

    Neither is left running, as it would be by gather, and no error is wrapped, as by a TaskGroup.
    """
    beside = asyncio.create_task(second)
    try:
        return await first, await beside
    finally:
        beside.cancel()
        del beside  # Its error refers to this frame, and that cycle would keep the snapshot.
