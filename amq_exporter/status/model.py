"""The status as data. `/api/status` is this as JSON, and None always means unknown."""

from collections.abc import Iterable
from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct

from amq_exporter.brokers.clients import Client
from amq_exporter.findings.steps import Step
from amq_exporter.snapshot import Finding, Flavor, Usage

CLEAN, FINDINGS, COULD_NOT_LOOK = 0, 1, 2

# The worst first. The three severities are those of the gravest alert that the verdicts raise.
State = Literal["critical", "warning", "suspect", "unknown", "info", "ok", "exempt"]
STATES: tuple[State, ...] = get_args(State)
Sort = Literal["state", "name", "broker", "depth", "in", "out", "wait", "consumers", "owner"]
SORTS: tuple[Sort, ...] = get_args(Sort)


class Query(Struct, frozen=True):
    """Which backlogs are wanted. The fields are the parameters of `/` and `/api/status`."""

    search: str = ""
    sort: Sort = "state"
    reverse: bool = False
    page: Annotated[int, Meta(ge=1, le=1_000_000)] = 1
    # The most backlogs, and the most findings of a broker with one id. With 0 there is no limit.
    limit: Annotated[int, Meta(ge=0, le=1_000_000)] = 50
    broker: str | None = None
    # Backlogs that are asked for by name come with their details.
    name: str | None = None
    kind: str | None = None
    client_id: str | None = None
    subscription: str | None = None

    def parameters(self) -> dict[str, str]:
        """The fields that differ from their defaults, for a URL."""
        values = ((key, getattr(self, key)) for key in self.__struct_fields__)
        return {
            key: "true" if value is True else str(value)
            for key, value in values
            if value != getattr(_PLAIN, key)
        }


_PLAIN = Query()


class Measure(Struct):
    symptom: str
    alert: str
    help: str
    unit: str
    value: float | None
    # None if the destination is exempt, or could not be read.
    limit: float | None
    broken: bool


class Setting(Struct):
    key: str
    value: object
    # The key in the settings that gave the value, or "default".
    source: str
    # The pattern by which that entry applies.
    match: str | None = None


class Point(Struct):
    """The rates are those since the point before."""

    seconds_ago: float
    depth: float | None
    enqueued_per_second: float | None
    dequeued_per_second: float | None


class Detail(Struct):
    findings: list[Finding]
    measures: list[Measure]
    settings: list[Setting]
    # The oldest point first. Empty for a destination that has been idle.
    history: list[Point]
    clients: list[Client]
    # What `clients` lacks, and why.
    client_notes: list[str]


class Backlog(Struct, gc=False):
    broker: str
    # "queue", "topic", "subscription", "link" or "address". Unknown if only a verdict is left.
    kind: str | None
    # A subscription has its topic's name, as in its alerts.
    name: str
    client_id: str | None = None
    subscription: str | None = None
    state: State = "unknown"
    alerts: tuple[str, ...] = ()
    problem: str | None = None
    cause: str | None = None
    depth: int | None = None
    enqueued_per_second: float | None = None
    dequeued_per_second: float | None = None
    # A lower bound.
    wait_seconds: float | None = None
    wait_limit_seconds: float | None = None
    consumers: int | None = None
    owner: str | None = None
    detail: Detail | None = None


class BrokerStatus(Struct):
    name: str
    state: Literal["up", "down", "standby", "stale", "unscraped"]
    # The exit status of `check`.
    status: int = COULD_NOT_LOOK
    # Why a lack of findings does not mean that all is well.
    doubt: str | None = None
    flavor: Flavor | None = None
    version: str | None = None
    ha_group: str | None = None
    scraped_seconds_ago: float | None = None
    scrape_seconds: float | None = None
    # The parameters with which /probe reads it.
    probe: dict[str, str] = {}
    discovered: bool = False
    # Only `check` on the broker itself has these, because they name the login.
    steps: list[Step] = []
    usage: dict[str, Usage] = {}
    # How many destinations have no row, by reason: "filter", "cap", "deadline" or "hidden".
    omitted: dict[str, int] = {}
    # The titles of the findings above info that no backlog's row shows.
    problems: list[str] = []
    findings: list[Finding] = []
    # For each finding's id, how many findings the query's limit has left out.
    more_findings: dict[str, int] = {}

    def trouble(self) -> str:
        """The broker's problems and doubt, which no row of the table shows."""
        problems = [] if self.state == "down" else [f"{title}." for title in self.problems]
        return " ".join(filter(None, [*problems, self.doubt]))

    def set_findings(self, findings: Iterable[Finding]) -> None:
        self.findings = list(findings)
        self.status = exit_status(self.findings)
        # A fault on a broker that has just been read is certain, whatever else is in doubt.
        if self.doubt and (self.state != "up" or self.status == CLEAN):
            self.status = COULD_NOT_LOOK


class Status(Struct):
    version: str
    status: int
    brokers: list[BrokerStatus]
    # How many backlogs match the query, by state. `backlogs` is one page of them.
    states: dict[State, int]
    backlogs: list[Backlog]

    @property
    def matching(self) -> int:
        return sum(self.states.values())


def exit_status(findings: Iterable[Finding]) -> int:
    return FINDINGS if any(found.severity != "info" for found in findings) else CLEAN


def worst_status(brokers: Iterable[BrokerStatus]) -> int:
    return max((broker.status for broker in brokers), default=COULD_NOT_LOOK)
