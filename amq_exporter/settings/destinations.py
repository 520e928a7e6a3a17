"""Settings for single destinations."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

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
)


def _exemptible(alert: str) -> str:
    if alert not in EXEMPTIBLE:
        raise ValueError(unknown("destination alert", alert, EXEMPTIBLE))
    return alert


Exemptible = Annotated[str, AfterValidator(_exemptible)]


class DestinationThresholds(Section):
    """Overrides only: the defaults are in symptoms/case.py and alerts/thresholds.rules.yml."""

    max_age_seconds: Duration | None = None
    stall_seconds: Duration | None = None
    dead_letter_ratio: Ratio | None = None
    redispatch_per_second: Amount | None = None
    expired_per_second: Amount | None = None
    backlog_messages: Amount | None = None


class DestinationOptions(Section):
    """What can be said about one destination."""

    owner: Text | None = None
    critical: bool | None = None
    exempt: Annotated[list[Exemptible], BeforeValidator(one_or_many)] | None = None
    thresholds: DestinationThresholds = DestinationThresholds()


class DestinationSettings(DestinationOptions):
    """An entry of `destinations`."""

    match: NamePatterns


class Exemption(DestinationSettings):
    """One alert of the key `exempt`. Unlike other entries, all that match a name add up."""
