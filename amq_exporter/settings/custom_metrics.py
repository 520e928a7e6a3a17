"""A user's own metrics, each made from one MBean attribute."""

import re
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PositiveInt,
    ValidationInfo,
    model_validator,
)

from amq_exporter.settings.destinations import Text
from amq_exporter.settings.section import Section, unknown
from amq_exporter.settings.values import AnyCase

# Tells apart the members of a composite value that is exported whole.
MEMBER_LABEL = "key"

_NAME = re.compile(r"[a-zA-Z][a-zA-Z0-9_]*")
_NAME_RULE = "use letters, digits and _, and start with a letter"
# Prometheus's own series, on which the rules rely, and ours about the exporter.
_RESERVED = re.compile(
    r"up|ALERTS(_FOR_STATE)?|scrape_(duration_seconds|samples_\w+|series_added)|amq_exporter_\w*"
)
# A key with its value, or `*` for any further keys.
_PROPERTY = r"""(?:([^=,:*?"]+)=(?:"(?:[^"\\]|\\.)*"|[^=,:"]+)|(\*))"""
_OBJECT_NAME = re.compile(rf"[^:]+:{_PROPERTY}(,{_PROPERTY})*")


def family(name: str) -> str:
    """In OpenMetrics, a counter x_total takes the name x too."""
    return name.removesuffix("_total")


def _metric_name(name: str, info: ValidationInfo) -> str:
    """Whoever loads the settings says which names are ours."""
    if not _NAME.fullmatch(name):
        raise ValueError(f"not a metric's name; {_NAME_RULE}")
    if _RESERVED.fullmatch(name) or family(name) in (info.context or {}).get("families", ()):
        raise ValueError(f"{name} clashes with a metric of the exporter or of Prometheus")
    return name


def _label_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise ValueError(f"not a label's name; {_NAME_RULE}")
    if name in ("broker", MEMBER_LABEL):
        raise ValueError(f"the exporter sets the label {name}; choose another name")
    return name


def _keys(pattern: str) -> list[str]:
    return [key or rest for key, rest in re.findall(_PROPERTY, pattern.partition(":")[2])]


def _object_name(pattern: str) -> str:
    if "<" in pattern.partition(":")[0]:
        raise ValueError("this is a jmx_exporter pattern; write it like domain:type=Broker,name=*")
    if not _OBJECT_NAME.fullmatch(pattern):
        raise ValueError("not an ObjectName; write it like domain:type=Broker,name=*")
    if any(key != key.strip() for key in _keys(pattern)):
        raise ValueError("a space beside a key would be part of it; remove it")
    return pattern


def _attribute(path: str) -> str:
    if not all(path.split(".")) or not re.fullmatch(r"[^\s,*/]+", path.partition(".")[0]):
        raise ValueError("give one attribute, like QueueSize, or a member of one, like Usage.used")
    return path


def _stripped(value: object) -> object:
    return value.strip() if isinstance(value, str) else value


Trimmed = Annotated[Text, BeforeValidator(_stripped)]


class CustomMetric(Section):
    # The metric's name. A prefix such as `site_` avoids a clash with the exporter's own names.
    name: Annotated[Trimmed, AfterValidator(_metric_name)]
    # The metric's help text, by default the attribute's name.
    help: Trimmed | None = None
    # A counter's name must end in `_total`, and its negative values are left out.
    type: Annotated[Literal["gauge", "counter"], AnyCase] = "gauge"
    # A factor for the value: 0.001 turns milliseconds into seconds.
    scale: Annotated[float, Field(allow_inf_nan=False)] = 1
    # An ObjectName, in which `*` stands for any text and a final `,*` for any further keys.
    mbean: Annotated[Trimmed, AfterValidator(_object_name)]
    # The attribute's name, with `.member` for each step into a composite value. A whole composite
    # gives a series for each member, under the label `key`. Booleans become 0 or 1.
    attribute: Annotated[Trimmed, AfterValidator(_attribute)]
    # For each label, the key of the ObjectName that gives its value. Classic writes colons, commas
    # and quotes in a name as `_` there.
    labels: dict[Annotated[str, AfterValidator(_label_name)], Trimmed] = Field(default_factory=dict)
    # The most MBeans to read, and series to export, for each broker. The first by name are kept.
    max_series: PositiveInt = 1000

    @model_validator(mode="after")
    def _check_parts_agree(self) -> Self:
        if self.type == "counter" and not self.name.endswith("_total"):
            raise ValueError(f"a counter's name ends in _total: call it {self.name}_total")
        if self.type == "counter" and self.scale <= 0:
            raise ValueError("a counter's scale must be above 0")
        keys = _keys(self.mbean)
        for label, key in self.labels.items():
            if key not in keys and "*" not in keys:
                raise ValueError(f"labels.{label}: {unknown('ObjectName key', key, keys)}")
        return self


def _each_name_once(metrics: list[CustomMetric]) -> list[CustomMetric]:
    first: dict[str, int] = {}
    for index, metric in enumerate(metrics):
        if (other := first.setdefault(family(metric.name), index)) != index:
            raise ValueError(f"entries [{other}] and [{index}] both take the name {metric.name}")
    return metrics


CustomMetrics = Annotated[list[CustomMetric], AfterValidator(_each_name_once)]
