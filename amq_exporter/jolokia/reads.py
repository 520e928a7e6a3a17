"""Typed requests, and a bulk that keeps note of what it could not get."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from amq_exporter.jolokia.errors import ItemError, Reason
from amq_exporter.jolokia.replies import COMPLETE_REPLIES, Item
from amq_exporter.off_loop import off_loop

Attributes = dict[str, Any]
Beans = dict[str, Attributes]

# Jolokia up to 2.4.1 writes this in place of a value that it could not get.
_TEXT_MARKER = re.compile(r"ERROR: .*\(class [\w.$]+\)|\[Object limit exceeded\]", re.DOTALL)
# Messages quote destination names, so only a message's start and a marker's end are trusted.
_ABSENT_CLASS = re.compile(r"javax\.management\.(Attribute|Instance)NotFoundException\)?\Z")
_ABSENT_MESSAGE = re.compile(
    r"([\w.$]+ ?: )*(No such attribute|No matching attributes"
    r"|javax\.management\.(Attribute|Instance)NotFoundException)"
)
# A getter whose bean has outlived the thing that it showed.
_HOLLOW = re.compile(r"([\w.$]+ ?: )*java\.lang\.NullPointerException")
_SCALARS = frozenset([int, bool, float, type(None)])
# Checking so many answers takes about as long as judging one destination.
_ITEMS_FOR_A_DESTINATION = 10
# Without this, one attribute that a release lacks fails the whole bean.
_SHORT_REPLIES = {"ignoreErrors": "true"}


class Read(NamedTuple):
    """Gives one bean's attributes, or None if the bean is gone or unreadable."""

    mbean: str
    attributes: tuple[str, ...]


class ReadLists(Read):
    """For attributes that are long lists, which an agent's own limits would cut."""


class ReadAll(NamedTuple):
    """Gives the attributes of every bean that matches, by name."""

    pattern: str
    attributes: tuple[str, ...]


class Search(NamedTuple):
    """Gives the names that match."""

    pattern: str


class Exec(NamedTuple):
    """Gives the part of an operation's result that `path` selects, or None."""

    mbean: str
    operation: str
    arguments: Sequence[object] = ()
    path: str | None = None
    # For a harmless listing that throws when one of its rows is removed meanwhile.
    retries: int = 0


Request = Read | ReadAll | Search | Exec


class Transport(Protocol):
    async def post(self, payload: list[dict[str, Any]]) -> list[Item]: ...


class Bulk:
    """Sends requests and makes sense of the answers. A failed pattern raises ItemError.

    Lesser faults set `problem`.
    """

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self.problem: str | None = None
        self.missing: dict[str, str] = {}

    @contextlib.contextmanager
    def optional(self, signal: str) -> Iterator[None]:
        """In here, a request that the broker refuses is a missing signal and no problem."""
        before, self.problem = self.problem, None
        try:
            yield
        except ItemError as error:
            self.note(error.detail)
        finally:
            if self.problem:
                self.missing[signal] = self.problem
            self.problem = before

    def note(self, problem: str) -> None:
        self.problem = self.problem or problem

    async def bulk(self, *requests: Request) -> list[Any]:
        if not requests:
            return []
        items = await self._transport.post([_payload(request) for request in requests])
        for index, request in enumerate(requests):
            for _ in range(request.retries if isinstance(request, Exec) else 0):
                if items[index].status == 500:
                    [items[index]] = await self._transport.post([_payload(request)])
        size = len(items) + sum(len(i.value) for i in items if isinstance(i.value, dict | list))
        return await off_loop(size // _ITEMS_FOR_A_DESTINATION, self._results, requests, items)

    async def one(self, request: Request) -> Any:
        return (await self.bulk(request))[0]

    async def attempt(self, *requests: Read) -> list[Any]:
        """For a shortcut that the caller can do without, so what is refused is no problem."""
        return await Bulk(self._transport).bulk(*requests)

    def _results(self, requests: Sequence[Request], items: list[Item]) -> list[Any]:
        return [self._result(*pair) for pair in zip(requests, items, strict=True)]

    def _result(self, request: Request, item: Item) -> Any:
        if item.status != 200:
            return self._failed(request, item)
        value = item.value
        match request:
            case Exec():
                return value
            case Search() if isinstance(value, list) and all(type(v) is str for v in value):
                return value
            case Read() if isinstance(value, dict):
                return self._without_markers(value) or None
            case ReadAll() if isinstance(value, dict) and all(
                type(bean) is dict for bean in value.values()
            ):
                return {name: self._without_markers(bean) for name, bean in value.items()}
        raise ItemError(Reason.INVALID_REPLY, f"the answer for {request[0]} is cut or misshapen")

    def _failed(self, request: Request, item: Item) -> Any:
        absent = item.status == 404 or (
            item.status != 403 and _is_absent(item.error_type, item.error)
        )
        problem = f"cannot read {request[0]} ({item.cause})"
        if isinstance(request, Read | Exec):
            if not absent:
                self.note(problem)
            return None
        if absent:
            return [] if isinstance(request, Search) else {}
        raise ItemError(Reason.FORBIDDEN if item.status == 403 else Reason.INVALID_REPLY, problem)

    def _without_markers(self, attributes: Attributes) -> Attributes:
        failed = [
            name
            for name, value in attributes.items()
            if type(value) not in _SCALARS and _is_marker(name, value)
        ]
        for name in failed:
            marker = attributes.pop(name)
            parts = (marker, marker)
            if isinstance(marker, dict):
                parts = (
                    marker.get("error_type_jmx") or marker.get("error_type"),
                    marker.get("error"),
                )
            if not _is_absent(*parts) and not _HOLLOW.match(str(parts[1])):
                self.note(f"the broker would not give the attribute {name}")
        return attributes


def _is_absent(error_type: object, message: object) -> bool:
    """Whether an error says only that a bean or an attribute does not exist."""
    return bool(
        (isinstance(error_type, str) and _ABSENT_CLASS.search(error_type))
        or (isinstance(message, str) and _ABSENT_MESSAGE.match(message))
    )


def _is_marker(attribute: str, value: object) -> bool:
    if isinstance(value, dict):
        return value.get(".error") is True
    if value == "Unsupported":
        return not attribute.endswith(("Name", "Id", "Address"))
    return isinstance(value, str) and _TEXT_MARKER.fullmatch(value) is not None


def _payload(request: Request) -> dict[str, Any]:
    # The URL has these options too, but some proxies drop its query.
    options = _SHORT_REPLIES if type(request) is Read else COMPLETE_REPLIES
    match request:
        case Read() | ReadAll():
            mbean, attributes = request
            return {"type": "read", "attribute": attributes, "mbean": mbean, "config": options}
        case Search(mbean):
            return {"type": "search", "mbean": mbean, "config": options}
        case Exec(mbean, operation, arguments, path):
            call = {"type": "exec", "operation": operation, "arguments": arguments}
            common = {"mbean": mbean, "config": options}
            return {**call, **common, "path": path} if path else {**call, **common}
