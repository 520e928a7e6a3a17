"""Two reads at the same time."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

First = TypeVar("First")
Second = TypeVar("Second")


async def together(
    first: Coroutine[Any, Any, First], second: Coroutine[Any, Any, Second]
) -> tuple[First, Second]:
    """When one fails, gather would leave the other running, and a TaskGroup wrap the error."""
    beside = asyncio.create_task(second)
    try:
        return await first, await beside
    finally:
        beside.cancel()
        del beside  # Its error refers to this frame, and that cycle would keep the snapshot.
