"""Settings for single destinations."""

import re
from typing import Annotated, ClassVar

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeInt

from amq_exporter.settings.section import Section, unknown
from amq_exporter.settings.values import Duration, NamePatterns, one_or_many

Text = Annotated[str, Field(min_length=1)]
Ratio = Annotated[float, Field(ge=0, le=1)]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]

# The alerts that are about one destination.
EXEMPTIBLE = (
    "all",
    "ActiveMQAddressFull",
    "ActiveMQBacklogWithoutConsumers",
    "ActiveMQConsumerStuck",
    "ActiveMQConsumersStalled",
    "ActiveMQConsumersStarved",
    "ActiveMQCriticalQueueFailing",
    "ActiveMQDLQGrowing",
    "ActiveMQDLQNotEmpty",
    "ActiveMQDeadLetterRatioHigh",
    "ActiveMQDurableSubscriptionAbandoned",
    "ActiveMQFailedMessagesDropped",
    "ActiveMQMessagesDiscarded",
    "ActiveMQMessagesExpiring",
    "ActiveMQMessagesLost",
    "ActiveMQMessagesTooOld",
    "ActiveMQMessagesUnrouted",
    "ActiveMQPrefetchChurn",
    "ActiveMQProbableSilentLoss",
    "ActiveMQProducersBlocked",
    "ActiveMQRedeliveryDivergence",
    "ActiveMQSpillOnset",
    "ActiveMQSpilledMessagesLost",
    "ActiveMQTooFewConsumers",
    "ActiveMQTrafficLow",
)
# The labels that the exporter, the rules or Prometheus's targets give an alert.
_TAKEN_LABELS = {
    *("alert", "alertname", "alertstate", "broker", "client_id", "cluster", "collector"),
    *("container", "destination", "endpoint", "ha_group", "instance", "job", "link", "member"),
    *("namespace", "owner", "pattern", "pod", "policy", "queue", "runbook_url", "severity"),
    "subscription",
}
_KEY_FOR_LABEL = {"owner": "owner", "runbook_url": "runbook_url", "severity": "critical"}
_MOST_LABELS = 20


def _exemptible(alert: str) -> str:
    if alert not in EXEMPTIBLE:
        raise ValueError(unknown("destination alert", alert, EXEMPTIBLE))
    return alert


Exemptible = Annotated[str, AfterValidator(_exemptible)]


def _label_name(name: str) -> str:
    if not re.fullmatch(r"(?!__)[a-zA-Z_][a-zA-Z0-9_]*", name):
        raise ValueError(f"{name!r} is not a label's name; use letters, digits and _")
    if name in _KEY_FOR_LABEL:
        raise ValueError(f"the label {name} is taken; use the key {_KEY_FOR_LABEL[name]}")
    if name in _TAKEN_LABELS:
        raise ValueError(f"the label {name} is taken; choose another name")
    return name


def _link(text: str) -> str:
    if not re.fullmatch(r"(?i)https?://[^\s/@<>]+([/?#][^\s<>]*)?", text):
        raise ValueError("not a link; write it like https://wiki.example/orders, with no login")
    return text


def _queue_name(text: str) -> str:
    if re.search(r"\\|\*|,|^queue:", text):
        raise ValueError("must be one queue's plain name, such as orders.error, and no pattern")
    return text


LabelName = Annotated[str, AfterValidator(_label_name)]
ShortText = Annotated[str, Field(min_length=1, max_length=500)]
Labels = Annotated[dict[LabelName, ShortText], Field(max_length=_MOST_LABELS)]


class Limits(Section):
    """For a destination or a whole broker. The defaults are in symptoms/case.py."""

    max_age_seconds: Duration | None = None
    stall_seconds: Duration | None = None
    dead_letter_ratio: Ratio | None = None
    redispatch_per_second: Amount | None = None
    expired_per_second: Amount | None = None
    backlog_messages: Amount | None = None


class DestinationThresholds(Limits):
    """Those that are added here have no default, since only the destination's team knows them."""

    max_silence_seconds: Annotated[Duration, Field(gt=0)] | None = None
    min_enqueued_per_second: Amount | None = None
    min_consumers: NonNegativeInt | None = None


EXPECTATIONS = DestinationThresholds.model_fields.keys() - Limits.model_fields.keys()


class DestinationOptions(Section):
    """What can be said about one destination."""

    owner: Text | None = None
    critical: bool | None = None
    runbook_url: Annotated[ShortText, AfterValidator(_link)] | None = None
    labels: Labels = Field(default_factory=dict)
    dead_letters_to: Annotated[Text, AfterValidator(_queue_name)] | None = None
    exempt: Annotated[list[Exemptible], BeforeValidator(one_or_many)] | None = None
    thresholds: DestinationThresholds = DestinationThresholds()


class DestinationSettings(DestinationOptions):
    """An entry of `destinations`."""

    unsupported: ClassVar[dict[str, str]] = dict.fromkeys(
        DestinationThresholds.model_fields, "put it under the entry's `thresholds`"
    )

    match: NamePatterns


class Exemption(DestinationSettings):
    """One alert of the key `exempt`. Unlike other entries, all that match a name add up."""
