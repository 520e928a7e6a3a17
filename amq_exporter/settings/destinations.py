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

    # The longest that a message may wait. A value that you set is the only limit on waiting: it
    # also applies to a backlog that is draining, and it delays ActiveMQBacklogWithoutConsumers.
    max_age_seconds: Duration | None = None
    # The longest that a consumer may hold messages and complete none. While consumers hold
    # messages, a longer value also replaces the default `max_age_seconds`. The broker's value
    # applies to ActiveMQTransactionsInDoubt too.
    stall_seconds: Duration | None = None
    # The share of a queue's messages that may become dead letters. A critical queue also pages when
    # this share expires, unless `expired_per_second` is set.
    dead_letter_ratio: Ratio | None = None
    # The rate of redeliveries above which ActiveMQRedeliveryDivergence can fire.
    redispatch_per_second: Amount | None = None
    # The rate of expiry above which ActiveMQMessagesExpiring fires.
    expired_per_second: Amount | None = None
    # The depth that counts as a backlog for ActiveMQBacklogWithoutConsumers,
    # ActiveMQConsumersStarved and ActiveMQDurableSubscriptionAbandoned.
    backlog_messages: Amount | None = None


class DestinationThresholds(Limits):
    """Those that are added here have no default, since only the destination's team knows them."""

    # The longest time without an arrival, for ActiveMQTrafficLow.
    max_silence_seconds: Annotated[Duration, Field(gt=0)] | None = None
    # The lowest rate of arrivals, for ActiveMQTrafficLow. The rate is taken over 90 s, over the
    # time that this limit allows for 30 messages, or over two batches if they come regularly.
    min_enqueued_per_second: Amount | None = None
    # ActiveMQTooFewConsumers fires after 2 minutes with fewer consumers than this.
    min_consumers: NonNegativeInt | None = None


EXPECTATIONS = DestinationThresholds.model_fields.keys() - Limits.model_fields.keys()


class DestinationOptions(Section):
    """What can be said about one destination."""

    # The value of the label `owner` on the destination's alerts, by which they can be routed.
    owner: Text | None = None
    # Whether the destination pages when its messages wait, fail or are lost.
    critical: bool | None = None
    # A link that its notifications show beside the alert's own runbook. It becomes a label too.
    runbook_url: Annotated[ShortText, AfterValidator(_link)] | None = None
    # Up to 20 further labels for its alerts, of up to 500 characters each. Names that alerts
    # already have, such as `severity`, are refused.
    labels: Labels = Field(default_factory=dict)
    # The queue to which the application itself moves failed messages. That queue counts as a
    # dead-letter queue, and what arrives there counts as this destination's dead letters.
    dead_letters_to: Annotated[Text, AfterValidator(_queue_name)] | None = None
    # The alerts that the destination must not raise, or `all`. An exempt alert does not page.
    exempt: Annotated[list[Exemptible], BeforeValidator(one_or_many)] | None = None
    # The destination's own [thresholds](#thresholds).
    thresholds: DestinationThresholds = DestinationThresholds()


class DestinationSettings(DestinationOptions):
    """An entry of `destinations`."""

    unsupported: ClassVar[dict[str, str]] = dict.fromkeys(
        DestinationThresholds.model_fields, "put it under the entry's `thresholds`"
    )

    # A regular expression, or a list of them, that must match the destination's whole name.
    match: NamePatterns


class Exemption(DestinationSettings):
    """One alert of the key `exempt`. Unlike other entries, all that match a name add up."""
